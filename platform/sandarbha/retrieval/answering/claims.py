"""Read the claims in a model's reply, and withhold each one that does not cite only verses that it was shown.

A server may hold the reply to `reply_schema`, but nothing here relies on that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import regex
from pydantic_core import from_json

from sandarbha.retrieval.answering.evidence import Evidence
from sandarbha.text.english import split_words, stems
from sandarbha.text.sentences import split_sentences

MAX_CLAIMS, _MAX_CITATIONS = 4, 3  # that are asked for: in an answer, and in a claim
_MAX_CLAIM_CHARACTERS = 240  # in the schema. Without it, a small model may loop in its first claim until it is cut off

_JSON_START = regex.compile(r'\{\s*"|\[\s*\{')
_BRACKETED = regex.compile(r"\s*\[([^\[\]]*)\]")
_NUMBERED_VERSE = regex.compile(r"(?<![\w.])\d+(?:\.\d+){2,}")  # such as 4.8.12, which is a citation even if bare
_AFTER_FULL_STOP = regex.compile(r"([.!?])((?: *\[[^\[\]]*\])+)")  # citations that belong to the sentence before
_LIST_MARK = regex.compile(r"^\s*(?:[-*•]|\d+[.)])\s+")


@dataclass(frozen=True)
class Claim:
    """One statement of an answer, in the model's words."""

    text: str
    citations: list[str]  # the locators of verses that the model was shown. There is at least one
    unsupported: bool  # whether those verses' English has none of its words, apart from the question's own


class _Draft(NamedTuple):
    """A claim that has not been checked."""

    text: str
    citations: list[str]


def reply_schema(evidence: Sequence[Evidence]) -> dict[str, Any]:
    """The JSON schema of a reply. A claim's verses come first, so that its text is written with them in view."""

    def closed(**properties: object) -> dict[str, Any]:
        return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}

    locator = {"type": "string", "enum": list(dict.fromkeys(verse.locator for verse in evidence))}
    verses = {"type": "array", "items": locator, "minItems": 1, "maxItems": _MAX_CITATIONS}
    claim = closed(verses=verses, text={"type": "string", "maxLength": _MAX_CLAIM_CHARACTERS})
    return closed(claims={"type": "array", "items": claim, "maxItems": MAX_CLAIMS})


def _json_drafts(text: str) -> list[_Draft] | None:
    """The claims of a reply in JSON, which may be cut off or have chatter around it. None if it is no such reply."""
    try:
        parsed = from_json(text[start.start() :], allow_partial=True) if (start := _JSON_START.search(text)) else None
    except ValueError:
        return None
    if not isinstance(entries := parsed.get("claims") if isinstance(parsed, dict) else parsed, list):
        return None
    drafts = []
    for entry in entries:
        fields = entry if isinstance(entry, dict) else {"text": entry}
        statement, verses = fields.get("text"), fields.get("verses") or []
        citations = list(map(str, verses if isinstance(verses, list) else [verses]))
        # A server ends a string at its limit, even in the middle of a word.
        is_whole = isinstance(statement, str) and len(statement) != _MAX_CLAIM_CHARACTERS
        drafts.append(_Draft(str(statement) if is_whole else "", citations))
    return drafts


def _prose_drafts(text: str, is_complete: bool) -> Iterator[_Draft]:
    """Each sentence as a claim. The last of a reply that was cut off is emptied, since its sense may be unfinished."""
    lines = (_AFTER_FULL_STOP.sub(r"\2\1", _LIST_MARK.sub("", line)) for line in text.splitlines())
    sentences = [sentence for line in lines for sentence in split_sentences(line) if split_words(sentence)]
    for number, sentence in enumerate(sentences, 1):
        yield _Draft(sentence if is_complete or number < len(sentences) else "", [])


def _with_inline_citations(draft: _Draft, locators: set[str]) -> _Draft:
    """Add the verses that a claim's own text names. Those in brackets are taken out of it."""
    citations = [citation if citation in locators else citation.strip("[] ") for citation in draft.citations]

    def take(brackets: regex.Match[str]) -> str:
        names = (
            [brackets[1]] if brackets[1] in locators else [name.strip() for name in regex.split("[,;]", brackets[1])]
        )
        if not any(name in locators or regex.search(r"\d", name) for name in names):  # such as [sic]
            return brackets[0]
        citations.extend(names)
        return ""

    text = " ".join(_BRACKETED.sub(take, draft.text).split())
    return _Draft(text, list(dict.fromkeys([*citations, *_NUMBERED_VERSE.findall(text)])))


def check_claims(reply: str, is_complete: bool, question: str, evidence: Sequence[Evidence]) -> tuple[list[Claim], int]:
    """The claims that may be shown, and how many others were withheld. A repeated claim counts once."""
    reply = reply.encode(errors="replace").decode()  # half of a surrogate pair could be neither parsed nor printed
    locators, drafts = {verse.locator for verse in evidence}, _json_drafts(reply)
    if drafts is None:  # broken JSON is not prose: its lists of verses would be read as citations
        drafts = [_Draft("", [])] if _JSON_START.search(reply) else list(_prose_drafts(reply, is_complete))
    cited: dict[str, list[str]] = {}
    withheld = 0
    for text, citations in (_with_inline_citations(draft, locators) for draft in drafts):
        if any(map(str.isalpha, text)) and citations and locators.issuperset(citations):
            cited[text] = list(dict.fromkeys([*cited.get(text, ()), *citations]))
        else:
            withheld += 1
    claims = []
    for text, citations in cited.items():
        english = {term for verse in evidence if verse.locator in citations for term in stems(verse.english)}
        claims.append(Claim(text, citations, (english - set(stems(question))).isdisjoint(stems(text))))
    return claims, withheld
