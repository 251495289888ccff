"""Going on with an encoder's pretraining, on raw orders: masked words and, for BERT, the next sentence."""

import hashlib
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
from pydantic import Field

from sandarbha.errors import UserError
from sandarbha.files.configs import ConfigSection
from sandarbha.files.digest import digest, record_text
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.legal.orders.reader import ORDER_SUFFIXES, read_order
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config, load_tokenizer, reporting_load_errors
from sandarbha.runtime.stages import StageRunner
from sandarbha.training.settings import DataPaths, LanguageCode, Recipe
from sandarbha.training.task import Row, Shards

_GROUP = "orders"
_MASKED = 0.15
_DEV_EVERY = 20
_SHARD_ORDERS = 200
_IGNORED = -100


class RawOrders(ConfigSection):
    train: DataPaths = Field(min_length=1)
    language: LanguageCode = "en"
    max_tokens: int = Field(128, ge=16, le=512)

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("RawOrders", train=self.train, language=self.language, max_tokens=self.max_tokens)


class PretrainingRecipe(Recipe):
    data: RawOrders


def _keep_text(language: str, files: tuple[Location, Location]) -> None:
    sentences = [
        " ".join(own.text.split()) for own in read_order(files[0].uri, language).sentences if own.kind == "body"
    ]
    files[1].write(parquet_bytes(pa.table({"text": pa.array(sentences, pa.string())})))


def _segments(sentences: list[list[int]], room: int) -> Iterator[list[int]]:
    """Runs of whole sentences, where they fit."""
    segment: list[int] = []
    for part in (own[start : start + room] for own in sentences for start in range(0, len(own), room)):
        if len(segment) + len(part) > room:
            yield segment
            segment = []
        segment += part
    if segment:
        yield segment


def _write_shard(base: ModelRef, max_tokens: int, files: tuple[list[Location], Location]) -> int:
    tokenizer, pairs = load_tokenizer(base := base.on_this_node()), load_config(base).model_type == "bert"
    marks, room = tokenizer("")["input_ids"], (max_tokens - 3) // (1 + pairs)
    texts = (read_parquet(file)["text"].to_pylist() for file in files[0])
    orders = [
        list(_segments(tokenizer(own, add_special_tokens=False, verbose=False)["input_ids"], room))
        for own in texts
        if own
    ]
    chance, every, rows = random.Random(0), [own for order in orders for own in order], []
    for order in orders:
        for place, first in enumerate(order):
            follows = place + 1 < len(order) and chance.random() < 0.5
            second = [*(order[place + 1] if follows else chance.choice(every)), marks[-1]] if pairs else []
            ids = [*marks[:-1], *first, marks[-1], *second]
            weight = max(1, round(_MASKED * (len(first) + len(second))))
            rows.append({"ids": ids, "second": len(second), "follows": follows, "size": len(ids), "weight": weight})
    files[1].write(parquet_bytes(pa.Table.from_pylist(rows)))
    return len(rows)


