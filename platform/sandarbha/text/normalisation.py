"""Cleaning text to store it, and folding text to match it."""

import unicodedata
from collections.abc import Iterable

import regex

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*")
_CHILLUS = dict(zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True))
_OLD_CHILLU = regex.compile("([ണനരലളക])്\u200d")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = regex.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]|(?!\s)\p{Cc}")
_LEADER = regex.compile(r"(?:[.·_…] ?){5,}|-{4,}")
_REPEATED_MARK = regex.compile(r"([,;!?])\1+")
_SPACED_MARK = regex.compile(r"(?<=\S) ([,;!?]|\.(?!\S))")
_SPACED_LINK = regex.compile(r"(?i:\b(https?) ?: ?/ ?/ ?)|\b(www) ?\. ?(?=[a-z\d])")
_OPEN_LINK = regex.compile(r"(?:https?://|www\.)\S*[/_=?&-]$")
_HYPHENATED = regex.compile(r"([\p{L}\p{M}]+)[-\u2010]$")
_COMPOUND = regex.compile(r"[\p{L}\p{M}]++(?=[-\u2010]([\p{L}\p{M}]+))")


def with_atomic_chillus(text: str) -> str:
    """Malayalam's final consonants as Unicode has spelt them since version 5.1."""
    return _OLD_CHILLU.sub(lambda found: _CHILLUS[found[1]], text)


def fold(text: str) -> str:
    """One spelling for matching: letter case, joiners, chillus and nuktas make no difference."""
    text = with_atomic_chillus(unicodedata.normalize("NFKC", text))
    return text.replace("\u200c", "").replace("\u200d", "").casefold()


def word_spans(text: str) -> list[tuple[int, int]]:
    """Where the words of `text` are. Vowel signs and joiners belong to their word."""
    return [found.span() for found in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """The folded words of `text`."""
    return [fold(text[start:end]) for start, end in word_spans(text)]


def match_key(text: str) -> str:
    """Equal for texts that differ only in spacing, punctuation or what `fold` removes."""
    return "".join(words(text))


def clean(text: str) -> str:
    """Remove extra punctuation and white space, and mend hyperlinks (thesis 3.4.3). Joiners stay."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).translate(_LIGATURES))
    text = " ".join(_LEADER.sub(" ", " ".join(text.split())).split())
    text = _REPEATED_MARK.sub(r"\1", _SPACED_MARK.sub(r"\1", text))
    return _SPACED_LINK.sub(lambda found: f"{found[1]}://" if found[1] else f"{found[2]}.", text)


class LineJoiner:
    """Joins printed lines. A document's own words tell a typesetter's hyphen from a compound's."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._compounds: set[tuple[str, str]] = set()
        breaks = []
        previous = ""
        for line in lines:
            found = words(line)
            if parts := self._broken_word(previous, line):
                breaks.append(parts)
                found = found[1:]
            self._words.update(found[:-1] if _HYPHENATED.search(line) else found)
            self._compounds.update((part[0], part[1]) for part in _COMPOUND.finditer(fold(line)))
            previous = line
        whole = sum(head + tail in self._words for head, tail in breaks)
        self._hyphenates = whole > 0.1 * len(breaks)

    @staticmethod
    def _broken_word(before: str, after: str) -> tuple[str, str] | None:
        head, tail = _HYPHENATED.search(before[-80:]), _WORD.match(after)
        if head and tail and tail[0][0].isalpha() and not tail[0][0].isupper():
            return fold(head[1]), fold(tail[0])
        return None

    def _is_one_word(self, head: str, tail: str) -> bool:
        if (head, tail) in self._compounds:
            return False
        if head + tail in self._words:
            return True
        return self._hyphenates and not (head in self._words and tail in self._words)

    def join(self, lines: Iterable[str]) -> str:
        pieces: list[str] = []
        for line in lines:
            if pieces:
                last = pieces[-1]
                parts = self._broken_word(last, line)
                if parts and self._is_one_word(*parts) and not _OPEN_LINK.search(last):
                    pieces[-1] = last[:-1]
                elif not (regex.search(r"\S[-\u2010\u00ad]$", last) or _OPEN_LINK.search(last)):
                    pieces.append(" ")
            pieces.append(line)
        return clean("".join(pieces))
