"""Summarising short texts with any sequence-to-sequence checkpoint."""

from collections.abc import Sequence

from sandarbha.models.hub import ModelRef
from sandarbha.models.language_model import context_window
from sandarbha.models.loading import load_tokenizer, reporting_load_errors

_BATCH_TEXTS = 8
_MOST_TOKENS = 256


class Seq2SeqSummariser:
    def __init__(self, model: ModelRef) -> None:
        import torch
        from transformers import AutoModelForSeq2SeqLM
        from transformers.utils import logging

        logging.set_verbosity_error()
        model = model.on_this_node()
        with reporting_load_errors(model):
            self._network = AutoModelForSeq2SeqLM.from_pretrained(model.name, revision=model.hub_revision)
        self._network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        self._tokenizer, self._window = load_tokenizer(model), context_window(model)
        tasks = getattr(self._network.config, "task_specific_params", None) or {}
        self._prefix = tasks.get("summarization", {}).get("prefix", "")
        self._known: dict[str, str] = {}  # personas share many of their chunks

    def _write(self, texts: list[str]) -> list[str]:
        inputs = self._tokenizer([self._prefix + text for text in texts], padding=True, return_tensors="pt")
        most = min(_MOST_TOKENS, inputs["input_ids"].shape[1] + 8)
        # News models are told to write at least 56 tokens, and make things up to get there.
        options = {"min_length": 0, "max_length": most, "do_sample": False, "forced_eos_token_id": None}
        written = self._network.generate(**inputs.to(self._network.device), **options)
        has_ended = (written[:, 1:] == self._tokenizer.eos_token_id).any(dim=1).tolist()
        decoded = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return [" ".join(own.split()) * ended for own, ended in zip(decoded, has_ended, strict=True)]

    def __call__(self, texts: Sequence[str]) -> list[str]:
        """A text that is over the model's limit, or whose summary does not end, gets an empty one."""
        known = self._known if len(self._known) < 1000 else {}
        sizes = {own: len(self._tokenizer(self._prefix + own, verbose=False)["input_ids"]) for own in texts}
        new = sorted((own for own in sizes if own not in known and sizes[own] <= self._window), key=sizes.__getitem__)
        for start in range(0, len(new), _BATCH_TEXTS):
            known.update(zip(batch := new[start : start + _BATCH_TEXTS], self._write(batch), strict=True))
        self._known = known
        return [known.get(own, "") for own in texts]
