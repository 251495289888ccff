"""Converting Sanskrit to and from Latin letters, and guessing which scheme of romanisation a text uses.

IAST writes Sanskrit with diacritics (kṛṣṇa). Harvard-Kyoto (`hk`), ITRANS and SLP1 use only ASCII, and give the same
letters different sounds, so a text must be read in the right one.
"""

import re
import unicodedata
from typing import Literal

import regex

from sandarbha.text.phonetic_keys import VOWELS, phonetic_key
from sandarbha.text.scripts import BLOCKS, count_letters, to_devanagari

Scheme = Literal["iast", "hk", "itrans", "slp1"]
ASCII_SCHEMES: tuple[Scheme, ...] = ("hk", "itrans", "slp1")

_SAMPLE_CHARACTERS = 3000
_CHARACTERS_PER_MARK = 200  # a text is in IAST or Velthuis if that scheme's marks stand closer together than this
_MAX_ERRORS_PER_CHARACTER = 0.012  # names and misprints cause a few errors in the right scheme too
_MAX_ERRORS_OVER_BEST = 1.5  # a scheme with up to this many times the errors of the best is also plausible
_FROM_ISO = {"r̥̄": "ṝ", "l̥̄": "ḹ", "r̥": "ṛ", "l̥": "ḷ", "m̐": "ṃ", "ṁ": "ṃ", "ē": "e", "ō": "o", "ï": "i", "ü": "u"}
_FROM_ISO["ç"] = "ś"  # as Whitney and other older editors have it
_ISO = re.compile("|".join(_FROM_ISO))
# Vedic accents, which follow a vowel. Two slashes are a double danda.
SLP1_ACCENT = re.compile(rf"(?<=[{VOWELS}])(?:[\\^]|/(?!/))")
_IAST_ACCENT = re.compile("(?<=[aeiou\u0304\u0323\u0325])[\u0300\u0301]")
# Vedic editions write the consonant ळ as ḷ. The vowel ḷ never follows a vowel.
_CONSONANT_L = re.compile("(?<=[aāiīuūṛeo])ḷ")
_DIACRITIC = re.compile("[āīūṛṝḷṃḥṅñṭḍṇśṣ]")
# What transliterating from the wrong scheme leaves: Latin letters, a nukta, and short e and o.
_UNREAD = regex.compile(r"[\p{Latin}^\u093c\u090e\u0912\u0946\u094a]")
_VELTHUIS = re.compile(r'\w\.[tsr]|\w"[sn]')  # a scheme that is recognised only to be refused
# Sounds, as a phonetic key, that Sanskrit hardly ever has, and a text read in the wrong scheme has in plenty.
_NOT_SANSKRIT = re.compile(
    rf"[{VOWELS}]{{2}}|[sSz]h|(?<![cM])\BC[a]\b|\bCa\b|[kK]S|S[wWqQRtTNk]|z[ctTrlvd]a|\b[NYRLMHWQXF]"
    rf"|(?<![Nj])[NY][{VOWELS}]|[^{VOWELS}][MH]|[KGCJWQTDPB][kKgGcCjJwWqQtTdDpPbBsSz]|[XL]|[rf]N"
)
_KEY_TO_IAST = str.maketrans(
    dict(zip("AIUfFxXMHNYwqRSzL", "āīūṛṝḷḹṃḥṅñṭḍṇśṣḻ", strict=True))
    | dict(zip("EOKGCJWQTDPB", "ai au kh gh ch jh ṭh ḍh th dh ph bh".split(), strict=True))
)
_OWN_NASALS = {stop: row[0] for row in ("NkKgG", "YcCjJ", "RwWqQ", "ntTdDn", "mpPbBm") for stop in row[1:]}
_ANUSVARA = re.compile(rf"M(?=([{''.join(_OWN_NASALS)}]))")


