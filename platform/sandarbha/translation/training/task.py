"""Translation, as a task of the training loop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from sandarbha.evaluation.bleu_chrf import Bleu, Chrf
from sandarbha.files.location import Location
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config, load_tokenizer
from sandarbha.models.seq2seq.checkpoint import load_network, open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.text.languages import get_direction, sort_language_codes
from sandarbha.training.state import RunFolder
from sandarbha.training.task import Row, Shards
from sandarbha.translation.training.model_card import usage
from sandarbha.translation.training.prepare import TEST_ROWS, Prepared
from sandarbha.translation.training.recipe import TranslationRecipe

_DROPOUTS = ("dropout", "attention_dropout", "activation_dropout", "dropout_rate")
_PARAGRAPH_SHARE = 0.2  # of pairs with several sentences, in data that counts as paragraphs


@lru_cache
def _codec(model: ModelRef, direction: str, unify_scripts: bool | None) -> Codec:
    return Codec(open_checkpoint(model.on_this_node()), get_direction(direction), unify_scripts)


@dataclass(frozen=True)
class TranslationTask:
    recipe: TranslationRecipe
    base: ModelRef
    directions: list[str]
    prepared: Prepared

    shares_batch = False

    @property
    def train(self) -> Shards:
        return self.prepared.shards("train", self.directions)

    @property
    def dev(self) -> Shards:
        return self.prepared.shards("dev", self.directions)

    @property
    def metric(self) -> str:
        return self.recipe.dev_metric

    def _codec(self, direction: str | None = None) -> Codec:
        return _codec(self.base, direction or self.directions[0], self.recipe.unify_scripts)

    def refresh(self, model: Any, will_predict: bool) -> None:
        """Nothing is kept between batches."""

    def load_model(self) -> Any:
        from transformers import GenerationConfig

        base, codec = self.base.on_this_node(), self._codec()
        config = load_config(base)
        if self.recipe.dropout is not None:
            config.update({name: self.recipe.dropout for name in _DROPOUTS if hasattr(config, name)})
        # ZeRO hangs if workers skip different layers.
        config.update({name: 0.0 for name in ("encoder_layerdrop", "decoder_layerdrop") if hasattr(config, name)})
        model = load_network(base, config)
        # With one target, a bare `generate` then translates. With several, the caller names the tag.
        one_target = len({tuple(self._codec(direction).start) for direction in self.directions}) == 1
        model.generation_config = GenerationConfig(
            decoder_start_token_id=codec.start[0],
            forced_bos_token_id=codec.start[1] if one_target and codec.start[1:] else None,
            eos_token_id=codec.end,
            pad_token_id=codec.pad,
            suppress_tokens=[codec.pad] if config.model_type == "marian" else None,
            max_length=self.recipe.data.max_tokens,
            num_beams=4,
        )
        return model

    def loss(self, model: Any, rows: Sequence[Row], device: Any) -> Any:
        from sandarbha.training.seq2seq import summed_loss

        return summed_loss(model, rows, self._codec().pad, self.recipe.label_smoothing * model.training, device)

    def predict(self, model: Any, rows: Sequence[Row], device: Any) -> list[str]:
        from sandarbha.training.seq2seq import encoder_inputs, pad_batch

        codec = self._codec(rows[0]["direction"])
        longest = max(row["weight"] for row in rows)
        written = model.generate(
            **encoder_inputs([row["source"] for row in rows], codec.pad, device),
            decoder_input_ids=pad_batch([codec.start] * len(rows), codec.pad, device),
            decoder_start_token_id=codec.start[0],
            num_beams=self.recipe.dev_beam,
            # An untrained model never stops, and anything this long scores badly anyway.
            max_length=min(3 * longest // 2 + 10, self.recipe.data.max_tokens),
        )
        return [codec.text(ids[len(codec.start) :]) for ids in written.tolist()]

    def score(self, rows: Sequence[Row], predictions: Sequence[str]) -> float:
        references = [row["reference"] for row in rows]
        target = get_direction(rows[0]["direction"]).target
        metric = Bleu(target, references) if self.metric == "bleu" else Chrf(references)
        return metric.corpus_score(predictions)

    def save(self, model: Any, folder: Path) -> None:
        model.save_pretrained(folder)
        load_tokenizer(self.base.on_this_node()).save_pretrained(folder)

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        (self.prepared.folder / TEST_ROWS).copy_to(RunFolder(folder) / TEST_ROWS)
        own = {direction: self.prepared.directions[direction] for direction in self.directions}
        counts = {direction: summary["counts"] for direction, summary in own.items()}
        paragraphs, pairs = (sum(each.get(key, 0) for each in counts.values()) for key in ("paragraphs", "train"))
        longest = max(summary["longest_source"] for summary in own.values())
        translator = {
            "directions": self.directions,
            "unify_scripts": self._codec().unify_scripts,
            "paragraph_tokens": longest if paragraphs >= _PARAGRAPH_SHARE * pairs else None,
        }
        languages = sort_language_codes({code for direction in self.directions for code in direction.split("-")})
        part = {"languages": languages, "translator": translator, "counts": counts}
        return part | {"near_duplicates": self.prepared.near_duplicates}, usage(translator, self._codec())
