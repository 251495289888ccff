"""Guessing a text's language by its script and, where languages share one, by their commonest words."""

from sandarbha.text.languages import LANGUAGES
from sandarbha.text.normalisation import words
from sandarbha.text.scripts import count_letters

_SAMPLE_CHARACTERS = 5000
_MORE_WORDS = {
    "en": "a i he she we they my your have has be not on at from what how hello please yes",
    "de": "ich du er sie es wir dir mir wie habe haben sind auf für im dem auch heute guten bitte danke",
    "hi": "मैं हम आप वह नहीं हूँ हूं क्या एक रहा",
    "sa": "च एव इति तु अपि अस्ति सः तत् तस्य यथा तथा भवति उवाच अहम् त्वम् अत्र तत्र",
    "mr": "आहे आहेत आणि नाही हे या होते मध्ये केले त्यांनी साठी पण आम्ही मी मला तुम्ही काय",
}
_WORDS = {code: set(words(f"{own.function_words} {_MORE_WORDS.get(code, '')}")) for code, own in LANGUAGES.items()}
_ENDINGS = {"sa": ("ः", "म्", "स्य", "न्ति", "ेषु"), "mr": ("च्या", "ाचे", "ांना", "तात", "ळ")}
_PRIORS = {"en": 0.5, "hi": 0.5}  # in words. The others have a tenth of one
_UNLISTED = 1  # the prior of the languages that share a script and are not in the table


def _evidence(code: str, tokens: list[str]) -> float:
    return _PRIORS.get(code, 0.1) + sum(own in _WORDS[code] or own.endswith(_ENDINGS.get(code, ())) for own in tokens)


def detect_languages(text: str) -> list[tuple[str, float]]:
    """Codes and their shares, likeliest first. With no letters of a known script, there are none."""
    letters, tokens = count_letters(sample := text[:_SAMPLE_CHARACTERS]), words(sample)
    if letters.total() - letters["Latin"] > letters.total() / 5:  # Indic text is full of English, but not the reverse
        del letters["Latin"]
    shares: dict[str, float] = {}
    for script, count in letters.items():
        rivals = {code: _evidence(code, tokens) for code, own in LANGUAGES.items() if own.script == script}
        whole = sum(rivals.values()) + _UNLISTED * (len(rivals) > 1)
        shares |= {code: own / whole * count / letters.total() for code, own in rivals.items()}
    return sorted(shares.items(), key=lambda pair: -pair[1])
