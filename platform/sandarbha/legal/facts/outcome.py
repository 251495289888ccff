"""How an order ends. Labels do not say: an acquittal is labelled as an observation."""

from dataclasses import dataclass
from typing import Literal

import regex

from sandarbha.legal.datasets.labelled import label_key
from sandarbha.legal.labelling.labeller import LabelledOrder

_LAST_SENTENCES = 60
_OPERATIVE_SENTENCES = 6  # up to a disposal, that may be part of it

_GROUPED = r"\d{1,3}(?:, ?\d{2,3}){0,5}, ?\d{3}(?!\d)"
_SCALE = r"(?i:lakhs?|lacs?|crores?|cr\b|million|thousand)"
_AMOUNT = regex.compile(
    rf"(?:\bRs\.?|₹|\bINR|`|ರೂ\.?|രൂ\.?|ரூ\.?|రూ\.?|रु\.?)\s*(?P<figure>(?:{_GROUPED}|\d+(?:\.\d+)?)(?:\s*{_SCALE})?)"
    rf"|(?<![\d,])(?P<figure>{_GROUPED})(?=\s*(?:/?-|\(\s*R|ರೂ|രൂ|ரூ|రూ|रु))"
    rf"|(?<!\(\s?)\bRupees\s+(?P<figure>(?:\p{{L}}+[ -]){{1,5}}{_SCALE})"
)
_QUOTED = regex.compile(r"“(?:[^“”]{80,}|[^“”]{0,80}\b(?:impos|lev[yi])[^“”]*)(?:”|$)")
_VERB = r"(?:impose|levy)\b(?=.{0,200}?\b(?:penalt|fine))"
_IMPOSES = regex.compile(
    r"(?i)\bhereby\W+(?:impose|levy)\b"
    rf"|\b(?:I|we)\b.{{0,400}}?(?<!\b(?:to|not|should|may|can|cannot|would) )\b\K{_VERB}"
    r"|(?<!\b(?:no|any) (?:monetary )?)\b(?:penalty|penalties|fine)\b(?=[^;]{0,300}?\b(?:is|are),? "
    r"(?:(?:hereby|therefore|accordingly|being),? )*(?:imposed|levied)\b)"
)
_MEANS_TO_IMPOSE = regex.compile(
    rf"(?i)(?<!\bnot? (?:\w+ ){{0,4}})\b(?:fit|appropriate|proper|inclined|proceed|constrained)(?: case)? to {_VERB}"
)
# In the clause before a cue, these make it a question, a condition or someone else's words.
_NOT_DECIDED = regex.compile(r"(?i)\b(?:whether|if|what|request\w*|pray\w*|submitted|contended)\b[^,;]{0,120}$")
_CONDITIONAL = regex.compile(r"(?i)[\W\d]*(?:if|in the event|in case|on failure)\b")
_ACQUITS = regex.compile(
    r"(?i)\bnot?\b(?!\.)[^.,;]{0,40}?\b(?:establish|prove[dn]|substantiat|sustain|fit\b|impos|warrant|liable)"
    r"|\bwithout\b.{0,40}?\bpenalt|\bno (?:monetary )?penalt|\bexonerat|\babate|\binfructuous|\bdifficult to establish"
    r"|\bbenefit of (?:the )?doubt|\b(?:refrain from|no reason.{0,100}to) impos"
)
_DISPOSES = regex.compile(
    r"(?i)\b(?:proceedings?|matter|case|SCN|notice|appeals?|petitions?)\b.{0,300}?\bdisposed off?\b(?!\s+\d)"
    r"|\bdispose off? the\b|ವಿಲೇವಾರಿ|ಇತ್ಯರ್ಥ|തീർപ്പാക്ക|முடித்து|முடிக்கப்|పరిష్కరించ|ముగించ|निपटा"
)
_SETTLES = regex.compile(r"(?i)\bsettlement (?:terms|amount|order)|\bconsent terms|\b15 ?JB\b")
_INDIC_PENALTY = regex.compile("ದಂಡ|പിഴ|அபராத|జరిమానా|जुर्मान|शास्ति")
_INDIC_NOT = regex.compile("[ಇಿ]ಲ್ಲ|[ഇി]ല്ല|[இி]ல்லை|లేద|नहीं")
_INTRODUCES = regex.compile(r"(?i)\b(?:following|as under|below)\b|:\W*$")


