"""A document of a collection, and the forms of its passages that are searched."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from sandarbha.files.digest import record_text
from sandarbha.retrieval.collection.verses import Passage
from sandarbha.text.english import is_english
from sandarbha.text.romanisation import Scheme, has_diacritics, in_devanagari

_TYPED_VISARGA = regex.compile(r"(?<=\p{Devanagari}) ?:")
_NOT_TEXT = regex.compile(r"[\u200c\u200d-]|[^\p{L}\p{M}\s।॥]")


@dataclass(frozen=True)
class Text:
    id: str
    title: str
    passages: list[Passage]
    scheme: Scheme | None = None  # if it is Sanskrit in Latin letters
    source: str = ""  # the file or folder that was given for it

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text(
            "Text", id=self.id, title=self.title, passages=self.passages, scheme=self.scheme, source=self.source
        )

    def scheme_of(self, passage: Passage) -> Scheme | None:
        """A document in an Indic script may quote in IAST."""
        return self.scheme or ("iast" if has_diacritics(passage.text) and not is_english(passage.text) else None)

    def plain(self, language: str) -> list[str]:
        """What models and translators read. Sanskrit is in Devanagari, without numbers and punctuation."""
        texts = [own.text for own in self.passages]
        if language != "sa":
            return texts
        runs = ((scheme, "\n".join(own.text for own in run)) for scheme, run in groupby(self.passages, self.scheme_of))
        texts = [line for scheme, run in runs for line in in_devanagari(run, scheme).split("\n")]
        return [
            own if own.isascii() else " ".join(_NOT_TEXT.sub("", _TYPED_VISARGA.sub("ः", own)).split()) for own in texts
        ]


def span_starts(texts: Sequence[str], characters: int) -> list[int]:
    """Models read spans: runs of a document's passages, of about this many characters."""
    starts, length = [0], 0
    for place, text in enumerate(texts):
        if length and text and length + len(text) > characters:
            starts.append(place)
            length = 0
        length += len(text)
    return starts


def joined(texts: Sequence[str], starts: Sequence[int]) -> list[str]:
    ends = [*starts[1:], len(texts)]
    return [" ".join(filter(None, texts[start:end])) for start, end in zip(starts, ends, strict=True)]
