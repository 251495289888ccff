"""From settings to the deployments that they need. Mistakes are found here, before any replica starts."""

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
from sandarbha.serving.settings import Capacity, IndexModel, LabellerModel, Settings
from sandarbha.serving.steps.calls import Host, shown_name
from sandarbha.serving.steps.legal import Labelling, Reading, Rewriting
from sandarbha.serving.steps.search import DEPLOYMENTS, Scoring, Searching, served_index
from sandarbha.serving.steps.translation import Routes, Translating, directions_of, find_routes


class Deployment(NamedTuple):
    capacity: Capacity
    step: Callable[[Host], Any]  # what each replica builds: an object with an async `answer`
    asks: tuple[str, ...] = ()  # other deployments
    can_use_gpu: bool = True


@dataclass
class DeploymentPlan:
    settings: Settings
    deployments: dict[str, Deployment] = field(default_factory=dict)  # each after those that it asks
    routes: Routes = field(default_factory=dict)
    order_languages: list[str] = field(default_factory=list)
    personas: Personas = field(default_factory=dict)


def _absolute(tree: Any, key: str = "") -> Any:
    """A replica may have another working folder."""
    if isinstance(tree, Mapping):
        return {name: _absolute(own, name) for name, own in tree.items()}
    if isinstance(tree, list):
        return [_absolute(own, key) for own in tree]
    is_path = key in ("model", "personas") and tree and os.path.exists(os.path.expanduser(tree))
    return os.path.abspath(os.path.expanduser(tree)) if is_path else tree


def _add_translation(plan: DeploymentPlan) -> None:
    """Names go by position, so that a new model rolls out in the old one's deployment."""
    directions = {}
    for number, own in enumerate(plan.settings.translators, 1):
        directions[name := f"translator-{number}"] = directions_of(own)
        step = partial(Translating, own.model_copy(update={"directions": directions[name]}))
        plan.deployments[name] = Deployment(own, step)
    plan.routes = find_routes(directions)


def _add_legal(plan: DeploymentPlan, own: LabellerModel) -> None:
    plan.order_languages, plan.personas = Labeller(own.model).languages, read_personas(own.personas)
    reading = partial(Reading, plan.settings.limits.pages)
    plan.deployments["reader"] = Deployment(plan.settings.reader, reading, can_use_gpu=False)
    if summariser := plan.settings.summariser:
        shown_name(summariser.model)
        plan.deployments["summariser"] = Deployment(summariser, partial(Rewriting, summariser))
    step = partial(Labelling, own, summariser.model if summariser else None)
    plan.deployments["labeller"] = Deployment(own, step, ("summariser",) if summariser else ())


def _add_search(plan: DeploymentPlan, own: IndexModel) -> None:
    reranker, models = plan.settings.reranker, {}

    def add_model(kind: str, model: ModelRef, conventions: RetrieverConventions) -> None:
        capacity = reranker if reranker and kind == "rerank" else plan.settings.encoder
        plan.deployments[DEPLOYMENTS[kind]] = Deployment(capacity, partial(Scoring, kind, model, conventions, capacity))
        models[DEPLOYMENTS[kind]] = shown_name(model.source)

    served_index(own, name := reranker.model if reranker else None, add_model).load()
    step = partial(Searching, own, name, list(models.values()))
    plan.deployments["index"] = Deployment(own, step, tuple(models), can_use_gpu=False)


def plan_deployments(tree: Mapping[str, Any], where: object) -> DeploymentPlan:
    plan = DeploymentPlan(Settings(**_absolute(validate_config(Settings, dict(tree), where, remedy="").model_dump())))
    _add_translation(plan)
    if plan.settings.labeller:
        _add_legal(plan, plan.settings.labeller)
    if plan.settings.index:
        _add_search(plan, plan.settings.index)
    return plan
