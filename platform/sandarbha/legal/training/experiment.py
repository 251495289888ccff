"""A labeller's checked recipe and data, in the form that `train` and `tune` take (see `workflows.recipes`)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.legal.datasets.labelled import Document, unify_label_spellings
from sandarbha.legal.evaluation.roles import GoldAndPredicted, pair_labels, score_roles
from sandarbha.legal.labelling.classical import require_classifier
from sandarbha.legal.labelling.labeller import Labeller
from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.legal.training.splits import Splits, read_splits
from sandarbha.legal.training.task import ClassicalTask, NeuralTask
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.languages import sort_language_codes

PREPARER_VERSION = 1  # raise it when the rows that a network trains on change


def label_documents(labeller: Labeller, documents: Sequence[Document]) -> GoldAndPredicted:
    """Label documents with a saved labeller. Gold labels are returned in the labeller's spelling."""
    documents = unify_label_spellings(documents, labeller.labels)
    return pair_labels(documents, lambda doc: [label for label, _ in labeller.label_sentences(doc.sentences, doc.name)])


def _test_scores(model: Location, documents: list[Document]) -> dict[str, float]:
    return score_roles(*label_documents(Labeller(model.uri, threads=1), documents)).headline() if documents else {}


@dataclass(frozen=True)
class LegalExperiment:
    """Trains one labeller on all of a recipe's languages, and scores it on each language apart."""

    recipe: LegalRecipe
    splits: Splits

    @classmethod
    def check(cls, recipe: LegalRecipe, first_model: ModelRef, earlier: Sequence[object]) -> Self:
        """Check a recipe and read its data. Its base model may not exist yet, but has `first_model`'s architecture."""
        require_classifier(recipe.classifier)
        if recipe.word_vectors and not Location.of(recipe.word_vectors).is_file():
            raise UserError(f"{recipe.word_vectors}: no such file. Set word_vectors to a word2vec or GloVe text file.")
        if recipe.classifier == "transformer":
            config = load_config(first_model)
            if config.is_encoder_decoder:
                raise UserError(f"{first_model.name}: is a sequence-to-sequence model. A labeller needs an encoder.")
            if 0 < (max_positions := getattr(config, "max_position_embeddings", 0)) < recipe.data.max_tokens:
                raise UserError(f"data.max_tokens is over the {max_positions} that {first_model.name} holds.")
        return cls(recipe, read_splits(recipe))

    @property
    def hashes(self) -> dict[str, str]:
        """A hash of each split's documents, by which a later run knows that it has the same data."""
        return {split: digest(documents) for split, documents in self.splits.items()}

    def parts(self) -> dict[str, list[str]]:
        """The one model to train, named as in `kn+te`, with the languages that it is scored on."""
        languages = sort_language_codes({document.language for document in self.splits["train"]})
        return {"+".join(languages): languages}

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> dict[str, ClassicalTask | NeuralTask]:
        """Make the model's training task. A network's tokenised rows are written under `work`."""
        if not self.recipe.is_neural:
            return dict.fromkeys(self.parts(), ClassicalTask(self.recipe, base, self.splits))
        key = digest(PREPARER_VERSION, self.recipe.model_dump(exclude={"training", "output"}), self.hashes, base)
        return dict.fromkeys(self.parts(), NeuralTask.prepare(self.recipe, base, self.splits, work / key))

    def check_test(self) -> None:
        """Do nothing, since testing needs nothing that training does not."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        """Make the function that a worker calls to score `model` on the test documents of the language `group`."""
        return partial(_test_scores, model, [doc for doc in self.splits["test"] if doc.language == group])
