"""Sanskrit in Latin letters: reading its schemes, and telling them apart."""

import re
import unicodedata
from typing import Literal

import regex

from sandarbha.text.phonetic_keys import VOWELS, phonetic_key
from sandarbha.text.scripts import BLOCKS, count_letters, to_devanagari

Scheme = Literal["iast", "hk", "itrans", "slp1"]
ASCII_SCHEMES: tuple[Scheme, ...] = ("hk", "itrans", "slp1")

_SAMPLE_CHARACTERS = 3000
_MOST_FAULTS = 0.012  # for each letter
_FROM_ISO = {"r̥̄": "ṝ", "l̥̄": "ḹ", "r̥": "ṛ", "l̥": "ḷ", "m̐": "ṃ", "ṁ": "ṃ", "ē": "e", "ō": "o", "ï": "i", "ü": "u"}
_ISO = re.compile("|".join(_FROM_ISO))
_DIACRITIC = re.compile("[āīūṛṝḷṃḥṅñṭḍṇśṣ]")
_UNREAD = regex.compile(r"[\p{Latin}^\u093c\u090e\u0912\u0946\u094a]")  # also a nukta, and short e and o
_VELTHUIS = re.compile(r'\w\.[tsr]|\w"[sn]')
# What Sanskrit hardly ever has, and a text read in the wrong scheme has in plenty.
_UNSANSKRIT = re.compile(
    rf"[{VOWELS}]{{2}}|[sSz]h|(?<![cM])\BC[a]\b|\bCa\b|[kK]S|S[wWqQRtTNk]|z[ctTrlvd]a|\b[NYRLMHWQXF]"
    rf"|(?<![Nj])[NY][{VOWELS}]|[^{VOWELS}][MH]|[KGCJWQTDPB][kKgGcCjJwWqQtTdDpPbBsSz]|[XL]|[rf]N"
)


def normalise_iast(text: str) -> str:
    """In lower case, with ISO 15919's spellings made IAST's."""
    return _ISO.sub(lambda found: _FROM_ISO[found[0]], unicodedata.normalize("NFC", text).lower())


def has_diacritics(text: str) -> bool:
    return not text.isascii() and _DIACRITIC.search(normalise_iast(text)) is not None


def is_roman(text: str) -> bool:
    sample = text[:: len(text) // _SAMPLE_CHARACTERS + 1]
    letters = count_letters(sample)
    return letters["Latin"] > letters.total() / 2


def from_roman(text: str, scheme: Scheme) -> str:
    """In Devanagari."""
    from indic_transliteration.sanscript import transliterate

    text = normalise_iast(text) if scheme == "iast" else text.replace(".h", "") if scheme == "itrans" else text
    return str(transliterate(text.replace("’", "'").replace("|", "/"), scheme, "devanagari")).replace("/", "।")


def in_devanagari(text: str, scheme: Scheme | None) -> str:
    for script in count_letters(text).keys() & BLOCKS.keys() - {"Devanagari"}:
        text = to_devanagari(text, script)
    return from_roman(text, scheme) if scheme else text


def in_iast(text: str, scheme: Scheme | None) -> str:
    from indic_transliteration.sanscript import transliterate

    if scheme == "iast":
        return text
    devanagari = regex.sub(r"(?<=\p{Devanagari}):", "ः", regex.sub("[\u200c\u200d]", "", in_devanagari(text, scheme)))
    return str(transliterate(devanagari, "devanagari", "iast"))


def plausible_schemes(text: str) -> list[Scheme]:
    """The schemes in which `text` reads as Sanskrit, best first. Of those that read it alike, only one is given."""
    sample = text[:_SAMPLE_CHARACTERS]
    if len(_DIACRITIC.findall(normalise_iast(sample))) > len(sample) / 200:
        return ["iast"]
    if len(_VELTHUIS.findall(sample)) > len(sample) / 200:
        return []
    readings: dict[str, tuple[int, Scheme]] = {}
    for scheme in ASCII_SCHEMES:
        read = from_roman(sample, scheme)
        key = phonetic_key(read)
        unread = len(_UNREAD.findall(unicodedata.normalize("NFD", read)))
        readings.setdefault(f"{key}{unread}", (len(_UNSANSKRIT.findall(key)) + unread, scheme))
    ranked = sorted(readings.values())
    most = min(1.5 * ranked[0][0], 1 + _MOST_FAULTS * len(sample))
    return [scheme for faults, scheme in ranked if faults <= most]