@dataclass(frozen=True)
class Outcome:
    kind: Literal["penalty", "no penalty", "settled", "unknown"]
    text: str
    amounts: list[str]  # as the order writes them
    sources: list[int]  # places among the order's sentences


def _amounts(text: str) -> list[str]:
    return [" ".join(own["figure"].replace(", ", ",").split()) for own in _AMOUNT.finditer(text)]


def _operative_part(text: str, cue: regex.Pattern[str]) -> str | None:
    """From the cue on. An amount before it is a gain or a loss, and not the penalty."""
    if _INDIC_PENALTY.search(text):
        return text if _amounts(text) and not _INDIC_NOT.search(text) else None
    found = cue.search(text)
    is_decided = found and not _NOT_DECIDED.search(text, max(0, found.start() - 140), found.start())
    return text[found.start() :] if found and is_decided and not _CONDITIONAL.match(text) else None


def _its_list(order: LabelledOrder, place: int) -> dict[int, str]:
    """`I impose the following penalties` goes on in a table or in numbered items."""
    items = {}
    for later in range(place + 1, len(order.sentences)):
        text, kind = order.sentences[later].text, order.kinds[later]
        if kind == "body" and not (_amounts(text) and not regex.match(r"\d+\.\s", text)):
            break
        if kind == "table" or _amounts(text):
            items[later] = text
    return items


def _penalty(order: LabelledOrder, imposing: dict[int, str], spared: list[int]) -> Outcome:
    """One figure is stated only if it is the whole of the outcome."""
    parts: dict[int, str] = {}
    for place, part in imposing.items():
        items = _its_list(order, place) if _INTRODUCES.search(part) or not _amounts(part) else {}
        parts |= {place: part, **items} if items or _amounts(part) else {}
    amounts = [own for part in parts.values() for own in _amounts(part)]
    figures = regex.findall(rf"\beach\b|{_GROUPED}", " ".join(parts.values()))  # a table's may have no `Rs.`
    is_whole = len(amounts) == 1 and len(figures) < 2 and "each" not in figures and not spared
    stated = f"Penalty imposed: Rs. {amounts[0]}." if is_whole else "Penalty imposed, as follows."
    return Outcome("penalty", stated, list(dict.fromkeys(amounts)), sorted({*(parts or imposing), *spared}))


def find_outcome(order: LabelledOrder) -> Outcome:
    body = [n for n, kind in enumerate(order.kinds) if kind == "body"] or list(range(len(order.kinds)))
    texts = {n: _QUOTED.sub("", " ".join(order.sentences[n].text.split())) for n in body[-_LAST_SENTENCES:]}
    disposals = [n for n, text in texts.items() if _DISPOSES.search(text)]
    near = [n for n in texts if not disposals or n <= disposals[-1]][-_OPERATIVE_SENTENCES:]
    acquitting = [n for n in near if _ACQUITS.search(texts[n]) and not _CONDITIONAL.match(texts[n])]
    acquitting += [n for n in disposals if _INDIC_NOT.search(texts[n])]
    imposing = {n: part for n, text in texts.items() if (part := _operative_part(text, _IMPOSES))}
    meant = {n: part for n, text in texts.items() if (part := _operative_part(text, _MEANS_TO_IMPOSE))}
    if imposing or (meant and max(meant) >= max(acquitting, default=0)):
        return _penalty(order, imposing or meant, [n for n in acquitting if n in disposals and n not in imposing])
    if disposals and (settling := [n for n in near if _SETTLES.search(texts[n])]):
        paid = [n for n in texts if _SETTLES.search(texts[n]) and _amounts(texts[n])][-1:]
        amounts = [own for n in paid for own in _amounts(texts[n])]
        return Outcome("settled", "Settled, as follows.", amounts, sorted({*paid, settling[-1], disposals[-1]}))
    if acquitting and not any(regex.search(r"(?i)\bshall (?:remit|pay)\b", texts[n]) for n in near):
        return Outcome("no penalty", "No penalty imposed.", [], sorted({max(acquitting), *disposals[-1:]}))
    roles = {n: label_key(order.sentences[n].label) for n in texts}
    rulings = [n for n, role in roles.items() if role in ("penalty", "ruling by present court")][-2:]
    sources = sorted({*rulings, *disposals[-1:]}) or [n for n, role in roles.items() if role != "procedural fact"][-1:]
    return Outcome("unknown", "The outcome was not recognised. Read the order's closing words.", [], sources)
