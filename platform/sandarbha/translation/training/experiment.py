"""A translation recipe that has been checked, and can give the tasks that it trains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sandarbha.errors import UserError, require_extra
from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.seq2seq.checkpoint import layer_names, open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.languages import get_direction, sort_language_codes
from sandarbha.translation.evaluation.held_out import Segments, held_out_rows
from sandarbha.translation.evaluation.scorer import ALL_LENGTHS, Scorer
from sandarbha.translation.inference.translator import Translator
from sandarbha.translation.training.prepare import prepare
from sandarbha.translation.training.recipe import TranslationRecipe
from sandarbha.translation.training.splits import Survey, survey
from sandarbha.translation.training.task import TranslationTask


@dataclass(frozen=True)
class TranslationExperiment:
    recipe: TranslationRecipe
    found: Survey

    @classmethod
    def check(cls, recipe: TranslationRecipe, like: ModelRef, earlier: Sequence[object]) -> "TranslationExperiment":
        """`like` has the base model's tokenizer: in a chain, the base itself may not be trained yet."""
        require_extra("translate", "sacrebleu", "indicnlp")
        checkpoint, data = open_checkpoint(like), recipe.data
        if data.max_tokens > checkpoint.conventions.positions:
            raise UserError(f"data.max_tokens is over the {checkpoint.conventions.positions} that {like.name} holds.")
        if (lora := recipe.training.lora) and lora.modules:
            lora.check_modules(layer_names(like))
        same = (own.found for own in earlier if isinstance(own, cls) and own.recipe.data == data)
        found = next(same, None) or survey(data)
        for direction in recipe.directions:
            Codec(checkpoint, get_direction(direction))  # refuses a language that has no tag
            for split, sources in (("train", data.train), ("dev", data.dev), ("test", data.test)):
                if sources and not found.count(split, *direction.split("-")):
                    present = sort_language_codes({code for own, codes in found.rows for code in codes if own == split})
                    raise UserError(
                        f"{', '.join(str(Location.of(own)) for own in sources)}: has no {split} rows for {direction}. "
                        + (f"Its languages there are {', '.join(present)}." if present else "Check its columns.")
                    )
        if data.near_duplicates != "ignore" and found.count("test"):
            find_model(data.similarity_model)
        return cls(recipe, found)

    @property
    def hashes(self) -> dict[str, str]:
        return self.found.hashes

    def parts(self) -> dict[str, list[str]]:
        return self.recipe.parts()

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> dict[str, TranslationTask]:
        prepared = prepare(self.recipe, base, self.hashes, stages, work)
        return {name: TranslationTask(self.recipe, base, own, prepared) for name, own in self.parts().items()}

    def check_test(self) -> None:
        for direction in self.recipe.directions:
            Scorer(direction, ["."], ["."], self.recipe.test)

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        return partial(self._test, model, group)

    def _test(self, model: Location, group: str) -> dict[str, float]:
        tests = Segments.of(held_out_rows(model.uri), group)
        if not tests.references:
            return {}
        scorer = Scorer(group, tests.references, tests.sources, self.recipe.test)
        translator = Translator(model.uri, *group.split("-"), device=self.recipe.training.device, threads=1)
        hypotheses = tests.translated_by(translator, str(model))
        return {own.metric: own.value for own in scorer.score({"": hypotheses}) if own.sentences == ALL_LENGTHS}
