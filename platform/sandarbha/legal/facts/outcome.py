"""Finding an order's outcome: a penalty, no penalty or a settlement.

Sentence labels cannot tell this, since an acquittal is labelled as an observation. So the last sentences are searched
for cues, the set phrases of SEBI's adjudication orders. A *disposal* is a sentence that closes the case ("the matter
is disposed of"). The *operative part* of a sentence is the part that imposes the penalty.

In the patterns, SCN is a show-cause notice, section 15JB of the SEBI Act provides for settlements, and a case is
infructuous when there is nothing left to decide.
"""

from dataclasses import dataclass
from typing import Literal

import regex

from sandarbha.files.tables import name_key
from sandarbha.legal.labelling.labeller import LabelledOrder

_SEARCHED_SENTENCES = 60  # at the end of the order
_CLOSING_SENTENCES = 6  # up to the last disposal: only these can acquit or settle
_CLAUSE_CHARS = 140  # before a cue, searched for signs that it is not a decision

_WITH_COMMAS = r"\d{1,3}(?:, ?\d{2,3}){0,5}, ?\d{3}(?!\d)"  # digits grouped by commas, as in 5,00,000
_SCALE = r"(?i:lakhs?|lacs?|crores?|cr\b|million|thousand)"
# Some PDF fonts give a backtick for the rupee sign.
_AMOUNT = regex.compile(
    rf"(?:\bRs\.?|₹|\bINR|`|ರೂ\.?|രൂ\.?|ரூ\.?|రూ\.?|रु\.?)\s*(?P<figure>(?:{_WITH_COMMAS}|\d+(?:\.\d+)?)(?:\s*{_SCALE})?)"
    rf"|(?<![\d,])(?P<figure>{_WITH_COMMAS})(?=\s*(?:/?-|\(\s*R|ರೂ|രൂ|ரூ|రూ|रु))"
    rf"|(?<!\(\s?)\bRupees\s+(?P<figure>(?:\p{{L}}+[ -]){{1,5}}{_SCALE})"
)
# A long quotation, or one about imposing a penalty, is someone else's words.
_QUOTED = regex.compile(r"“(?:[^“”]{80,}|[^“”]{0,80}\b(?:impos|lev[yi])[^“”]*)(?:”|$)")
_IMPOSE = r"(?:impose|levy)\b(?=.{0,200}?\b(?:penalt|fine))"
# "I hereby impose", "I ... impose a penalty", "a penalty of ... is imposed".
_IMPOSES = regex.compile(
    r"(?i)\bhereby\W+(?:impose|levy)\b"
    rf"|\b(?:I|we)\b.{{0,400}}?(?<!\b(?:to|not|should|may|can|cannot|would) )\b\K{_IMPOSE}"
    r"|(?<!\b(?:no|any) (?:monetary )?)\b(?:penalty|penalties|fine)\b(?=[^;]{0,300}?\b(?:is|are),? "
    r"(?:(?:hereby|therefore|accordingly|being),? )*(?:imposed|levied)\b)"
)
# "I find it a fit case to impose a penalty".
_INTENDS_TO_IMPOSE = regex.compile(
    rf"(?i)(?<!\bnot? (?:\w+ ){{0,4}})\b(?:fit|appropriate|proper|inclined|proceed|constrained)(?: case)? to {_IMPOSE}"
)
# In the clause before a cue, these make it a question, a condition or someone else's words.
_NOT_DECIDED = regex.compile(r"(?i)\b(?:whether|if|what|request\w*|pray\w*|submitted|contended)\b[^,;]{0,120}$")
_CONDITIONAL = regex.compile(r"(?i)[\W\d]*(?:if|in the event|in case|on failure)\b")
# "not established", "without any penalty", "the proceedings abate".
_ACQUITS = regex.compile(
    r"(?i)\bnot?\b(?!\.)[^.,;]{0,40}?\b(?:establish|prove[dn]|substantiat|sustain|fit\b|impos|warrant|liable)"
    r"|\bwithout\b.{0,40}?\bpenalt|\bno (?:monetary )?penalt|\bexonerat|\babate|\binfructuous|\bdifficult to establish"
    r"|\bbenefit of (?:the )?doubt|\b(?:refrain from|no reason.{0,100}to) impos"
)
# "the matter is disposed of", and the words for that in Kannada, Malayalam, Tamil, Telugu and Hindi.
_DISPOSES = regex.compile(
    r"(?i)\b(?:proceedings?|matter|case|SCN|notice|appeals?|petitions?)\b.{0,300}?\bdisposed off?\b(?!\s+\d)"
    r"|\bdispose off? the\b|ವಿಲೇವಾರಿ|ಇತ್ಯರ್ಥ|തീർപ്പാക്ക|முடித்து|முடிக்கப்|పరిష్కరించ|ముగించ|निपटा"
)
_SETTLES = regex.compile(r"(?i)\bsettlement (?:terms|amount|order)|\bconsent terms|\b15 ?JB\b")
_INDIC_PENALTY = regex.compile("ದಂಡ|പിഴ|அபராத|జరిమానా|जुर्मान|शास्ति")  # "penalty" or "fine"
_INDIC_NEGATION = regex.compile("[ಇಿ]ಲ್ಲ|[ഇി]ല്ല|[இி]ல்லை|లేద|नहीं")  # "no" or "not"
_INTRODUCES_LIST = regex.compile(r"(?i)\b(?:following|as under|below)\b|:\W*$")


