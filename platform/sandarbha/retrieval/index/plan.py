"""Settling what an index will hold, from the settings given now and those that it was built with."""

from dataclasses import asdict, dataclass
from typing import Any

from sandarbha.errors import UserError
from sandarbha.files.location import Location, without_credentials
from sandarbha.models.hub import ModelRef, find_model, find_recorded_model, model_record
from sandarbha.models.retrievers import RetrieverConventions, retriever_conventions
from sandarbha.retrieval.array_store import local_version
from sandarbha.retrieval.index.settings import SPAN_CHARACTERS, IndexSettings, Route
from sandarbha.retrieval.lexicon.table import Lexicon, open_lexicon
from sandarbha.text.languages import get_language

_NOTHING_TO_SEARCH_WITH = """An index needs a lexicon, a model or translations. For Sanskrit, make a lexicon:
  sandarbha data get itihasa
  sandarbha lexicon train data/itihasa --out lexicon
and give --lexicon lexicon. Or give --model, such as sentence-transformers/LaBSE or one from `sandarbha train`."""

Models = dict[str, tuple[ModelRef, RetrieverConventions]]  # by kind


def recorded_model(record: dict[str, Any], name: str | None = None) -> tuple[ModelRef, RetrieverConventions]:
    """The model that made an index's vectors. `name` is where it is now, if it has moved."""
    return find_recorded_model(record, "index", name), RetrieverConventions(**record["conventions"])


@dataclass(frozen=True)
class IndexPlan:
    language: str
    route: Route
    translator: str | None
    span_characters: int
    approximate: bool | None
    lexicon: Lexicon | None
    lexicon_record: dict[str, Any] | None
    models: Models

    @property
    def has_bm25(self) -> bool:
        return self.route != "direct" or self.language == "en"

    def record(self) -> dict[str, Any]:
        config = {name: getattr(self, name) for name in ("language", "route", "span_characters", "approximate")}
        models = {
            kind: model_record(model) | {"conventions": asdict(own)} for kind, (model, own) in self.models.items()
        }
        config["translator"] = self.translator and without_credentials(self.translator)
        return {"config": config, "lexicon": self.lexicon_record, "models": models}


def _models(settings: IndexSettings, records: dict[str, Any]) -> Models:
    models: Models = {}
    for name in settings.models:
        own = retriever_conventions(model := find_model(name), settings.pooling)
        if own.kind in models:
            raise UserError(f"{name} and {models[own.kind][0].name} are models of one kind. Give one of them.")
        models[own.kind] = model, own
        if own.kind in records and own.kind != "rerank":
            recorded_model(records[own.kind], name)
    return {kind: recorded_model(record) for kind, record in records.items() if kind not in models} | models


def plan_index(settings: IndexSettings, folder: Location, earlier: dict[str, Any] | None) -> IndexPlan:
    lexicon, record, before = None, None, earlier["config"] if earlier else {}
    if settings.lexicon:
        lexicon, manifest = open_lexicon(Location.of(settings.lexicon))
        record = {name: manifest[name] for name in ("language", "inputs", "counts")}
    elif earlier and (record := earlier["lexicon"]):
        lexicon = Lexicon(local_version(folder, earlier) / "lexicon")
    language = settings.language or before.get("language") or (record["language"] if record else "sa")
    if record and record["language"] != language:
        names = (get_language(code).name for code in (record["language"], language))
        raise UserError("The lexicon is for {}, but the collection is in {}. Train one for it.".format(*names))
    translator = settings.translator or before.get("translator")
    route = settings.route or before.get("route") or "direct"
    if route == "direct" and (settings.translator or settings.translations):
        if settings.route:
            raise UserError("The direct route translates nothing. Give --route document or --route query.")
        route = "document"
    if route == "query" and settings.translations:
        raise UserError("On the query route, give the queries' translations to `search --translations`.")
    for name, now in (("language", language), ("translator", translator and without_credentials(translator))):
        if before.get(name) not in (None, now):
            raise UserError(
                f"{folder}: was built with the {name} {before[name]}, not {now}. To change it, give --fresh."
            )
    models = _models(settings, earlier["models"] if earlier else {})
    characters = settings.span_characters or before.get("span_characters") or SPAN_CHARACTERS
    approximate = before.get("approximate") if settings.approximate is None else settings.approximate
    plan = IndexPlan(language, route, translator, characters, approximate, lexicon, record, models)
    if not (lexicon or models or plan.has_bm25):
        raise UserError(_NOTHING_TO_SEARCH_WITH)
    return plan
