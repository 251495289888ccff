"""The options that decide the contents of a corpus."""

from dataclasses import asdict, dataclass
from typing import Literal

from sandarbha import DEFAULT_ENCODER
from sandarbha.errors import UserError
from sandarbha.files.digest import record_text


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `corpus build`. They are stored in the manifest, and are part of each aligned issue's key."""

    engine: Literal["tesseract", "vision"] = "tesseract"  # for OCR
    force_ocr: bool = False  # ignore the text layers of PDFs
    model: str = DEFAULT_ENCODER  # the sentence encoder
    min_score: float = 0.5  # the lowest cosine at which a text or a sentence pair is kept
    strict_sentences: bool = False  # the thesis's rule (3.6): one to one, above cosine 0.8
    max_tokens: int | None = None  # reject a row that has a longer text
    tokenizer: str | None = None  # counts tokens; the model's own if not named

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise UserError(f"The lowest score must be from 0 to 1, not {self.min_score}.")
        if self.max_tokens is not None and self.max_tokens < 1:
            raise UserError(f"The token limit must be 1 or more, not {self.max_tokens}.")

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("Settings", **asdict(self))
