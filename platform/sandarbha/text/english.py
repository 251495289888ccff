"""Turning English text into search terms: words, stop words and stems."""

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
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N}]*")
_LATIN_DIACRITICS = regex.compile(r"(?<=\p{Latin})\p{M}+")


@lru_cache(maxsize=1 << 17)
def stem(word: str) -> str:
    """The Snowball stem of a word, in lower case and without diacritics. A stop word gives an empty string."""
    plain = _LATIN_DIACRITICS.sub("", unicodedata.normalize("NFKD", word.lower()))
    return "" if plain in STOP_WORDS else str(Stemmer.Stemmer("english", 0).stemWord(plain))


def split_words(text: str) -> list[str]:
    """Split text into runs of letters and digits, as written: unlike `normalisation.words`, it folds nothing."""
    return _WORD.findall(text)


def stems(text: str) -> list[str]:
    """The stems of a text's words in order, without the stop words."""
    return list(filter(None, map(stem, split_words(text))))
