"""How an order ends. Labels do not say: an acquittal is labelled as an observation."""

from dataclasses import dataclass
from typing import Literal

import regex

from sandarbha.legal.labelled import label_key
from sandarbha.legal.labeller import LabelledOrder

_LAST_SENTENCES = 40
_OPERATIVE_SENTENCES = 4  # before a disposal, that may be part of it

_FIGURE = r"\d{1,3}(?:, ?\d{2,3})+|\d+(?:\.\d+)?"
_AMOUNT = regex.compile(
    rf"(?:\bRs\.?|₹|\bINR|`|ರೂ\.?|രൂ\.?|ரூ\.?|రూ\.?|रु\.?)\s*(?P<figure>(?:{_FIGURE})(?:\s*(?i:lakhs?|lacs?|crores?))?)"
    rf"|(?<![\d,])(?P<figure>\d{{1,3}}(?:, ?\d{{2,3}})+)(?=\s*(?:/-|-|\(\s*R|ರೂ|രൂ|ரூ|రూ|रु))"
)
_QUOTED = regex.compile(r"“[^”]{80,}(?:”|$)")
_IMPOSES = regex.compile(
    r"(?is)\b(?:I|we)\b(?:(?!\b(?:not?|whether|if)\b(?!\.)).){0,400}?\b(?:impose|levy)\b.{0,200}?\b(?:penalt|fine)"
    r"|\b(?:penalty|penalties|fine)\b.{0,300}?\b(?:is|are) hereby (?:imposed|levied)"
    r"|\bhereby\W+(?:impose|levy)\b"
)
_ASKS = regex.compile(r"(?is)\b(?:whether|if|what)\b[^,;]{0,80}?\b(?:impose|levy)\b")
_DECLINES = regex.compile(
    r"(?is)\bnot?\b(?!\.)[^.]{0,40}?\b(?:establish|prove[dn]|substantiat|sustain|fit\b|impos|warrant|liable)"
    r"|\bwithout\b.{0,40}?\bpenalt|\bno (?:monetary )?penalt|\bexonerat|\babate|\binfructuous|\bdifficult to establish"
    r"|\bbenefit of (?:the )?doubt"
)
_DISPOSES = regex.compile(r"(?i)\bdisposed? off?\b|ವಿಲೇವಾರಿ|ಇತ್ಯರ್ಥ|തീർപ്പാക്ക|முடித்து|முடிக்கப்|పరిష్కరించ|ముగించ|निपटा")
_INDIC_PENALTY = regex.compile("ದಂಡ|പിഴ|அபராத|జరిమానా|जुर्मान|शास्ति")


@dataclass(frozen=True)
class Outcome:
    kind: Literal["penalty", "no penalty", "unknown"]
    text: str
    amounts: list[str]  # as the order writes them
    sources: list[int]  # places among the order's sentences


def _amounts(text: str) -> list[str]:
    return [" ".join(own["figure"].replace(", ", ",").split()) for own in _AMOUNT.finditer(text)]


def _imposes(text: str) -> bool:
    if _INDIC_PENALTY.search(text):
        return bool(_amounts(text))
    found = _IMPOSES.search(text)
    if not found or _ASKS.search(text, 0, found.end()):
        return False
    return not _DECLINES.search(text, max(0, found.end() - 80), found.end())


def _with_its_list(order: LabelledOrder, place: int) -> list[int]:
    """`I impose the following penalties` goes on in a table or in numbered items."""
    places = [place]
    for later in range(place + 1, len(order.sentences)):
        text = order.sentences[later].text
        if order.kinds[later] == "body" and not (_amounts(text) and not regex.match(r"\d+\.\s", text)):
            break
        places.append(later)
    return [own for own in places if own == place or _amounts(order.sentences[own].text)]


def find_outcome(order: LabelledOrder) -> Outcome:
    body = [n for n, kind in enumerate(order.kinds) if kind == "body"] or list(range(len(order.kinds)))
    texts = {n: _QUOTED.sub("", " ".join(order.sentences[n].text.split())) for n in body[-_LAST_SENTENCES:]}
    disposals = [n for n, text in texts.items() if _DISPOSES.search(text)]
    imposing = [n for n, text in texts.items() if _imposes(text)]
    closing = disposals[-1] if disposals else body[-1]
    near = [n for n in texts if n <= closing][-_OPERATIVE_SENTENCES * (1 if disposals else 2) :]
    declining = [n for n in near if _DECLINES.search(texts[n])]
    # A penalty long before a closing acquittal is one that the order recalls.
    if imposing and not (disposals and declining and imposing[-1] < near[0]):
        each = [[n] if _amounts(texts[n]) else _with_its_list(order, n) for n in imposing]
        with_amounts = [own for own in each if _amounts(order.sentences[own[-1]].text)]
        sources = [place for own in with_amounts or each for place in own]
        amounts = [own for n in dict.fromkeys(sources) for own in _amounts(texts.get(n, order.sentences[n].text))]
        spared = [n for n in declining if n in disposals]
        stated = f"Penalty imposed: Rs. {amounts[0]}." if len(set(amounts)) == 1 else "Penalty imposed, as follows."
        return Outcome("penalty", stated, list(dict.fromkeys(amounts)), sorted({*sources, *spared}))
    if declining or disposals:
        sources = sorted({*declining[-1:], *disposals[-1:]})
        is_sure = declining or not any(_amounts(texts[n]) for n in near)
        return Outcome("no penalty", "No penalty imposed.", [], sources) if is_sure else _unknown(sources)
    rulings = [n for n in texts if label_key(order.sentences[n].label) in ("penalty", "ruling by present court")]
    return _unknown(rulings[-2:] or [n for n in texts if label_key(order.sentences[n].label) != "procedural fact"][-1:])


def _unknown(sources: list[int]) -> Outcome:
    return Outcome("unknown", "The outcome was not recognised. Read the order's closing words.", [], sources)
