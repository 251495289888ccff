"""The language table. A new language is one more row."""

from collections.abc import Container
from dataclasses import dataclass
from typing import NamedTuple

import regex

from sandarbha.errors import UserError
from sandarbha.text.normalisation import words
from sandarbha.text.scripts import count_letters


@dataclass(frozen=True)
class Language:
    code: str
    name: str
    script: str
    tesseract: str
    flores: str  # also its tag in NLLB and IndicTrans2
    # Its commonest words, where the script alone does not tell the language.
    function_words: str = ""


LANGUAGES = {
    language.code: language
    for language in (
        Language("en", "English", "Latin", "eng", "eng_Latn", "the of and to is that for with was are it you this"),
        Language("kn", "Kannada", "Kannada", "kan", "kan_Knda"),
        Language("ml", "Malayalam", "Malayalam", "mal", "mal_Mlym"),
        Language("ta", "Tamil", "Tamil", "tam", "tam_Taml"),
        Language("te", "Telugu", "Telugu", "tel", "tel_Telu"),
        Language("hi", "Hindi", "Devanagari", "hin", "hin_Deva", "है हैं में की के और से को ने था थी यह पर लिए"),
        Language("sa", "Sanskrit", "Devanagari", "san", "san_Deva"),
        Language("mr", "Marathi", "Devanagari", "mar", "mar_Deva"),
        Language("bn", "Bengali", "Bengali", "ben", "ben_Beng"),
        Language("gu", "Gujarati", "Gujarati", "guj", "guj_Gujr"),
        Language("pa", "Punjabi", "Gurmukhi", "pan", "pan_Guru"),
        Language("de", "German", "Latin", "deu", "deu_Latn", "der die das und ist nicht mit von zu den ein eine"),
    )
}
_BY_SPELLING = {
    spelling: language
    for language in LANGUAGES.values()
    for spelling in (language.code, language.name.lower(), language.tesseract, language.flores.lower())
}
_ENOUGH_LETTERS = 40
_ENOUGH_WORDS = 150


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


def in_table_order(codes: Container[str]) -> list[str]:
    return [code for code in LANGUAGES if code in codes]


def other_language(text: str, expected: Language) -> str | None:
    """Say what `text` is written in, if that is plainly not the expected language."""
    letters = count_letters(text)
    if letters.total() < _ENOUGH_LETTERS:
        return None
    if letters[expected.script] < 0.2 * letters.total():
        return f"the {letters.most_common(1)[0][0]} script"
    tokens = words(text)
    if len(tokens) < _ENOUGH_WORDS:
        return None

    def share(language: Language) -> float:
        common = set(language.function_words.split())
        return sum(token in common for token in tokens) / len(tokens)

    for rival in LANGUAGES.values():
        if rival != expected and rival.script == expected.script and share(rival) > 0.12:
            return rival.name
    if expected.function_words and share(expected) < 0.01:
        return f"another language of the {expected.script} script"
    return None
