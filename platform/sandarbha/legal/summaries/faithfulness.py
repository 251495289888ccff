"""Catching what a model's summary says and its source does not."""

from collections.abc import Sequence

import regex

from sandarbha.text.english import stems
from sandarbha.text.normalisation import word_spans, words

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
    r"(?i)\b(?:not|no(?!\.|\s*\d)|nor|neither|never|none|nothing|without|cannot|fail(?:s|ed|ure)?|den(?:y|ies|ied))\b"
    r"|\b(?:unable|declined|refused)\b|n['’]t\b|\bnon-"
)
_SCOPE = regex.compile(r"(?i).{0,200}?(?=[;:]|, |\b(?:and|but|because|however|although)\b|$)|.{200}")
_RUPEES = regex.compile(r"(?:\bRs\.?|₹|\bINR|`)\s*(\d[\d,]*\d|\d)")
_NAME = regex.compile(r"(?<=\S )\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)+")


def _numbers(text: str) -> set[str]:
    plain = {regex.sub(r"[, ]", "", own).lstrip("0") for own in _NUMBER.findall(text)}
    scaled = {f"{figure} {scale}".lower() for figure, scale in _SCALED.findall(text)}
    scaled |= {f"₹{own.replace(',', '')}" for own in _RUPEES.findall(text)}
    return plain | scaled | _NUMBER_WORDS.intersection(words(text)) | set(regex.findall("[$£€]", text))


def _dates(text: str) -> set[tuple[str, int, str]]:
    found = (own for own in _DATE.finditer(text) if own["day"] or own["year"])
    return {(own["month"][:3].lower(), int(own["day"] or 0), own["year"] or "") for own in found}


def _denied(text: str) -> list[list[str]]:
    """The words after each negation, to the end of its clause."""
    scopes = (_SCOPE.match(text, own.end()) for own in _NEGATION.finditer(text))
    return [stems(own[0]) if own else [] for own in scopes]


def _has_name(name: str, chunk: str) -> bool:
    """It may leave out middle names."""
    return regex.search(r"(?i)" + r"\W+(?:\w+\W+){0,2}".join(name.split()), chunk) is not None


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
    is_made_up = not all(_has_name(own, chunk) for own in _NAME.findall(sentence))
    if is_made_up or set(stems(" ".join(capitalised))) - set(stems(chunk)):
        return "name"
    written, denied, kept = _denied(sentence), {word for own in _denied(chunk) for word in own}, set(stems(sentence))
    is_added = any(not denied.intersection(own[:2]) for own in written)
    negated = {word for own in written for word in own}
    scopes = (set(own) for own in _denied(source) if own and not negated.intersection(own))
    is_dropped = any(len(own & kept) >= min(2, len(own) / 2) for own in scopes)
    return "negation" if is_added or is_dropped else None
