"""What a checkpoint is: its family, its scripts, and the directions that it translates."""

import json
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import regex

from sandarbha.errors import DirectionError, UserError
from sandarbha.files.cache import user_cache
from sandarbha.files.digest import digest
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import load_config, load_tokenizer, reporting_load_errors
from sandarbha.models.seq2seq.subwords import Subwords, load_subwords, save_subwords
from sandarbha.text.languages import LANGUAGES, Direction, find_language

Family = Literal["indicbart", "mbart50", "nllb", "marian", "t5"]

_ANY = r"\w+"
# Weights do not say what they were tuned for, so the publishers' names must.
_DIRECTIONS_BY_NAME = {
    "indicbart": [],
    "indicbartss": [],
    "indicbart-xxen": [f"{_ANY}-en"],
    "mbart-large-50": [],
    "mbart-large-50-many-to-one-mmt": [f"{_ANY}-en"],
    "mbart-large-50-one-to-many-mmt": [f"en-{_ANY}"],
}
_MARIAN_GROUPS = {"dra": "(kn|ml|ta|te)", "inc": "(hi|sa|mr|bn|gu|pa)", "gem": "(en|de)", "gmw": "(en|de)"}
_MARIAN_GROUPS |= {"iir": _MARIAN_GROUPS["inc"], "ine": "(en|de|hi|sa|mr|bn|gu|pa)", "mul": _ANY, "": _ANY}
_NATIVE_PIECE = regex.compile(r"▁?[\u0980-\u0d7f]{2,}")
_DEVANAGARI_PIECE = regex.compile(r"▁?[\u0900-\u097f]{2,}")


@dataclass(frozen=True)
class TranslatorConventions:
    family: Family
    positions: int  # the most tokens that either side can hold
    directions: list[str]  # patterns
    unify_scripts: bool
    paragraph_tokens: int | None = None  # if it was trained on paragraphs, the longest


@dataclass(frozen=True)
class Checkpoint:
    model: ModelRef
    conventions: TranslatorConventions
    subwords: Subwords

    def translates(self, direction: Direction) -> bool:
        return any(regex.fullmatch(pattern, str(direction)) for pattern in self.conventions.directions)

    def require_trained(self, direction: Direction) -> None:
        if not self.conventions.directions:
            raise UserError(
                f"Model {self.model.name!r} is a base model, which does not translate until it is fine-tuned. "
                "Train it with `sandarbha train`, or name a translator."
            )
        if not self.translates(direction):
            known = ", ".join(self.conventions.directions).replace(_ANY, "any")
            raise DirectionError(
                f"Model {self.model.name!r} translates {known}, not {direction}. Name another model, "
                "or train this one for it."
            )


def _family(model: ModelRef, config: Any, tokenizer: Any, vocabulary: dict[str, int]) -> Family:
    if config.model_type in ("t5", "mt5") and hasattr(tokenizer, "backend_tokenizer"):
        return "t5"
    if config.model_type == "marian" and not tokenizer.separate_vocabs:
        return "marian"
    if config.model_type == "m2m_100" and "eng_Latn" in vocabulary:
        return "nllb"
    if config.model_type == "mbart" and "<2en>" in vocabulary:
        return "indicbart"
    if config.model_type == "mbart" and type(tokenizer).__name__.startswith("MBart50"):
        return "mbart50"
    raise UserError(
        f"Model {model.name!r} is a {config.model_type} with a {type(tokenizer).__name__}, which is not a known "
        "translator. Use IndicBART, mBART-50, NLLB, Marian or T5."
    )


def _marian_side(code: str) -> str:
    """It names a language, or a family of them."""
    if language := find_language(code):
        return language.code
    return _MARIAN_GROUPS.get(code, regex.escape(code))


def _published_directions(model: ModelRef, family: Family, config: Any, tokenizer: Any) -> list[str]:
    if family == "t5":
        names = getattr(config, "task_specific_params", None) or ()
        tasks = (regex.fullmatch(r"translation_(\w+)_to_(\w+)", name) for name in names)
        return [f"{task[1]}-{task[2]}" for task in tasks if task and task[2] in LANGUAGES]
    if family == "marian":
        source, target = (_marian_side(code or "") for code in (tokenizer.source_lang, tokenizer.target_lang))
        tags = [find_language(token[2:-2]) for token in tokenizer.get_vocab() if token.startswith(">>")]
        tagged = "|".join(sorted({language.code for language in tags if language}))
        return [f"{source}-({tagged})" if tagged else f"{source}-{'other' if tags[1:] else target}"]
    return _DIRECTIONS_BY_NAME.get(Path(model.name).name.lower(), [f"{_ANY}-{_ANY}"])


def _inspect(model: ModelRef, folder: Path) -> None:
    config, tokenizer = load_config(model), load_tokenizer(model)
    vocabulary = tokenizer.get_vocab()
    family = _family(model, config, tokenizer, vocabulary)
    # A model that only ever saw Devanagari has next to no pieces in the other scripts.
    native, unified = (sum(map(bool, map(kind.fullmatch, vocabulary))) for kind in (_NATIVE_PIECE, _DEVANAGARI_PIECE))
    conventions = TranslatorConventions(
        family,
        positions=getattr(config, "max_position_embeddings", 1024),
        directions=_published_directions(model, family, config, tokenizer),
        unify_scripts=family == "indicbart" and native < 0.1 * unified,
    )
    save_subwords(tokenizer, folder)
    (folder / "conventions.json").write_text(json.dumps(asdict(conventions)))


def cached_part(model: ModelRef, part: str, create: Callable[[Path], object]) -> Path:
    """A folder derived from a checkpoint, such as its converted weights, which is made once on each machine."""
    key = f"{Path(model.name).name}-{digest(model.name, model.revision, 1)}/{part}"
    return user_cache("translators").get_or_create_folder(key, create)


@lru_cache(maxsize=8)
def open_checkpoint(model: ModelRef) -> Checkpoint:
    manifest = model.manifest()
    if not (model.hub_revision or Path(model.name, "config.json").is_file()):
        raise UserError(f"{model.name}: holds no finished model. Name a folder that has a config.json.")
    folder = cached_part(model, "subwords", lambda new: _inspect(model, new))
    conventions = TranslatorConventions(**json.loads((folder / "conventions.json").read_text()))
    if manifest:
        conventions = replace(conventions, **manifest["translator"])
    return Checkpoint(model, conventions, load_subwords(folder))


def load_network(model: ModelRef, config: Any = None) -> Any:
    import torch
    from transformers import AutoModelForSeq2SeqLM

    with reporting_load_errors(model):
        return AutoModelForSeq2SeqLM.from_pretrained(
            model.name, revision=model.hub_revision, config=config, dtype=torch.float32, trust_remote_code=False
        )


def layer_names(model: ModelRef) -> list[str]:
    """Of its linear layers and embeddings, without loading any weights."""
    import torch
    from transformers import AutoModelForSeq2SeqLM

    with torch.device("meta"):
        network = AutoModelForSeq2SeqLM.from_config(load_config(model))
    return [name for name, own in network.named_modules() if isinstance(own, torch.nn.Linear | torch.nn.Embedding)]