@dataclass(frozen=True)
class Outcome:
    """How an order ends, and which of its sentences say so."""

    kind: Literal["penalty", "no penalty", "settled", "unknown"]
    text: str  # the outcome in one line, for a reader
    amounts: list[str]  # as the order writes them, without the currency
    sources: list[int]  # indexes into the order's sentences


def _amounts(text: str) -> list[str]:
    return [" ".join(match["figure"].replace(", ", ",").split()) for match in _AMOUNT.finditer(text)]


def _operative_part(text: str, cue: regex.Pattern[str]) -> str | None:
    """The sentence from its cue on, if it decides on a penalty. An amount before the cue is a gain or a loss."""
    if _INDIC_PENALTY.search(text):
        return text if _amounts(text) and not _INDIC_NEGATION.search(text) else None
    match = cue.search(text)
    is_decided = match and not _NOT_DECIDED.search(text, max(0, match.start() - _CLAUSE_CHARS), match.start())
    return text[match.start() :] if match and is_decided and not _CONDITIONAL.match(text) else None


def _listed_penalties(order: LabelledOrder, introduction: int) -> dict[int, str]:
    """The tables or list items, by index, that come after a sentence such as "I impose the following penalties"."""
    penalties = {}
    for index in range(introduction + 1, len(order.sentences)):
        text, kind = order.sentences[index].text, order.kinds[index]
        if kind == "body" and (not _amounts(text) or regex.match(r"\d+\.\s", text)):
            break
        if kind == "table" or _amounts(text):
            penalties[index] = text
    return penalties


def _penalty(order: LabelledOrder, imposed: dict[int, str], acquittals: list[int]) -> Outcome:
    """Describe a penalty. Its amount is stated only if it is the only one, and no other party was acquitted.

    `imposed` holds the operative parts, by sentence index.
    """
    penalties: dict[int, str] = {}
    for index, part in imposed.items():
        listed = _listed_penalties(order, index) if _INTRODUCES_LIST.search(part) or not _amounts(part) else {}
        penalties |= {index: part, **listed} if listed or _amounts(part) else {}
    amounts = [amount for part in penalties.values() for amount in _amounts(part)]
    figures = regex.findall(rf"\beach\b|{_WITH_COMMAS}", " ".join(penalties.values()))  # a table's may have no `Rs.`
    is_single = len(amounts) == 1 and len(figures) <= 1 and "each" not in figures and not acquittals
    text = f"Penalty imposed: Rs. {amounts[0]}." if is_single else "Penalty imposed, as follows."
    return Outcome("penalty", text, list(dict.fromkeys(amounts)), sorted({*(penalties or imposed), *acquittals}))


def find_outcome(order: LabelledOrder) -> Outcome:
    """Look for a penalty, then a settlement, then an acquittal. Failing those, cite the likeliest closing sentences."""
    body = [n for n, kind in enumerate(order.kinds) if kind == "body"] or list(range(len(order.kinds)))
    texts = {n: _QUOTED.sub("", " ".join(order.sentences[n].text.split())) for n in body[-_SEARCHED_SENTENCES:]}
    disposals = [n for n, text in texts.items() if _DISPOSES.search(text)]
    closing = [n for n in texts if not disposals or n <= disposals[-1]][-_CLOSING_SENTENCES:]
    acquittals = [n for n in closing if _ACQUITS.search(texts[n]) and not _CONDITIONAL.match(texts[n])]
    acquittals += [n for n in disposals if _INDIC_NEGATION.search(texts[n])]
    imposed = {n: part for n, text in texts.items() if (part := _operative_part(text, _IMPOSES))}
    intended = {n: part for n, text in texts.items() if (part := _operative_part(text, _INTENDS_TO_IMPOSE))}
    if imposed or (intended and max(intended) >= max(acquittals, default=0)):
        return _penalty(order, imposed or intended, [n for n in acquittals if n in disposals and n not in imposed])
    if disposals and (settlements := [n for n in closing if _SETTLES.search(texts[n])]):
        payments = [n for n in texts if _SETTLES.search(texts[n]) and _amounts(texts[n])][-1:]
        amounts = _amounts(texts[payments[0]]) if payments else []
        return Outcome("settled", "Settled, as follows.", amounts, sorted({*payments, settlements[-1], disposals[-1]}))
    if acquittals and not any(regex.search(r"(?i)\bshall (?:remit|pay)\b", texts[n]) for n in closing):
        return Outcome("no penalty", "No penalty imposed.", [], sorted({max(acquittals), *disposals[-1:]}))
    roles = {n: name_key(order.sentences[n].label) for n in texts}
    rulings = [n for n, role in roles.items() if role in ("penalty", "ruling by present court")][-2:]
    sources = sorted({*rulings, *disposals[-1:]}) or [n for n, role in roles.items() if role != "procedural fact"][-1:]
    return Outcome("unknown", "The outcome was not recognised. Read the order's closing words.", [], sources)
