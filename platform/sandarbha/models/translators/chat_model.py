"""Translating with a decoder-only language model on transformers, which runs every architecture that it can train."""

import os
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, takewhile

import numpy as np

from sandarbha.errors import UserError
from sandarbha.models.batching import encoder_inputs, halving_when_full, length_batches
from sandarbha.models.hub import ModelRef
from sandarbha.models.seq2seq.checkpoint import load_network
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.models.torch_types import PreTrainedModel, Tensor
from sandarbha.models.translators.engine import EngineInput, EngineOutput, best_output
from sandarbha.models.translators.local import CheckpointEngine
from sandarbha.runtime.devices import announce, choose_device

_MIN_LOOP_REPEATS, _MIN_LOOP_TOKENS = 4, 16
_MAX_LOOP_PERIOD, _LOOP_CHECK_TOKENS = 32, 4  # the longest run that is sought, and how often, in tokens
_BATCH_TOKENS = {"cpu": 3072, "cuda": 32_768}  # of prompts, counted once for each beam


def _ends_in_loop(ids: list[int]) -> bool:
    """Whether token ids end in one short run of tokens, repeated several times."""
    lengths = {period: max(_MIN_LOOP_TOKENS, _MIN_LOOP_REPEATS * period) for period in range(1, _MAX_LOOP_PERIOD + 1)}
    return any(
        len(ids) >= length and ids[period - length :] == ids[-length:-period] for period, length in lengths.items()
    )


def _has_repeats(prompt: list[int]) -> bool:
    """Whether a phrase recurs in a prompt so often that its translation may rightly look like a loop."""
    return max(Counter(zip(prompt, prompt[1:], prompt[2:], strict=False)).values(), default=0) >= _MIN_LOOP_REPEATS


def continue_prompts(
    network: PreTrainedModel,
    codec: Codec,
    prompts: Sequence[list[int]],
    beam: int,
    limit: int,
    count: int = 1,
    banned: list[int] | None = None,
) -> list[list[list[int]]]:
    """Return the `count` best replies to each prompt, as up to `limit` token ids, none of which is `banned`.

    A reply lacks the end token if it reached the limit, or if it was stopped because it looped.
    """
    from transformers import GenerationConfig, StoppingCriteriaList

    # Reversed twice, so that the padding is on the left.
    reversed_inputs = encoder_inputs([ids[::-1] for ids in prompts], codec.pad, network.device)
    inputs = {name: table.flip(1) for name, table in reversed_inputs.items()}
    width, may_repeat = inputs["input_ids"].shape[1], list(map(_has_repeats, prompts))

    def is_looping(rows: Tensor, *_: object, **__: object) -> Tensor:
        if rows.shape[1] % _LOOP_CHECK_TOKENS != width % _LOOP_CHECK_TOKENS:  # each check waits for the device
            return rows.new_zeros(len(rows)).bool()
        rows_each, replies = len(rows) // len(prompts), rows[:, width:].tolist()
        loops = [not may_repeat[n // rows_each] and _ends_in_loop(ids) for n, ids in enumerate(replies)]
        return rows.new_tensor(loops).bool()

    def without_padding(ids: list[int]) -> list[int]:
        written = list(takewhile(lambda token: token not in (codec.end, codec.pad), ids))
        return written if _ends_in_loop(written) and len(written) % _LOOP_CHECK_TOKENS == 0 else ids

    # A publisher's own settings are for chatting: they sample, and penalise the repeats that a translation needs.
    network.generation_config = GenerationConfig(eos_token_id=codec.end, pad_token_id=codec.pad, suppress_tokens=banned)
    stops = {"max_new_tokens": limit, "stopping_criteria": StoppingCriteriaList([is_looping])}
    outputs = network.generate(**inputs, **stops, num_beams=max(beam, count), num_return_sequences=count)
    replies = list(map(without_padding, outputs[:, width:].tolist()))
    return [replies[start : start + count] for start in range(0, len(replies), count)]


@lru_cache(maxsize=1)
def _load(weights: ModelRef, device: str, precision: str) -> PreTrainedModel:
    return load_network(weights, precision=precision).to(device).eval()


class ChatModelEngine(CheckpointEngine):
    """A `TranslationEngine` for a checkpoint that is asked for each translation through its chat template."""

    @cached_property
    def _network(self) -> PreTrainedModel:
        import torch

        device, precision = choose_device("torch", self._decoding.device), self._decoding.precision
        if precision == "int8":
            raise UserError("A decoder-only model cannot run in int8 here. Leave out --precision, or use an endpoint.")
        if precision == "auto":  # many overflow float16
            is_quick = device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
            precision = "bfloat16" if is_quick else "float32"
        torch.set_num_threads(self._decoding.threads or os.cpu_count() or 1)
        announce(self._weights.name, device, precision)
        return _load(self._weights, device, precision)

    @cached_property
    def _banned_ids(self) -> list[int] | None:
        if self._decoding.vocabulary is None:
            return None
        return self._tokens_outside_vocabulary(self._network.config.get_text_config().vocab_size)

    def translate(self, pieces: Sequence[EngineInput], alternatives: int = 0) -> list[EngineOutput]:
        """Translate each piece, keeping their order."""
        codec, beam, count = self._codec, self._decoding.beam, 1 + alternatives
        prompts = [codec.source_ids(piece.text) for piece in pieces]

        def translate_batch(batch: Sequence[list[int]]) -> list[EngineOutput]:
            limit = codec.output_limit(len(batch[-1]))
            replies = continue_prompts(self._network, codec, batch, beam, limit, count, self._banned_ids)
            return [
                best_output([EngineOutput(codec.text(ids), codec.end in ids) for ids in ranked]) for ranked in replies
            ]

        budget, outputs = _BATCH_TOKENS[self._network.device.type] // max(beam, count), dict[int, EngineOutput]()
        for indices in length_batches(np.arange(len(prompts)), np.array(list(map(len, prompts))), budget):
            parts = halving_when_full(translate_batch, [prompts[index] for index in indices])
            outputs.update(zip(indices.tolist(), chain(*parts), strict=True))
        unread = (self._unread(piece.text, prompt) for piece, prompt in zip(pieces, prompts, strict=True))
        return [outputs[index]._replace(unread=characters) for index, characters in enumerate(unread)]
