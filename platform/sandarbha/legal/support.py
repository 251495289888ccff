"""Catching what a model's summary says and its source does not."""

from collections.abc import Sequence

import regex

from sandarbha.text.english import stems
from sandarbha.text.normal import word_spans, words

_NUMBER = regex.compile(r"\d+(?:(?:, ?(?=\d{2,3}\b)|[./-](?=\d))\d+)*")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = r"(?P<day>\d{1,2})(?:st|nd|rd|th)?"
_DATE = regex.compile(
    rf"(?i)\b(?:{_DAY}\s+(?P<month>{_MONTH})|(?P<month>{_MONTH})(?:\s+{_DAY})?)\b(?:,?\s+(?P<year>\d{{4}}))?"
)
_SCALED = regex.compile(r"(?i)(\d[\d,.]*|\p{L}+)\s*(hundred|thousand|lakh|lac|crore|million|billion|%|per ?cent)")
_NUMBER_WORDS = frozenset(
    "two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty seventy eighty "
    "ninety hundred thousand lakh lakhs crore crores million billion dollars pounds".split()
)
_NEGATION = regex.compile(
    r"(?i)\b(?:not|no(?!\.|\s*\d)|nor|neither|never|none|nothing|without|cannot|fail(?:s|ed|ure)?|den(?:y|ies|ied))\b|n['’]t\b|\bnon-"
)
_SCOPE_WORDS = 2


def _numbers(text: str) -> set[str]:
    plain = {regex.sub(r"[, ]", "", own).lstrip("0") for own in _NUMBER.findall(text)}
    scaled = {f"{figure} {scale}".lower() for figure, scale in _SCALED.findall(text)}
    return plain | scaled | _NUMBER_WORDS.intersection(words(text)) | set(regex.findall("[$£€]", text))


def _dates(text: str) -> set[tuple[str, int, str]]:
    found = (own for own in _DATE.finditer(text) if own["day"] or own["year"])
    return {(own["month"][:3].lower(), int(own["day"] or 0), own["year"] or "") for own in found}


def _denied(text: str) -> list[list[str]]:
    """The first few words after each negation."""
    return [stems(text[own.end() : own.end() + 80])[:_SCOPE_WORDS] for own in _NEGATION.finditer(text)]


def nearest(sentence: str, sources: Sequence[str]) -> int:
    own = set(stems(sentence))
    return max(range(len(sources)), key=lambda place: len(own.intersection(stems(sources[place]))))


def unsupported(sentence: str, sources: Sequence[str]) -> str | None:
    """The kind of thing in `sentence` that its source chunk does not bear out, if there is one."""
    chunk, source = " ".join(sources), sources[nearest(sentence, sources)]
    dates = {(month, day, year) for month, *own in _dates(chunk) for day in (own[0], 0) for year in (own[1], "")}
    if _dates(sentence) - dates:
        return "date"
    if _numbers(sentence) - _numbers(chunk):
        return "amount"
    capitalised = (sentence[start:end] for start, end in word_spans(sentence) if sentence[start].isupper())
    if set(stems(" ".join(capitalised))) - set(stems(chunk)):
        return "name"
    written, denied, kept = _denied(sentence), {word for own in _denied(chunk) for word in own}, set(stems(sentence))
    is_added = any(not denied.intersection(own) for own in written)
    negated = {word for own in written for word in own}
    is_dropped = any(own and own[0] in kept and not negated.intersection(own) for own in _denied(source))
    return "negation" if is_added or is_dropped else None
