"""Guessing a text's language by its script and, where languages share a script, by their commonest words."""

from collections.abc import Sequence

from sandarbha.text.languages import LANGUAGES, Language
from sandarbha.text.normalisation import words
from sandarbha.text.scripts import count_letters

_SAMPLE_CHARACTERS = 5000
_COMMON_WORDS = {code: set(words(language.common_words)) for code, language in LANGUAGES.items()}
_MIN_SCRIPT_SHARE = 0.2  # of the letters. Indic text quotes much English, so this little decides against Latin
# Evidence that each language starts with, in common words. It decides only for texts of a few words.
_PRIORS, _DEFAULT_PRIOR = {"en": 0.5, "hi": 0.5}, 0.1
_UNLISTED_PRIOR = 1  # for all the languages of a shared script that are not in the table

_MIN_LETTERS, _MIN_WORDS = 40, 150  # a shorter text is never called a mismatch, by its script and by its words
_PRESENT_SHARE, _ABSENT_SHARE = 0.12, 0.01  # of a text's words that are a language's common words
_DOMINANCE = 4  # how many times as many common words a rival needs, so that a bilingual text passes as either


def _count_common_words(tokens: Sequence[str], script: str) -> dict[str, int]:
    """For each language of a script, count the tokens that are its common words or have its typical endings."""
    return {
        code: sum(token in _COMMON_WORDS[code] or token.endswith(language.common_endings) for token in tokens)
        for code, language in LANGUAGES.items()
        if language.script == script
    }


def detect_languages(text: str) -> list[tuple[str, float]]:
    """Rank language codes by how likely each is, from 0 to 1. A text with no letters of a known script has none."""
    letters, tokens = count_letters(sample := text[:_SAMPLE_CHARACTERS]), words(sample)
    if letters.total() - letters["Latin"] > _MIN_SCRIPT_SHARE * letters.total():
        del letters["Latin"]
    shares: dict[str, float] = {}
    for script, letter_count in letters.items():
        counts = _count_common_words(tokens, script)
        evidence = {code: _PRIORS.get(code, _DEFAULT_PRIOR) + count for code, count in counts.items()}
        total = sum(evidence.values()) + _UNLISTED_PRIOR * (len(evidence) > 1)
        shares |= {code: weight / total * letter_count / letters.total() for code, weight in evidence.items()}
    return sorted(shares.items(), key=lambda entry: -entry[1])


def language_mismatch(text: str, expected: Language) -> str | None:
    """Name what `text` is written in, such as "the Tamil script", if that is plainly not the expected language."""
    letters, tokens = count_letters(text), words(text)
    if letters.total() >= _MIN_LETTERS and letters[expected.script] < _MIN_SCRIPT_SHARE * letters.total():
        return f"the {letters.most_common(1)[0][0]} script"
    counts = _count_common_words(tokens, expected.script)
    if len(counts) == 1 or len(tokens) < _MIN_WORDS or letters.total() < _MIN_LETTERS:
        return None
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] > max(_PRESENT_SHARE * len(tokens), _DOMINANCE * counts[expected.code]):
        return LANGUAGES[likeliest].name
    is_absent = counts[expected.code] < _ABSENT_SHARE * len(tokens)
    return f"another language of the {expected.script} script" if is_absent else None
