"""Decide what an index will hold, from the settings given now and those that it was built with before."""

from dataclasses import asdict, dataclass

from sandarbha.errors import UserError
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.result_folders import read_manifest
from sandarbha.models.hub import ModelRef, find_model, find_recorded_model, model_record
from sandarbha.models.retrievers import RetrieverConventions, retriever_conventions
from sandarbha.retrieval.index.settings import SPAN_CHARACTERS, IndexSettings, Route
from sandarbha.retrieval.lexicon.table import LEXICON_FORMAT, LEXICON_KIND, Lexicon, open_copied_lexicon
from sandarbha.retrieval.versions import Manifest, local_version
from sandarbha.text.languages import get_language

_NOTHING_TO_SEARCH_WITH = """An index needs a lexicon, a model or translations. For Sanskrit, make a lexicon:
  sandarbha data get itihasa
  sandarbha lexicon train data/itihasa --out lexicon
and give --lexicon lexicon. Or give --model, such as sentence-transformers/LaBSE or one from `sandarbha train`."""

Retriever = tuple[ModelRef, RetrieverConventions]  # a model, with the pooling and prefixes that it is run with


def recorded_model(record: Manifest, name: str | None = None) -> Retriever:
    """Find the model that made an index's vectors. `name` is where it is now, and is refused if it is another model."""
    return find_recorded_model(record, "index", name), RetrieverConventions(**record["conventions"])


@dataclass(frozen=True)
class IndexPlan:
    """The settings of one build, with every default filled in and every model found."""

    language: str
    route: Route
    translator: str | None
    span_characters: int
    approximate: bool | None
    lexicon: Lexicon | None
    lexicon_record: Manifest | None  # what the index's manifest says of the lexicon
    models: dict[str, Retriever]  # by kind: dense, late or rerank

    @property
    def has_bm25(self) -> bool:
        """Whether queries and documents will be in one language, as BM25 needs."""
        return self.route != "direct" or self.language == "en"

    def record(self) -> Manifest:
        """The plan's part of the manifest."""
        config = {name: getattr(self, name) for name in ("language", "route", "span_characters", "approximate")}
        config["translator"] = self.translator and without_credentials(self.translator)
        models = {}
        for kind, (model, conventions) in self.models.items():
            models[kind] = model_record(model) | {"conventions": asdict(conventions)}
        lexicon_format = self.lexicon and self.lexicon.format_version
        return {"config": config, "lexicon": self.lexicon_record, "lexicon_format": lexicon_format, "models": models}


def _plan_models(settings: IndexSettings, records: Manifest) -> dict[str, Retriever]:
    """The models named now, and the recorded ones of other kinds. Only a reranker may be swapped for another model."""
    models: dict[str, Retriever] = {}
    for name in settings.models:
        conventions = retriever_conventions(model := find_model(name), settings.pooling)
        if (kind := conventions.kind) in models:
            raise UserError(f"{name} and {models[kind][0].name} are models of one kind. Give one of them.")
        if kind in records and kind != "rerank":
            recorded_model(records[kind], name)
        models[kind] = model, conventions
    return {kind: recorded_model(record) for kind, record in records.items() if kind not in models} | models


def plan_index(settings: IndexSettings, folder: Location, previous: Manifest) -> IndexPlan:
    """Check the settings against each other and against `previous`: the index's manifest, or empty for a new index."""
    config, lexicon_record, lexicon = previous.get("config", {}), previous.get("lexicon"), None
    if settings.lexicon:
        manifest = read_manifest(Location.of(settings.lexicon), LEXICON_KIND, LEXICON_FORMAT)
        lexicon = Lexicon(local_version(Location.of(settings.lexicon), manifest), manifest["format_version"])
        lexicon_record = {name: manifest[name] for name in ("language", "inputs", "counts")}
        if english_model := manifest.get("english_model"):
            lexicon_record["english_model"] = english_model
    elif lexicon_record:
        lexicon = open_copied_lexicon(local_version(folder, previous), previous)
    language = settings.language or config.get("language") or (lexicon_record["language"] if lexicon_record else "sa")
    if lexicon_record and lexicon_record["language"] != language:
        names = (get_language(code).name for code in (lexicon_record["language"], language))
        raise UserError("The lexicon is for {}, but the collection is in {}. Train one for it.".format(*names))
    translator = settings.translator or config.get("translator")
    route = settings.route or config.get("route") or "direct"
    if route == "direct" and (settings.translator or settings.translations):
        if settings.route:
            raise UserError("The direct route translates nothing. Give --route document or --route query.")
        route = "document"
    if route == "query" and settings.translations:
        raise UserError("On the query route, give the queries' translations to `search --translations`.")
    for name, new in (("language", language), ("translator", translator and without_credentials(translator))):
        if (old := config.get(name)) not in (None, new):
            raise UserError(f"{folder}: was built with the {name} {old}, not {new}. To change it, give --fresh.")
    models = _plan_models(settings, previous.get("models", {}))
    span_characters = settings.span_characters or config.get("span_characters") or SPAN_CHARACTERS
    approximate = config.get("approximate") if settings.approximate is None else settings.approximate
    plan = IndexPlan(language, route, translator, span_characters, approximate, lexicon, lexicon_record, models)
    if not (lexicon or models or plan.has_bm25):
        raise UserError(_NOTHING_TO_SEARCH_WITH)
    return plan
