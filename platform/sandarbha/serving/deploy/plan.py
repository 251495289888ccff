"""Working out which deployments the settings need. Mistakes are caught here, before any replica starts."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from sandarbha.files.configs import validate_config
from sandarbha.legal import Labeller
from sandarbha.legal.summaries.personas import Personas, read_personas
from sandarbha.models.hub import ModelRef
from sandarbha.models.retrievers import RetrieverConventions
from sandarbha.serving.deploy.glossaries import read_glossaries
from sandarbha.serving.settings import Capacity, IndexModel, LabellerModel, Settings
from sandarbha.serving.steps.calls import Host, Step, public_model_name
from sandarbha.serving.steps.documents import DocumentsStep, DownloadsStep
from sandarbha.serving.steps.legal import LabellerStep, ReaderStep, SummariserStep
from sandarbha.serving.steps.search import DEPLOYMENT_BY_KIND, IndexStep, ScoringStep, load_index, translates_verses
from sandarbha.serving.steps.translation import Legs, TranslatorStep, find_legs, served_directions
from sandarbha.translation.inference.glossary import Glossary

MAX_BATCHES_AT_ONCE = 2  # in one replica. Only a translator runs them side by side: CTranslate2 gives each a core


class Deployment(NamedTuple):
    """What is needed to run one step on Ray Serve."""

    capacity: Capacity
    build_step: Callable[[Host], Step]  # called once in each replica
    dependencies: tuple[str, ...] = ()  # the deployments that the step calls
    can_use_gpu: bool = True
    model_threads: int = 1  # how many batches its model can run at once


@dataclass
class DeploymentPlan:
    """The deployments to start, and what the gateway must know of their models to check requests."""

    settings: Settings
    deployments: dict[str, Deployment] = field(default_factory=dict)  # by name, each after its dependencies
    translation_legs: Legs = field(default_factory=dict)
    order_languages: list[str] = field(default_factory=list)  # the codes of those that the labeller reads
    personas: Personas = field(default_factory=dict)
    example_query: str = ""  # for /docs
    example_reference: str = ""
    translates_verses: bool = False


def _with_absolute_paths(tree: Any, key: str = "") -> Any:
    """Copy a config tree, making its local paths absolute, since a replica may have another working folder."""
    if isinstance(tree, Mapping):
        return {name: _with_absolute_paths(branch, name) for name, branch in tree.items()}
    if isinstance(tree, list):
        return [_with_absolute_paths(branch, key) for branch in tree]
    is_path = key in ("model", "personas", "translator") and tree and os.path.exists(os.path.expanduser(tree))
    return os.path.abspath(os.path.expanduser(tree)) if is_path else tree


def _add_translation(plan: DeploymentPlan) -> None:
    """Add a deployment for each translator, and the two for files.

    Translators are named by position, so a new model rolls out over the old.
    """
    translators = {f"translator-{number}": model for number, model in enumerate(plan.settings.translators, 1)}
    directions = {name: served_directions(translator) for name, translator in translators.items()}
    paths = {name: translator.glossary or plan.settings.glossary for name, translator in translators.items()}
    glossaries: dict[str | None, dict[str, Glossary]] = {None: {}}
    for path in filter(None, dict.fromkeys(paths.values())):
        shared_by = (direction for name in translators if paths[name] == path for direction in directions[name])
        glossaries[path] = read_glossaries(path, list(dict.fromkeys(shared_by)))
    for name, translator in translators.items():
        settings = translator.model_copy(update={"directions": directions[name]})
        build_step = partial(TranslatorStep, settings, glossaries[paths[name] or None])
        plan.deployments[name] = Deployment(translator, build_step, model_threads=MAX_BATCHES_AT_ONCE)
    plan.translation_legs = find_legs(directions)
    limits = plan.settings.limits
    plan.deployments["downloads"] = Deployment(Capacity(), partial(DownloadsStep, limits), can_use_gpu=False)
    build_documents, dependencies = partial(DocumentsStep, plan.translation_legs, limits), (*directions, "downloads")
    plan.deployments["documents"] = Deployment(
        plan.settings.documents, build_documents, dependencies, can_use_gpu=False
    )


def _add_legal(plan: DeploymentPlan, labeller: LabellerModel | None) -> None:
    """Add the reader and, if they are named, the labeller and the summariser."""
    build_reader = partial(ReaderStep, plan.settings.limits.pages)
    plan.deployments["reader"] = Deployment(plan.settings.reader, build_reader, can_use_gpu=False)
    if not labeller:
        return
    plan.order_languages, plan.personas = Labeller(labeller.model).languages, read_personas(labeller.personas)
    if summariser := plan.settings.summariser:
        public_model_name(summariser.model)  # refuses a model that cannot be found
        plan.deployments["summariser"] = Deployment(summariser, partial(SummariserStep, summariser.model))
    build_labeller = partial(LabellerStep, labeller, summariser.model if summariser else None)
    plan.deployments["labeller"] = Deployment(labeller, build_labeller, ("summariser",) if summariser else ())


def _add_search(plan: DeploymentPlan, index: IndexModel) -> None:
    """Add the index, and a deployment for each model that it asks for as it loads."""
    reranker, model_names = plan.settings.reranker, {}

    def add_model(kind: str, model: ModelRef, conventions: RetrieverConventions) -> None:
        capacity = reranker if reranker and kind == "rerank" else plan.settings.encoder
        build_step = partial(ScoringStep, kind, model, conventions, capacity.threads)
        plan.deployments[DEPLOYMENT_BY_KIND[kind]] = Deployment(capacity, build_step)
        model_names[DEPLOYMENT_BY_KIND[kind]] = public_model_name(model.source)

    reranker_model = reranker.model if reranker else None
    loaded = load_index(index, reranker_model, add_model)
    plan.example_query, plan.example_reference = loaded.example_query(), loaded.ids[0]
    plan.translates_verses = translates_verses(index, loaded)
    names = [*model_names.values(), *([public_model_name(index.translator)] if index.translator else [])]
    build_index = partial(IndexStep, index, reranker_model, names, plan.settings.limits.verses)
    plan.deployments["index"] = Deployment(index, build_index, tuple(model_names), can_use_gpu=False)


def plan_deployments(config: Mapping[str, Any], origin: object) -> DeploymentPlan:
    """Check a server's config and its models, and plan its deployments. `origin` names the config in errors."""
    settings = validate_config(Settings, dict(config), origin, remedy="")
    plan = DeploymentPlan(Settings(**_with_absolute_paths(settings.model_dump())))
    if plan.settings.translators:
        _add_translation(plan)
    if plan.settings.labeller or plan.settings.facts:
        _add_legal(plan, plan.settings.labeller)
    if plan.settings.index:
        _add_search(plan, plan.settings.index)
    return plan