def normalise_iast(text: str) -> str:
    """Put romanised text in lower case, drop its accents, and replace older spellings and ISO 15919's by IAST's."""
    text = _IAST_ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))
    return _ISO.sub(lambda match: _FROM_ISO[match[0]], unicodedata.normalize("NFC", text))


def has_diacritics(text: str) -> bool:
    """Whether text has any of IAST's letters with a diacritic, such as ā or ṣ."""
    return not text.isascii() and _DIACRITIC.search(normalise_iast(text)) is not None


def is_roman(text: str) -> bool:
    """Whether most of a text's letters are Latin, judging by an even sample of them."""
    letters = count_letters(text[:: len(text) // _SAMPLE_CHARACTERS + 1])
    return letters["Latin"] > letters.total() / 2


def from_roman(text: str, scheme: Scheme) -> str:
    """Transliterate romanised text to Devanagari."""
    from indic_transliteration.sanscript import transliterate

    text = normalise_iast(text) if scheme == "iast" else text.replace(".h", "") if scheme == "itrans" else text
    text = _CONSONANT_L.sub("ḻ", text) if scheme == "iast" else text
    text = SLP1_ACCENT.sub("", text) if scheme == "slp1" else text
    return str(transliterate(text.replace("’", "'").replace("|", "/"), scheme, "devanagari")).replace("/", "।")


def in_devanagari(text: str, scheme: Scheme | None) -> str:
    """Write text in Devanagari, from any Indic script and, if a `scheme` is given, from Latin letters too."""
    for script in count_letters(text).keys() & BLOCKS.keys() - {"Devanagari"}:
        # The joiner that stands for a chillu would show र् as Marathi's eyelash ra.
        text = to_devanagari(text, script).replace("्\u200d", "्")
    return from_roman(text, scheme) if scheme else text


def in_iast(text: str, scheme: Scheme | None) -> str:
    """Write text in IAST, from any Indic script and, if a `scheme` is given, from that scheme too."""
    from indic_transliteration.sanscript import transliterate

    if scheme == "iast":
        return text.replace("ç", "ś").replace("Ç", "Ś")
    devanagari = regex.sub(r"(?<=\p{Devanagari}):", "ः", regex.sub("[\u200c\u200d]", "", in_devanagari(text, scheme)))
    return str(transliterate(devanagari, "devanagari", "iast"))


def key_in_iast(key: str) -> str:
    """Write a phonetic key in IAST. A nasal before a stop is written as that stop's own, as editions mostly do."""
    return _ANUSVARA.sub(lambda found: _OWN_NASALS[found[1]], key).translate(_KEY_TO_IAST)


def plausible_schemes(text: str) -> list[Scheme]:
    """List the schemes in which `text` reads as Sanskrit, best first. Of those that read it alike, only one is given.

    IAST shows itself by its diacritics. Each ASCII scheme is tried, and scored by its errors: the letters that it
    leaves unread, and the sequences of sounds that Sanskrit does not have.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    if len(_DIACRITIC.findall(normalise_iast(sample))) > len(sample) / _CHARACTERS_PER_MARK:
        return ["iast"]
    if len(_VELTHUIS.findall(sample)) > len(sample) / _CHARACTERS_PER_MARK:
        return []
    scores_by_reading: dict[tuple[str, int], tuple[int, Scheme]] = {}
    for scheme in ASCII_SCHEMES:
        devanagari = from_roman(sample, scheme)
        key = phonetic_key(devanagari)
        unread = len(_UNREAD.findall(unicodedata.normalize("NFD", devanagari)))
        scores_by_reading.setdefault((key, unread), (len(_NOT_SANSKRIT.findall(key)) + unread, scheme))
    ranked = sorted(scores_by_reading.values())
    max_errors = min(_MAX_ERRORS_OVER_BEST * ranked[0][0], 1 + _MAX_ERRORS_PER_CHARACTER * len(sample))
    return [scheme for errors, scheme in ranked if errors <= max_errors]