@dataclass
class PretrainingTask:
    base: ModelRef
    language: str
    train: Shards
    dev: Shards

    metric = "loss"
    shares_batch = False

    @cached_property
    def _tokenizer(self) -> Any:
        return load_tokenizer(self.base.on_this_node())

    def refresh(self, model: Any, will_predict: bool) -> None:
        """Nothing is kept between batches."""

    def load_model(self) -> Any:
        import torch
        from transformers import AutoModelForMaskedLM, AutoModelForPreTraining

        base = self.base.on_this_node()
        loader = AutoModelForPreTraining if load_config(base).model_type == "bert" else AutoModelForMaskedLM
        with reporting_load_errors(base):
            return loader.from_pretrained(base.name, revision=base.hub_revision, dtype=torch.float32)

    def _masked(self, row: Row, chance: random.Random) -> tuple[list[int], list[int]]:
        """Of the chosen tokens, 80% are masked, 10% are swapped at random and 10% stay (Devlin et al., 2019)."""
        ids, labels, ends = list(row["ids"]), [_IGNORED] * len(row["ids"]), (row["ids"][0], row["ids"][-1])
        places = [place for place, id in enumerate(ids) if id not in ends]
        for place in chance.sample(places, min(len(places), row["weight"])):
            labels[place], other = ids[place], chance.randrange(len(self._tokenizer))
            (ids[place],) = chance.choices([self._tokenizer.mask_token_id, other, ids[place]], [8, 1, 1])
        return ids, labels

    def loss(self, model: Any, rows: Sequence[Row], device: Any) -> Any:
        import torch
        from torch.nn.functional import cross_entropy

        from sandarbha.training.seq2seq import encoder_inputs, pad_batch

        seed = int(torch.randint(1 << 62, ())) if model.training else 0  # the dev loss always has the same masks
        ids, labels = zip(*(self._masked(row, random.Random(f"{seed} {row['ids']}")) for row in rows), strict=True)
        inputs = encoder_inputs(ids, self._tokenizer.pad_token_id, device)
        if has_pairs := bool(rows[0]["second"]):
            sides = [[0] * (row["size"] - row["second"]) + [1] * row["second"] for row in rows]
            inputs["token_type_ids"] = pad_batch(sides, 0, device)
        found, wanted = model(**inputs), pad_batch(labels, _IGNORED, device)
        loss = cross_entropy(found[0][wanted != _IGNORED].float(), wanted[wanted != _IGNORED], reduction="sum")
        if has_pairs:  # weighted as its row's masks are, so that the two means count alike
            is_random, weights = torch.tensor([(not row["follows"], row["weight"]) for row in rows], device=device).T
            loss += (weights * cross_entropy(found.seq_relationship_logits.float(), is_random, reduction="none")).sum()
        return loss

    def predict(self, model: Any, rows: Sequence[Row], device: Any) -> list[Any]:
        raise TypeError("A task that is judged by its loss predicts nothing.")

    def score(self, rows: Sequence[Row], predictions: Sequence[Any]) -> float:
        raise TypeError("A task that is judged by its loss has no other score.")

    def save(self, model: Any, folder: Path) -> None:
        model.save_pretrained(folder)
        self._tokenizer.save_pretrained(folder)

    def finish(self, folder: Location) -> tuple[dict[str, Any], str]:
        usage = "## Use\n\nGive this folder as the `model` of a recipe in configs/legal/."
        return {"languages": [self.language]}, usage


@dataclass(frozen=True)
class PretrainingExperiment:
    recipe: PretrainingRecipe
    files: dict[str, Location]  # by the hash of their bytes

    @classmethod
    def check(cls, recipe: PretrainingRecipe, like: ModelRef, earlier: Sequence[object]) -> "PretrainingExperiment":
        config = load_config(like)
        if load_tokenizer(like).mask_token_id is None or config.is_encoder_decoder or config.model_type == "xlnet":
            raise UserError(f"{like.name}: is not a masked language model, as BERT, RoBERTa and XLM-R are.")
        files: dict[str, Location] = {}
        for place in map(Location.of, recipe.data.train):
            own = [file for file in ([place] if place.is_file() else place.files()) if file.suffix in ORDER_SUFFIXES]
            if not own:
                raise UserError(f"{place}: holds no orders. Set data.train to a folder of PDFs or text files.")
            files |= {hashlib.sha256(file.read()).hexdigest(): file for file in own}
        return cls(recipe, dict(sorted(files.items())))

    @property
    def hashes(self) -> dict[str, str]:
        return {"train": digest(list(self.files))}

    def parts(self) -> dict[str, list[str]]:
        return {_GROUP: [_GROUP]}

    def tasks(self, base: ModelRef, stages: StageRunner, work: Location) -> dict[str, PretrainingTask]:
        data = self.recipe.data
        texts = {file: work / "orders" / f"{name}-{data.language}.parquet" for name, file in self.files.items()}
        stages.map(
            "Reading orders", partial(_keep_text, data.language), [own for own in texts.items() if not own[1].is_file()]
        )
        dev = list(texts.values())[1::_DEV_EVERY]
        shards, folder = {}, work / digest(self.hashes, data, base)
        for split, own in (("train", [file for file in texts.values() if file not in dev]), ("dev", dev)):
            parts = [
                (own[n : n + _SHARD_ORDERS], folder / f"{split}-{n}.parquet") for n in range(0, len(own), _SHARD_ORDERS)
            ]
            counts = stages.map("Tokenising", partial(_write_shard, base, data.max_tokens), parts)
            files = [file for (_, file), count in zip(parts, counts, strict=True) if count]
            shards[split] = {_GROUP: files} if files else {}
        if not shards["train"]:
            raise UserError("The orders have no sentences to train on.")
        return {_GROUP: PretrainingTask(base, data.language, shards["train"], shards["dev"])}

    def check_test(self) -> None:
        """It has no test rows."""

    def test(self, model: Location, group: str, work: Location) -> Callable[[], dict[str, float]]:
        return dict
