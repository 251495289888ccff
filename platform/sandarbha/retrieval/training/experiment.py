"""A retrieval recipe that has been checked against its data and models, and gives the task that trains it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.cache import Cache
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.hub import ModelRef, find_model, trained_manifest
from sandarbha.models.loading import load_config, load_tokenizer
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.models.translators.services import is_service
from sandarbha.retrieval.training import negatives, routes
from sandarbha.retrieval.training.pairs import JudgedPairs, read_pairs
from sandarbha.retrieval.training.prepare import PREPARER_VERSION, SUMMARY, max_text_tokens, prepare
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.task import GROUP, RetrievalTask, UntrainedRetrieval
from sandarbha.retrieval.training.teacher import Teacher
from sandarbha.retrieval.workspace import Workspace
from sandarbha.runtime.devices import choose_device
from sandarbha.runtime.stages import StageRunner

_Task = RetrievalTask | UntrainedRetrieval
# The keys of `data` that decide what is read, and the keys of a recipe that decide what is prepared from it.
_READING_KEYS = {"train", "dev", "test", "language", "scheme", "columns", "query_translations"}
_PREPARING_KEYS = {"architecture", "zero_shot", "route", "translator", "data", "negatives", "replug"}


def _check_model(recipe: RetrievalRecipe, model: ModelRef) -> None:
    if load_config(model).is_encoder_decoder:
        raise UserError(f"{model.name}: is a sequence-to-sequence model. A retriever needs an encoder, or GPT-2.")
    load_tokenizer(model)
    if max_text_tokens(recipe, model) < 1:
        raise UserError(f"{model.name}: reads too few tokens for a retriever.")


def _check_replug(recipe: RetrievalRecipe, pairs: JudgedPairs) -> None:
    for name in filter(None, (recipe.replug.language_model, recipe.replug.answer_model)):
        load_tokenizer(find_model(name))
    unanswered = next((query for query in pairs.queries if query.needs_answer), None)
    if unanswered and not recipe.replug.answer_model:
        raise UserError(f"{unanswered.origin}: has no answer. Add an `answer` column, or set replug.answer_model.")


def _open_teacher(recipe: RetrievalRecipe, opener: OpenTranslator) -> Teacher:
    return Teacher(recipe.data.train[0], recipe.data.span_characters, opener)


@dataclass(frozen=True)
class RetrievalExperiment:
    """Fits `sandarbha.workflows.recipes.Experiment`."""

    recipe: RetrievalRecipe
    original_pairs: JudgedPairs  # as read, for the other trials of a sweep to share
    pairs: JudgedPairs  # with the translations that the user supplied
    hashes: dict[str, str]  # of every input, by name
    open_translator: OpenTranslator

    @classmethod
    def check(
        cls, recipe: RetrievalRecipe, first_model: ModelRef, earlier: Sequence[object], opener: OpenTranslator
    ) -> "RetrievalExperiment":
        """Read the data, and refuse what would fail later, without starting Ray.

        `first_model` is the base model, or one of the same architecture.
        Data that one of the `earlier` experiments has read
        is not read again. `opener` opens a translator.
        """
        if recipe.teacher:
            _check_model(recipe, first_model)
            written = _open_teacher(recipe, opener).write_pairs(recipe.teacher.queries_per_span)
            return cls(recipe, written, written, written.hashes, opener)
        reading = recipe.data.model_dump(include=_READING_KEYS)
        peers = (peer for peer in earlier if isinstance(peer, cls) and not peer.recipe.teacher)
        twin = next((peer for peer in peers if peer.recipe.data.model_dump(include=_READING_KEYS) == reading), None)
        original_pairs = twin.original_pairs if twin else read_pairs(recipe.data)
        pairs = routes.with_supplied_translations(original_pairs, recipe)
        hashes = dict(pairs.hashes)
        if recipe.architecture != "bm25":
            _check_model(recipe, first_model)
        if recipe.route != "direct" and recipe.translator and not is_service(recipe.translator):
            hashes["translator"] = find_model(recipe.translator).revision
        if recipe.learns and recipe.architecture == "replug":
            _check_replug(recipe, pairs)
        elif recipe.learns and recipe.negatives.source == "index":
            hashes["index"] = negatives.mining_index_digest(str(recipe.negatives.index), pairs, opener)
        return cls(recipe, original_pairs, pairs, hashes, opener)

    def parts(self) -> dict[str, list[str]]:
        """The models to train, each with its groups of rows. A retriever is one model with one group."""
        return {GROUP: [GROUP]}

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> dict[str, _Task]:
        """Prepare the data under `work`, unless an earlier run did, and return the task for the one part."""
        recipe = self.recipe
        settings = recipe.model_dump(include=_PREPARING_KEYS), recipe.training.seed, recipe.training.max_dev_rows
        prepared = Cache(work / digest(PREPARER_VERSION, settings, self.hashes, base))
        if SUMMARY not in prepared:
            with LazyCluster(stages.cpus, stages.gpus) as cluster:
                prepare(prepared, recipe, self.pairs, base, Workspace(work / "kept", cluster, self.open_translator))
        if not recipe.learns:
            return {GROUP: UntrainedRetrieval(recipe, base, prepared)}
        language_model = find_model(str(recipe.replug.language_model)) if recipe.architecture == "replug" else None
        open_teacher = partial(_open_teacher, recipe, self.open_translator) if recipe.teacher else None
        return {GROUP: RetrievalTask(recipe, base, prepared, language_model, open_teacher)}

    def check_test(self) -> None:
        """Do nothing, since testing needs nothing that training does not."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        """A function, to be run on a worker, that scores the trained `model` on the test split."""
        manifest = trained_manifest(model) or {}
        return partial(_test_metrics, self.recipe, model, Cache(work / manifest["retriever"]["data"]))


def _test_metrics(recipe: RetrievalRecipe, model: Location, prepared: Cache) -> dict[str, float]:
    # The saved model has the recipe's pooling in it already.
    task = UntrainedRetrieval(recipe.model_copy(update={"pooling": None}), find_model(model.uri), prepared)
    device = choose_device("torch", "cpu" if recipe.training.device == "cpu" else "auto")  # a head node may have no GPU
    return task.metrics(task.load_network(device), "test")
