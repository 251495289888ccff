"""BERTScore's F1 (Zhang et al. 2020), without idf or rescaling. A long text is read in windows, not cut off."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from sandarbha.errors import UserError
from sandarbha.evaluation.metric import MeanMetric, Statistics
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.loading import load_config, load_tokenizer, reporting_load_errors
from sandarbha.text.languages import Language

# The layers that its authors found best.
_LAYERS = {
    "roberta-large": 17,
    "roberta-base": 10,
    "bert-base-multilingual-cased": 9,
    "xlm-roberta-base": 9,
    "xlm-roberta-large": 17,
}
_CHUNK_SEGMENTS = 256
_BATCH_WINDOWS = 16


@lru_cache(maxsize=1)
def _load(model: ModelRef, layer: int) -> tuple[Any, Any]:
    import torch
    from transformers import AutoModel
    from transformers.utils import logging

    config = load_config(model)
    if layer > config.num_hidden_layers:
        raise UserError(f"Model {model.name!r} has {config.num_hidden_layers} layers, so no layer {layer}.")
    config.num_hidden_layers, verbosity = layer, logging.get_verbosity()
    logging.set_verbosity_error()  # it would list the layers that are left out
    with reporting_load_errors(model):
        network = AutoModel.from_pretrained(model.name, revision=model.hub_revision, config=config)
    logging.set_verbosity(verbosity)
    return load_tokenizer(model), network.eval().to("cuda" if torch.cuda.is_available() else "cpu")


class BertScore(MeanMetric):
    def __init__(self, language: Language, references: Sequence[str], model: str | None, layer: int | None) -> None:
        usual = "FacebookAI/roberta-large" if language.code == "en" else "google-bert/bert-base-multilingual-cased"
        name = model or usual
        if not (layer := layer or _LAYERS.get(Path(name).name)):
            raise UserError(f"BERTScore has no known layer for {name!r}. Name one with --bertscore-layer.")
        found, self._references = find_model(name), references
        self._tokenizer, self._network = _load(found, layer)
        self.signature = f"model:{name}|revision:{found.revision[:8]}|layer:{layer}|idf:no|rescaled:no|prefix-space:no"

    def _embedded(self, texts: Sequence[str]) -> list[tuple[Any, Any]]:
        """For each text, a unit vector for each token, and which of them are not the tokenizer's own marks."""
        import torch

        tokenizer, config = self._tokenizer, self._network.config
        windows = tokenizer(
            [text.strip() for text in texts],
            max_length=min(tokenizer.model_max_length, config.max_position_embeddings, 512),
            truncation=True,
            return_overflowing_tokens=True,
        )
        ids, parts = windows["input_ids"], [([], []) for _ in texts]  # type: ignore[var-annotated]
        order = sorted(range(len(ids)), key=lambda window: len(ids[window]))
        for start in range(0, len(order), _BATCH_WINDOWS):
            batch = order[start : start + _BATCH_WINDOWS]
            padded = tokenizer.pad({"input_ids": [ids[window] for window in batch]}, return_tensors="pt")
            with torch.inference_mode():
                states = self._network(**padded.to(self._network.device)).last_hidden_state.float().cpu()
            for window, own in zip(batch, torch.nn.functional.normalize(states, dim=-1), strict=True):
                vectors, is_text = parts[windows["overflow_to_sample_mapping"][window]]
                vectors.append(own[: len(ids[window])].numpy())
                is_text += [id not in (tokenizer.cls_token_id, tokenizer.sep_token_id) for id in ids[window]]
        return [(np.concatenate(vectors), np.array(is_text)) for vectors, is_text in parts]

    def statistics(self, hypotheses: Sequence[str]) -> Statistics:
        rows = []
        for start in range(0, len(hypotheses), _CHUNK_SEGMENTS):
            sides = (self._embedded(side[start : start + _CHUNK_SEGMENTS]) for side in (hypotheses, self._references))
            for (written, in_written), (wanted, in_wanted) in zip(*sides, strict=True):
                if in_written.any() and in_wanted.any():
                    cosines = written @ wanted.T
                    precision, recall = cosines.max(axis=1)[in_written].mean(), cosines.max(axis=0)[in_wanted].mean()
                    rows.append((2 * precision * recall / (precision + recall), 1))
                else:
                    rows.append((in_written.any() == in_wanted.any(), 1))
        return np.array(rows, np.float64)
