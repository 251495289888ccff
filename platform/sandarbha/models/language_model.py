"""A frozen language model, causal or sequence-to-sequence, that writes and weighs short answers."""

from collections.abc import Sequence
from typing import Any

from sandarbha.errors import UserError
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config, load_tokenizer, reporting_load_errors

_ANSWER_TOKENS = 48
_BATCH_PROMPTS = 16


def context_window(model: ModelRef) -> int:
    return int(getattr(load_config(model), "max_position_embeddings", None) or 1024)


class LanguageModel:
    def __init__(self, model: ModelRef, device: Any) -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

        model = model.on_this_node()
        self._name, self._window, self._tokenizer = model.name, context_window(model), load_tokenizer(model)
        self._is_causal = not load_config(model).is_encoder_decoder
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        loader = AutoModelForCausalLM if self._is_causal else AutoModelForSeq2SeqLM
        dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
        with reporting_load_errors(model):
            self._network = loader.from_pretrained(model.name, revision=model.hub_revision, dtype=dtype)
        self._network.to(device).eval()

    def _padded(self, ids: Sequence[list[int]], side: str = "right") -> Any:
        return self._tokenizer.pad({"input_ids": ids}, padding_side=side, return_tensors="pt").to(self._network.device)

    def answers(self, prompts: list[str]) -> list[str]:
        """Greedy, and to the end of the first line."""
        tokenizer, is_chat = self._tokenizer, bool(self._tokenizer.chat_template)
        if is_chat:
            chats = [[{"role": "user", "content": own}] for own in prompts]
            prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
        ids = tokenizer(prompts, add_special_tokens=not is_chat, verbose=False)["input_ids"]
        inputs = self._padded(ids, "left" if self._is_causal else "right")
        if (length := inputs["input_ids"].shape[1]) + _ANSWER_TOKENS > self._window:
            raise UserError(f"{self._name}: reads {self._window} tokens, too few for a passage and its answer.")
        options = {"max_new_tokens": _ANSWER_TOKENS, "do_sample": False, "pad_token_id": tokenizer.pad_token_id}
        written = self._network.generate(**inputs, **options)[:, length * self._is_causal :]
        return [own.strip().partition("\n")[0] for own in tokenizer.batch_decode(written, skip_special_tokens=True)]

    def losses(self, prompts: Sequence[str], answer: str) -> list[float]:
        """The mean cross-entropy of the answer's tokens, after each prompt."""
        import torch

        asked = self._tokenizer(list(prompts), verbose=False)["input_ids"]
        wanted = self._tokenizer(" " * self._is_causal + answer, add_special_tokens=not self._is_causal)["input_ids"]
        losses = []
        for start in range(0, len(asked), _BATCH_PROMPTS):
            batch = asked[start : start + _BATCH_PROMPTS]
            labels = torch.tensor([wanted] * len(batch), device=self._network.device)
            with torch.no_grad():
                logits = self._continued(batch, wanted) if self._is_causal else self._decoded(batch, labels)
            each = torch.nn.functional.cross_entropy(logits.float().transpose(1, 2), labels, reduction="none")
            losses += each.mean(dim=1).tolist()
        return losses

    def _continued(self, batch: list[list[int]], wanted: list[int]) -> Any:
        """Padded on the left, so that only the last few positions need the costly output layer."""
        inputs = self._padded([ids + wanted[:-1] for ids in batch], "left")
        positions = (inputs["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
        return self._network(**inputs, position_ids=positions, logits_to_keep=len(wanted), use_cache=False).logits

    def _decoded(self, batch: list[list[int]], labels: Any) -> Any:
        return self._network(**self._padded(batch), labels=labels, use_cache=False).logits
