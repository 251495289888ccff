"""A document of a collection: its id, the forms of its text that are searched, and its spans."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

import regex

from sandarbha.files.digest import digest, record_text
from sandarbha.retrieval.collection.verses import Passage, clean_lines
from sandarbha.text.language_detection import is_english
from sandarbha.text.romanisation import Scheme, has_diacritics, in_devanagari

ID_COLUMNS = ("corpus id", "doc id", "docid", "document id", "docno")  # that hold a document's id in a table
SAMPLE_SIZE = 100  # how many passages or documents are enough to tell a script, a scheme or a language
_ID_DIGITS = 12  # of a hash. Users' runs and judgements hold such ids
_MAX_NAMES_SHOWN = 5

_TYPED_VISARGA = regex.compile(r"(?<=\p{Devanagari}) ?:")  # a colon, typed for the sign ः that it looks like
_NOT_TEXT = regex.compile(r"[\u200c\u200d-]|[^\p{L}\p{M}\s।॥]")


@dataclass(frozen=True)
class Document:
    """What a search ranks: a chapter, an article or a row of a table."""

    id: str
    title: str
    passages: list[Passage]
    scheme: Scheme | None = None  # set if it is Sanskrit in Latin letters
    source: str = ""  # the file or folder that the user named for it

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        fields = {"id": self.id, "title": self.title, "passages": self.passages}
        return record_text("Text", **fields, scheme=self.scheme, source=self.source)

    def texts(self) -> list[str]:
        """Each passage as it is written."""
        return [passage.text for passage in self.passages]

    def translations(self) -> list[str]:
        """Each passage's English, which is empty where it has none."""
        return [passage.translation for passage in self.passages]

    def scheme_of(self, passage: Passage) -> Scheme | None:
        """The scheme of a passage's Latin letters. A document in an Indic script may quote in IAST."""
        return self.scheme or ("iast" if has_diacritics(passage.text) and not is_english(passage.text) else None)

    def plain_texts(self, language: str) -> list[str]:
        """Each passage as models and translators read it: Sanskrit in Devanagari, without numbers or punctuation."""
        if language != "sa":
            return self.texts()
        texts = []
        for scheme, passages in groupby(self.passages, self.scheme_of):  # one call for many passages is quicker
            texts += in_devanagari("\n".join(passage.text for passage in passages), scheme).split("\n")
        return [text if text.isascii() else _without_punctuation(text) for text in texts]


def _without_punctuation(text: str) -> str:
    return " ".join(_NOT_TEXT.sub("", _TYPED_VISARGA.sub("ः", text)).split())


def content_id(kind: str, text: str) -> str:
    """Make an id from the text of a document (`doc`) or a `query`, for tables that have no ids, as Anveshana's."""
    return f"{kind}-{digest(' '.join(clean_lines(text)))[:_ID_DIGITS]}"


def brief_list(names: Sequence[str]) -> str:
    """List the first few ids or file names for a message, and count the rest."""
    hidden = len(names) - _MAX_NAMES_SHOWN
    return ", ".join(names[:_MAX_NAMES_SHOWN]) + (f" and {hidden:,} more" if hidden > 0 else "")


def span_starts(texts: Sequence[str], span_characters: int) -> list[int]:
    """Group one document's passages into spans of about `span_characters`. Returns each span's first passage."""
    starts, length = [0], 0
    for index, text in enumerate(texts):
        if length and text and length + len(text) > span_characters:
            starts.append(index)
            length = 0
        length += len(text)
    return starts


def join_spans(texts: Sequence[str], starts: Sequence[int]) -> list[str]:
    """The text of each span, given the passages and the index of each span's first."""
    return [" ".join(filter(None, texts[start:end])) for start, end in pairwise([*starts, len(texts)])]
