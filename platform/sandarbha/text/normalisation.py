"""Cleaning text in order to store it, and folding text in order to match it.

A joiner is U+200C or U+200D, which is invisible but changes how Indic letters combine. A nukta is the dot under a
consonant that gives it a borrowed sound. A chillu is a Malayalam consonant with no vowel, at the end of a syllable.
"""

import unicodedata
from collections.abc import Iterable
from itertools import pairwise

import regex

_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}\u200c\u200d]*")
_CHILLUS = dict(zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True))
_OLD_CHILLU = regex.compile("([ണനരലളക])്\u200d")
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_INVISIBLE = regex.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff\ufffe\uffff]|(?!\s)\p{Cc}")
_DOT_LEADER = regex.compile(r"(?:[.·_…] ?){5,}|-{4,}")  # the row of dots in a table of contents, or a rule
_REPEATED_MARK = regex.compile(r"([,;!?])\1+")
_SPACED_MARK = regex.compile(r"(?<=\S) ([,;!?]|\.(?!\S))")
_SPACED_LINK = regex.compile(r"(?i:\b(https?) ?: ?/ ?/ ?)|\b(www) ?\. ?(?=[a-z\d])")
_OPEN_LINK = regex.compile(r"(?:https?://|www\.)\S*[/_=?&-]$")  # an address that goes on in the next line
_HYPHENATED = regex.compile(r"([\p{L}\p{M}]+)[-\u2010]$")
_COMPOUND = regex.compile(r"[\p{L}\p{M}]++(?=[-\u2010]([\p{L}\p{M}]+))")  # its group is the second part
_MAX_WORD_CHARACTERS = 80  # only so much of a line's end is searched for a broken word
_MIN_WHOLE_SHARE = 0.1  # a document hyphenates if more of its broken words than this also occur whole in it


def with_atomic_chillus(text: str) -> str:
    """Rewrite each chillu that is spelt as consonant, virama and joiner as the one character of Unicode 5.1."""
    return _OLD_CHILLU.sub(lambda match: _CHILLUS[match[1]], text)


def fold(text: str) -> str:
    """Reduce text to one spelling for matching, whatever its case, joiners and encoding of chillus and nuktas."""
    text = with_atomic_chillus(unicodedata.normalize("NFKC", text))
    return text.replace("\u200c", "").replace("\u200d", "").casefold()


def word_spans(text: str) -> list[tuple[int, int]]:
    """The start and end offset of each word. Vowel signs and joiners belong to their word."""
    return [match.span() for match in _WORD.finditer(text)]


def words(text: str) -> list[str]:
    """Split text into words, each folded as by `fold`."""
    return [fold(word) for word in _WORD.findall(text)]


def match_key(text: str) -> str:
    """A key that is equal for texts that differ only in spacing, punctuation or what `fold` removes."""
    return "".join(words(text))


def clean(text: str) -> str:
    """Remove extra punctuation and white space, and mend hyperlinks (thesis 3.4.3). Joiners stay."""
    text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text).translate(_LIGATURES))
    text = " ".join(_DOT_LEADER.sub(" ", " ".join(text.split())).split())
    text = _REPEATED_MARK.sub(r"\1", _SPACED_MARK.sub(r"\1", text))
    return _SPACED_LINK.sub(lambda link: f"{link[1]}://" if link[1] else f"{link[2]}.", text)


class LineJoiner:
    """Joins a document's printed lines into running text.

    A hyphen at a line's end may be the typesetter's (govern-ment) or a compound's (well-known). How the word is spelt
    elsewhere in the document decides, so the joiner is made from all of the document's lines.
    """

    def __init__(self, lines: Iterable[str]) -> None:
        self._words: set[str] = set()
        self._compounds: set[tuple[str, str]] = set()
        breaks = []
        for previous, line in pairwise(["", *lines]):
            line_words = words(line)
            if halves := self._broken_word(previous, line):
                breaks.append(halves)
                line_words = line_words[1:]
            self._words.update(line_words[:-1] if _HYPHENATED.search(line) else line_words)
            self._compounds.update((match[0], match[1]) for match in _COMPOUND.finditer(fold(line)))
        seen_whole = sum(head + tail in self._words for head, tail in breaks)
        self._hyphenates = seen_whole > _MIN_WHOLE_SHARE * len(breaks)

    @staticmethod
    def _broken_word(before: str, after: str) -> tuple[str, str] | None:
        """The folded halves of a word that a hyphen may have broken between two lines, if there is one."""
        head, tail = _HYPHENATED.search(before[-_MAX_WORD_CHARACTERS:]), _WORD.match(after)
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
        """Join one paragraph's lines and clean the result. No space goes after a hyphen or inside a link."""
        pieces: list[str] = []
        for line in lines:
            if pieces:
                last = pieces[-1]
                halves = self._broken_word(last, line)
                if halves and self._is_one_word(*halves) and not _OPEN_LINK.search(last):
                    pieces[-1] = last[:-1]
                elif not (regex.search(r"\S[-\u2010\u00ad]$", last) or _OPEN_LINK.search(last)):
                    pieces.append(" ")
            pieces.append(line)
        return clean("".join(pieces))
