"""Generating and scoring short answers with a frozen language model."""

from collections.abc import Sequence
from typing import Any

from sandarbha.errors import UserError
from sandarbha.files.arrays import chunks
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import DEFAULT_POSITIONS, load_config, load_pretrained, load_tokenizer
from sandarbha.models.torch_types import Device, Tensor

_ANSWER_TOKENS = 48  # the longest answer that is generated
_BATCH_PROMPTS = 16


def context_window(model: ModelRef) -> int:
    """The most tokens that a model reads at once."""
    return int(getattr(load_config(model), "max_position_embeddings", None) or DEFAULT_POSITIONS)


class LanguageModel:
    """A causal model such as GPT-2, or a sequence-to-sequence one such as T5, which is run but never trained."""

    def __init__(self, model: ModelRef, device: Device | str) -> None:
        import torch
        from transformers import AutoModelForCausalLM, AutoModelForSeq2SeqLM

        model = model.on_this_node()
        self._name, self._window, self._tokenizer = model.name, context_window(model), load_tokenizer(model)
        self._is_causal = not load_config(model).is_encoder_decoder
        self._tokenizer.pad_token = self._tokenizer.pad_token or self._tokenizer.eos_token
        loader = AutoModelForCausalLM if self._is_causal else AutoModelForSeq2SeqLM
        dtype = torch.float32 if torch.device(device).type == "cpu" else "auto"
        self._network = load_pretrained(loader, model, dtype=dtype).to(device).eval()

    def _pad(self, ids: Sequence[list[int]], side: str = "right") -> Any:
        return self._tokenizer.pad({"input_ids": ids}, padding_side=side, return_tensors="pt").to(self._network.device)

    def answers(self, prompts: list[str]) -> list[str]:
        """Generate an answer to each prompt by greedy decoding, and keep its first line."""
        tokenizer, is_chat = self._tokenizer, bool(self._tokenizer.chat_template)
        if is_chat:
            chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
            prompts = tokenizer.apply_chat_template(chats, add_generation_prompt=True, tokenize=False)
        ids = tokenizer(prompts, add_special_tokens=not is_chat, verbose=False)["input_ids"]
        inputs = self._pad(ids, "left" if self._is_causal else "right")
        if (length := inputs["input_ids"].shape[1]) + _ANSWER_TOKENS > self._window:
            raise UserError(f"{self._name}: reads {self._window} tokens, too few for a passage and its answer.")
        options = {"max_new_tokens": _ANSWER_TOKENS, "do_sample": False, "pad_token_id": tokenizer.pad_token_id}
        # A causal model's output starts with its prompt.
        outputs = self._network.generate(**inputs, **options)[:, length if self._is_causal else 0 :]
        return [text.strip().partition("\n")[0] for text in tokenizer.batch_decode(outputs, skip_special_tokens=True)]

    def losses(self, prompts: Sequence[str], answer: str) -> list[float]:
        """For each prompt, the mean cross-entropy of the answer's tokens after it. Lower means likelier."""
        import torch

        prompt_ids = self._tokenizer(list(prompts), verbose=False)["input_ids"]
        target = f" {answer}" if self._is_causal else answer
        answer_ids = self._tokenizer(target, add_special_tokens=not self._is_causal)["input_ids"]
        losses = []
        for batch in chunks(prompt_ids, _BATCH_PROMPTS):
            labels = torch.tensor([answer_ids] * len(batch), device=self._network.device)
            with torch.no_grad():
                logits = self._answer_logits(batch, answer_ids, labels)
            by_token = torch.nn.functional.cross_entropy(logits.float().transpose(1, 2), labels, reduction="none")
            losses += by_token.mean(dim=1).tolist()
        return losses

    def _answer_logits(self, batch: list[list[int]], answer_ids: list[int], labels: Tensor) -> Tensor:
        """The logits that predict each token of the answer, as (prompt, token, vocabulary)."""
        if not self._is_causal:
            return self._network(**self._pad(batch), labels=labels, use_cache=False).logits
        # With padding on the left, only the last few positions need the costly output layer.
        inputs = self._pad([ids + answer_ids[:-1] for ids in batch], "left")
        positions = (inputs["attention_mask"].cumsum(dim=1) - 1).clamp(min=0)
        return self._network(**inputs, position_ids=positions, logits_to_keep=len(answer_ids), use_cache=False).logits
