"""A labeller's recipe that has been checked, and can give the task that it trains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.legal.datasets.labelled import Document, unify_label_spellings
from sandarbha.legal.evaluation.roles import gold_and_given, score_roles
from sandarbha.legal.labelling.classical import require_classifier
from sandarbha.legal.labelling.labeller import Labeller
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.legal.training.splits import Splits, read_splits
from sandarbha.legal.training.task import ClassicalTask, NeuralTask
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.languages import sort_language_codes

PREPARER_VERSION = 1


def label_documents(labeller: Labeller, documents: Sequence[Document]) -> tuple[list[str], list[str]]:
    """The gold and the given labels. The model sees only the sentences."""
    spelt = unify_label_spellings(documents, labeller.labels)
    return gold_and_given(spelt, lambda own: [label for label, _ in labeller.label_sentences(own.sentences, own.name)])


def _test(model: Location, documents: list[Document]) -> dict[str, float]:
    return score_roles(*label_documents(Labeller(model.uri, threads=1), documents)).headline() if documents else {}


@dataclass(frozen=True)
class LegalExperiment:
    recipe: LegalRecipe
    splits: Splits

    @classmethod
    def check(cls, recipe: LegalRecipe, like: ModelRef, earlier: Sequence[object]) -> "LegalExperiment":
        require_classifier(recipe.classifier)
        if recipe.word_vectors and not Location.of(recipe.word_vectors).is_file():
            raise UserError(f"{recipe.word_vectors}: no such file. Set word_vectors to a word2vec or GloVe text file.")
        if recipe.classifier == "transformer":
            config = load_config(like)
            if config.is_encoder_decoder:
                raise UserError(f"{like.name}: is a sequence-to-sequence model. A labeller needs an encoder.")
            if 0 < (most := getattr(config, "max_position_embeddings", 0)) < recipe.data.max_tokens:
                raise UserError(f"data.max_tokens is over the {most} that {like.name} holds.")
        return cls(recipe, read_splits(recipe))

    @property
    def hashes(self) -> dict[str, str]:
        return {split: digest(own) for split, own in self.splits.items()}

    def parts(self) -> dict[str, list[str]]:
        languages = sort_language_codes({own.language for own in self.splits["train"]})
        return {"+".join(languages): languages}

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> dict[str, ClassicalTask | NeuralTask]:
        if not self.recipe.is_neural:
            return dict.fromkeys(self.parts(), ClassicalTask(self.recipe, base, self.splits))
        own = work / digest(PREPARER_VERSION, self.recipe.model_dump(exclude={"training", "output"}), self.hashes, base)
        return dict.fromkeys(self.parts(), NeuralTask.prepare(self.recipe, base, self.splits, own))

    def check_test(self) -> None:
        """It needs nothing that training does not."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        return partial(_test, model, [own for own in self.splits["test"] if own.language == group])
