"""Retrieval models of three kinds, each run with its own pooling, prefixes and similarity."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from sandarbha.errors import UserError
from sandarbha.files.digest import record_text
from sandarbha.models.encoder import Encoder, Pooling, Vectors, choose_precision, has_gpu, unit_vectors
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import reporting_load_errors

RetrieverKind = Literal["dense", "late", "rerank"]

_LATE_TYPES = ("MultiVectorEncoder", "ColBERT")


@dataclass(frozen=True)
class RetrieverConventions:
    kind: RetrieverKind
    pooling: Pooling | None = None  # by default, the model's own modules
    query_prefix: str = ""
    passage_prefix: str = ""
    normalised: bool = True

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text(
            "Conventions",
            kind=self.kind,
            pooling=self.pooling,
            query_prefix=self.query_prefix,
            passage_prefix=self.passage_prefix,
            normalised=self.normalised,
        )


def _settings(model: ModelRef, name: str) -> dict[str, Any]:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    file: object = Path(model.name, name)
    if model.hub_revision:
        try:
            file = try_to_load_from_cache(model.name, name, revision=model.revision)
            file = file or hf_hub_download(model.name, name, revision=model.revision)
        except (HfHubHTTPError, LocalEntryNotFoundError):
            return {}
    return json.loads(Path(file).read_text()) if isinstance(file, str | Path) and Path(file).is_file() else {}


def retriever_conventions(model: ModelRef, pooling: Pooling | None = None) -> RetrieverConventions:
    """From the model's files and, for the families whose files do not say, its name. `pooling` makes it dense."""
    config, own = _settings(model, "config.json"), _settings(model, "config_sentence_transformers.json")
    if not config:
        raise UserError(f"{model.name}: has no config.json, so it is not a model. Check the path.")
    architecture = next(iter(config.get("architectures") or ()), "")
    if not pooling and architecture.endswith("ForSequenceClassification") and len(config.get("id2label", "ab")) == 1:
        return RetrieverConventions("rerank")
    if not pooling and (own.get("model_type") in _LATE_TYPES or architecture == "HF_ColBERT"):
        return RetrieverConventions("late")
    if architecture.startswith("DPR"):
        raise UserError(f"{model.name}: is one half of a DPR pair. Use a tied one, as castorini/mdpr-tied-pft-msmarco.")
    family = f"-{Path(model.name).name.lower().replace('_', '-')}-"
    prompts = own.get("prompts") or {}
    prefixes = prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or ""
    if "-e5-" in family and not any(prefixes) and not model.manifest():
        prefixes = "query: ", "passage: "
    if similarity := own.get("similarity_fn_name"):
        return RetrieverConventions("dense", pooling, *prefixes, normalised=similarity != "dot")
    is_dpr = "dpr-" in family
    by_dot = is_dpr or "contriever-" in family
    return RetrieverConventions("dense", pooling or ("cls" if is_dpr else None), *prefixes, normalised=not by_dot)


class DenseModel:
    def __init__(self, model: ModelRef, own: RetrieverConventions, gpu: bool, threads: int) -> None:
        model, self._own = model.on_this_node(), own
        self._encoder = Encoder(model, choose_precision(model, gpu), threads)

    def vectors(self, texts: Sequence[str], are_queries: bool) -> Vectors:
        prefix = self._own.query_prefix if are_queries else self._own.passage_prefix
        found = self._encoder.pooled([prefix + text for text in texts], self._own.pooling)
        return unit_vectors(found) if self._own.normalised else found


def load_retriever(kind: str, model: ModelRef, **options: Any) -> Any:
    """`kind` is a class of sentence-transformers."""
    import sentence_transformers
    from transformers.utils import logging

    logging.set_verbosity_error()  # it would call ColBERT's projection unexpected
    with reporting_load_errors(model):
        return getattr(sentence_transformers, kind)(model.name, revision=model.hub_revision, device="cpu", **options)


def _load(kind: str, model: ModelRef, gpu: bool, threads: int) -> Any:
    import torch

    torch.set_num_threads(threads)
    loaded = load_retriever(kind, model.on_this_node())
    return loaded.to("cuda").half() if gpu else loaded


def split_to_fit(text: str, tokenizer: Any, room: int) -> list[str]:
    """`text` in parts of at most `room` tokens, so that a model that truncates cuts nothing off."""
    if len(text) < 2 or len(tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"]) <= room:
        return [text]
    middle = space if (space := text.rfind(" ", len(text) // 4, len(text) // 2 + 1)) > 0 else len(text) // 2
    return split_to_fit(text[:middle], tokenizer, room) + split_to_fit(text[middle:], tokenizer, room)


class LateInteractionModel:
    """ColBERT: a vector for each token."""

    def __init__(self, model: ModelRef, gpu: bool, threads: int) -> None:
        self._model = _load("MultiVectorEncoder", model, gpu, threads)

    def vectors(self, texts: Sequence[str], are_queries: bool) -> list[Vectors]:
        network, longest = self._model[0], min(self._model.max_seq_length or 512, 512)
        expansion = (network.query_expansion or {}).get("length")
        room = ((network.query_length or expansion) if are_queries else network.document_length) or longest
        parts = [split_to_fit(text, self._model.tokenizer, room - 4) for text in texts]
        encode = self._model.encode_query if are_queries else self._model.encode_document
        found = iter(encode([part for own in parts for part in own], convert_to_numpy=True, show_progress_bar=False))
        return [np.concatenate([next(found) for _ in own], dtype=np.float32) for own in parts]


class CrossEncoderModel:
    def __init__(self, model: ModelRef, gpu: bool, threads: int) -> None:
        self._model = _load("CrossEncoder", model, gpu, threads)

    def scores(self, query: str, texts: Sequence[str]) -> NDArray[np.float32]:
        tokenizer, longest = self._model.tokenizer, min(self._model.max_seq_length or 512, 512)
        room = max(longest // 2, longest - len(tokenizer(query, verbose=False)["input_ids"]) - 2)
        parts = [split_to_fit(text, tokenizer, room) for text in texts]
        pairs = [(query, part) for own in parts for part in own]
        logits = self._model.predict(pairs, activation_fn=lambda logit: logit, show_progress_bar=False)
        return np.maximum.reduceat(logits, np.cumsum([0, *map(len, parts[:-1])])).astype(np.float32)


def load_scoring_model(kind: str, model: ModelRef, own: RetrieverConventions, threads: int | None = None) -> Any:
    """On a GPU if there is one."""
    device = has_gpu(), threads or os.cpu_count() or 1
    if kind == "dense":
        return DenseModel(model, own, *device)
    return (LateInteractionModel if kind == "late" else CrossEncoderModel)(model, *device)
