"""The language table. A new language is one more row."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import regex

from sandarbha.errors import UserError


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    script: str
    tesseract: str
    flores: str  # also its tag in NLLB and IndicTrans2
    # These tell apart languages that share a script.
    common_words: str = ""
    common_endings: tuple[str, ...] = ()


_ENGLISH_WORDS = (
    "the of and to is that for with was are it you this a i he she we they my your have has be not on at from what how "
    "hello please yes"
)
_GERMAN_WORDS = (
    "der die das und ist nicht mit von zu den ein eine ich du er sie es wir dir mir wie habe haben sind auf für im dem "
    "auch heute guten bitte danke"
)
_HINDI_WORDS = "है हैं में की के और से को ने था थी यह पर लिए मैं हम आप वह नहीं हूँ हूं क्या एक रहा"
_SANSKRIT_WORDS = "च एव इति तु अपि अस्ति सः तत् तस्य यथा तथा भवति उवाच अहम् त्वम् अत्र तत्र"
_MARATHI_WORDS = "आहे आहेत आणि नाही हे या होते मध्ये केले त्यांनी साठी पण आम्ही मी मला तुम्ही काय"

LANGUAGES = {
    language.code: language
    for language in (
        Language("en", "English", "Latin", "eng", "eng_Latn", _ENGLISH_WORDS),
        Language("kn", "Kannada", "Kannada", "kan", "kan_Knda"),
        Language("ml", "Malayalam", "Malayalam", "mal", "mal_Mlym"),
        Language("ta", "Tamil", "Tamil", "tam", "tam_Taml"),
        Language("te", "Telugu", "Telugu", "tel", "tel_Telu"),
        Language("hi", "Hindi", "Devanagari", "hin", "hin_Deva", _HINDI_WORDS),
        Language("sa", "Sanskrit", "Devanagari", "san", "san_Deva", _SANSKRIT_WORDS, ("ः", "म्", "स्य", "न्ति", "ेषु")),
        Language("mr", "Marathi", "Devanagari", "mar", "mar_Deva", _MARATHI_WORDS, ("च्या", "ाचे", "ांना", "तात", "ळ")),
        Language("bn", "Bengali", "Bengali", "ben", "ben_Beng"),
        Language("gu", "Gujarati", "Gujarati", "guj", "guj_Gujr"),
        Language("pa", "Punjabi", "Gurmukhi", "pan", "pan_Guru"),
        Language("de", "German", "Latin", "deu", "deu_Latn", _GERMAN_WORDS),
    )
}
_BY_SPELLING = {
    spelling: language
    for language in LANGUAGES.values()
    for spelling in (language.code, language.name.lower(), language.tesseract, language.flores.lower())
}


def find_language(spelling: str) -> Language | None:
    """The language spelt `kn`, `kan`, `kan_Knda` or `Kannada`, in any letter case."""
    return _BY_SPELLING.get(spelling.strip().lower())


def get_language(spelling: str) -> Language:
    if language := find_language(spelling):
        return language
    raise UserError(f"Unknown language {spelling!r}. Use one of: {', '.join(LANGUAGES)}.")


class Direction(NamedTuple):
    source: Language
    target: Language

    def __str__(self) -> str:
        return f"{self.source.code}-{self.target.code}"


def get_direction(spelling: str) -> Direction:
    """The direction spelt `kn-en`."""
    ends = regex.split(r"->|[->→]", spelling)
    if len(ends) != 2:
        raise UserError(f"{spelling!r} is not a direction. Write source and target as in kn-en.")
    direction = Direction(*map(get_language, ends))
    if direction.source == direction.target:
        raise UserError(f"{spelling!r} has one language at both ends. Name two.")
    return direction


def sort_language_codes(codes: Container[str]) -> list[str]:
    return [code for code in LANGUAGES if code in codes]
