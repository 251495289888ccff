"""Loading a transformers tokenizer, and counting tokens with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from sandarbha.errors import UserError
from sandarbha.models.hub import ModelRef


@contextmanager
def reporting_load_errors(model: ModelRef) -> Iterator[None]:
    """Around `from_pretrained`: no progress bars, and one line when it fails."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    try:
        yield
    except Exception as error:  # transformers, tokenizers and safetensors share no base class
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise UserError(f"Model {model.name!r} does not load in transformers ({cause}).") from error


def load_config(model: ModelRef) -> Any:
    from transformers import AutoConfig

    with reporting_load_errors(model):
        return AutoConfig.from_pretrained(model.name, revision=model.hub_revision, trust_remote_code=False)


def dropout_settings(config: Any, rate: float | None) -> dict[str, Any]:
    """`rate` under each name that an encoder's config has for a dropout."""
    names = (name for name in config.to_dict() if name.endswith(("dropout", "dropout_prob", "pdrop")))
    return {} if rate is None else dict.fromkeys(names, rate)


def load_tokenizer(model: ModelRef) -> Any:
    from transformers import AlbertTokenizer, AutoTokenizer

    with reporting_load_errors(model):
        tokenizer = AutoTokenizer.from_pretrained(model.name, revision=model.hub_revision, trust_remote_code=False)
        if isinstance(tokenizer, AlbertTokenizer) and "<2en>" in tokenizer.get_vocab():
            # IndicBART's, which strips vowel signs unless it is told not to.
            options = {"do_lower_case": False, "keep_accents": True}
            return AlbertTokenizer.from_pretrained(model.name, revision=model.hub_revision, **options)
        return tokenizer


@lru_cache(maxsize=2)
def token_counter(model: ModelRef) -> Callable[[str], int]:
    tokenizer = load_tokenizer(model)
    return lambda text: len(tokenizer(text, add_special_tokens=False, verbose=False)["input_ids"])
