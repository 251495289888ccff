"""From the network's outputs for a line to its words, by CTC prefix search with a preference for listed words."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from sandarbha.documents.ocr.lstm.network import Floats
from sandarbha.documents.ocr.lstm.traineddata import TrainedData
from sandarbha.text.scripts import is_malformed

_SPACE = 0
_LEAST_PROBABILITY = 0.002
_BEAM = 12
_LISTED_ODDS = 100.0
_MALFORMED_ODDS = 0.01
_PUNCTUATION = frozenset(".,;:!?'\"‘’“”()[]-–—।॥")
_NUMBER = regex.compile(r"\W?\d[\d.,]*\W{0,2}")

Spelling = tuple[int, ...]
Options = list[tuple[int, float]]  # one step's outputs, with their probabilities


class Decoded(NamedTuple):
    text: str
    start: int  # in steps, from the space before it to the space after
    end: int
    confidence: float


def _options(probabilities: Floats, blank: int) -> list[Options]:
    """Spaces have been placed already, so any other counts as a blank."""
    options: list[Options] = [[] for _ in probabilities]
    steps, outputs = np.nonzero(probabilities > _LEAST_PROBABILITY)
    likely = probabilities[steps, outputs].tolist()
    for step, output, probability in zip(steps.tolist(), outputs.tolist(), likely, strict=True):
        options[step].append((blank if output == _SPACE else output, probability))
    return options


def _spellings(steps: list[Options], blank: int) -> dict[Spelling, float]:
    """The likeliest spellings, each with the probability of all the paths that give it."""
    paths: dict[tuple[Spelling, int], float] = {((), blank): 1.0}  # by spelling and last output
    for before, options in pairwise([[], *steps]):
        if len(options) == len(before) == 1 and options[0][0] == before[0][0]:
            continue  # a sure repeat changes no path
        longer: dict[tuple[Spelling, int], float] = defaultdict(float)
        for (spelling, last), so_far in paths.items():
            for output, probability in options:
                longer[spelling if output in (blank, last) else (*spelling, output), output] += so_far * probability
        paths = dict(sorted(longer.items(), key=lambda path: -path[1])[:_BEAM]) if len(longer) > _BEAM else longer
    totals: dict[Spelling, float] = defaultdict(float)
    for (spelling, _), probability in paths.items():
        totals[spelling] += probability
    return totals


def _is_listed(spelling: Spelling, model: TrainedData) -> bool:
    """Whether it is a listed word, with or without punctuation around it."""
    inner = [place for place, output in enumerate(spelling) if model.letters[output] not in _PUNCTUATION]
    if not (inner and model.words):
        return False
    return [model.numbers[output] for output in spelling[inner[0] : inner[-1] + 1]] in model.words


def _confidence(probability: float, is_known: bool) -> float:
    """Fitted to the program's figures, so that one set of thresholds serves both."""
    return max(100 + (17.5 * math.log(probability) - 3) * (1 if is_known else 2.25), 0)


def _word(steps: list[Options], model: TrainedData) -> tuple[str, float]:
    best, found = 0.0, ("", 0.0)
    for spelling, probability in sorted(_spellings(steps, model.blank).items(), key=lambda pair: -pair[1]):
        if probability * _LISTED_ODDS <= best:
            break
        text, is_listed = "".join(model.letters[output] for output in spelling), _is_listed(spelling, model)
        odds = _LISTED_ODDS if is_listed else _MALFORMED_ODDS if is_malformed(text) else 1
        if probability * odds > best:
            is_known = is_listed or _NUMBER.fullmatch(text) is not None
            best, found = probability * odds, (text, _confidence(probability, is_known))
    return found


def decode(probabilities: Floats, model: TrainedData) -> Iterator[Decoded]:
    best, options = probabilities.argmax(axis=1), _options(probabilities, model.blank)
    for before, after in pairwise([-1, *np.flatnonzero(best == _SPACE).tolist(), len(best)]):
        if (best[before + 1 : after] != model.blank).any():
            text, confidence = _word(options[before + 1 : after], model)
            if text:
                yield Decoded(text, before + 1, after, confidence)
