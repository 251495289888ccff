"""English words as search terms."""

import unicodedata
from functools import lru_cache

import regex
import Stemmer

STOP_WORDS = frozenset(
    """
    a about above according after again against all also although am among an and another any are as at be became
    because become been before being below between both but by can cannot could did do does doing done down during
    each either else even ever for from further had has hath have having he hence her here hers herself him himself
    his how however i if in indeed into is it its itself just many may me might more most much must my myself neither
    no nor not now o of off on once only onto or other others ought our ours out over own s same shall she should so
    some such than that the thee their theirs them themselves then there thereupon these they this those thou though
    through thus thy to too under until unto up upon us very was we were what whatever when where whether which while
    who whom whose why will with within would ye yet you your yours yourself
    """.split()
)
# Sanskrit has words spelt like many of the stop words, but not like these.
_TELLING_WORDS = frozenset("the of and is that for with was are this by from which his he it in who what".split())
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_MARKS = regex.compile(r"(?<=\p{Latin})\p{M}+")


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """In lower case and without diacritics. A stop word has none."""
    plain = _MARKS.sub("", unicodedata.normalize("NFKD", word.lower()))
    return "" if plain in STOP_WORDS else str(Stemmer.Stemmer("english", 0).stemWord(plain))


def split_words(text: str) -> list[str]:
    return _WORD.findall(text)


def stems(text: str) -> list[str]:
    return list(filter(None, map(stem, split_words(text))))


def is_english(text: str) -> bool:
    """Whether text in Latin letters is English, and not romanised Sanskrit."""
    words = split_words(text.lower())
    return sum(word in _TELLING_WORDS for word in words) > 0.08 * len(words)
