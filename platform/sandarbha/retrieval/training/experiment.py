"""A retrieval recipe that has been checked, and can give the task that it trains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.encoder import has_gpu
from sandarbha.models.hub import ModelRef, find_model, trained_manifest
from sandarbha.models.loading import load_config, load_tokenizer
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.models.translators.services import is_service
from sandarbha.retrieval.training.negatives import check_index, open_mining_index
from sandarbha.retrieval.training.pairs import Pairs, read_pairs
from sandarbha.retrieval.training.prepare import PREPARER_VERSION, Prepared, prepare, token_room
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.routes import with_supplied_translations
from sandarbha.retrieval.training.task import GROUP, RetrievalTask, UntrainedRetrieval
from sandarbha.runtime.stages import StageRunner

_READING_KEYS = {"train", "dev", "test", "language", "scheme", "columns", "query_translations"}
_PREPARING_KEYS = {"architecture", "zero_shot", "route", "translator", "data", "negatives", "replug"}


def _check_model(recipe: RetrievalRecipe, like: ModelRef) -> None:
    if load_config(like).is_encoder_decoder:
        raise UserError(f"{like.name}: is a sequence-to-sequence model. A retriever needs an encoder, or GPT-2.")
    load_tokenizer(like)
    if token_room(recipe, like) < 1:
        raise UserError(f"{like.name}: reads too few tokens for a retriever.")


def _check_answers(recipe: RetrievalRecipe, pairs: Pairs) -> None:
    for name in filter(None, (recipe.replug.language_model, recipe.replug.answer_model)):
        load_tokenizer(find_model(name))
    lacking = next((own for own in pairs.queries if not own.answer and own.split != "test"), None)
    if lacking and not recipe.replug.answer_model:
        raise UserError(f"{lacking.where}: has no answer. Add an `answer` column, or set replug.answer_model.")


@dataclass(frozen=True)
class RetrievalExperiment:
    recipe: RetrievalRecipe
    read: Pairs
    pairs: Pairs  # with the translations that were supplied
    supplied: dict[str, str]
    hashes: dict[str, str]
    open_: OpenTranslator

    @classmethod
    def check(
        cls, recipe: RetrievalRecipe, like: ModelRef, earlier: Sequence[object], open_: OpenTranslator
    ) -> "RetrievalExperiment":
        wanted = recipe.data.model_dump(include=_READING_KEYS)
        others = (own for own in earlier if isinstance(own, cls))
        read = next((own.read for own in others if own.recipe.data.model_dump(include=_READING_KEYS) == wanted), None)
        pairs, supplied = with_supplied_translations(read := read or read_pairs(recipe.data), recipe)
        hashes = dict(pairs.hashes)
        if recipe.architecture != "bm25":
            _check_model(recipe, like)
        if recipe.route != "direct" and recipe.translator and not is_service(recipe.translator):
            hashes["translator"] = find_model(recipe.translator).revision
        if recipe.learns and recipe.architecture == "replug":
            _check_answers(recipe, pairs)
        elif recipe.learns and recipe.negatives.source == "index":
            index = open_mining_index(folder := str(recipe.negatives.index), open_)
            check_index(index, folder, pairs)
            hashes["index"] = digest([index.manifest[key] for key in ("inputs", "config", "models", "lexicon")])
        return cls(recipe, read, pairs, supplied, hashes, open_)

    def parts(self) -> dict[str, list[str]]:
        return {GROUP: [GROUP]}

    def _prepared(self, base: ModelRef, work: Location) -> Prepared:
        recipe = self.recipe
        keys = recipe.model_dump(include=_PREPARING_KEYS), recipe.training.seed, recipe.training.max_dev_rows
        return Prepared(work / digest(PREPARER_VERSION, keys, self.hashes, base))

    def tasks(
        self, base: ModelRef, stages: StageRunner, work: Location
    ) -> dict[str, RetrievalTask | UntrainedRetrieval]:
        recipe, prepared = self.recipe, self._prepared(base, work)
        if not prepared.summary.is_file():
            with LazyCluster(stages.cpus, stages.gpus) as cluster:
                prepare(prepared, recipe, self.pairs, self.supplied, base, self.open_, cluster)
        if not recipe.learns:
            return {GROUP: UntrainedRetrieval(recipe, base, prepared)}
        judge = find_model(str(recipe.replug.language_model)) if recipe.architecture == "replug" else None
        return {GROUP: RetrievalTask(recipe, base, prepared, judge)}

    def check_test(self) -> None:
        """It needs nothing that training does not."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        manifest = trained_manifest(model) or {}
        return partial(_test, self.recipe, model, Prepared(work / manifest["retriever"]["data"]))


def _test(recipe: RetrievalRecipe, model: Location, prepared: Prepared) -> dict[str, float]:
    task = UntrainedRetrieval(recipe.model_copy(update={"pooling": None}), find_model(model.uri), prepared)
    on_gpu = recipe.training.device != "cpu" and has_gpu()
    return task.metrics(task.open(task.base, "cuda" if on_gpu else "cpu"), "test")
