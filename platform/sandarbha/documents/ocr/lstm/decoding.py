"""Turn the network's output probabilities for a line into words.

The line is cut wherever a space is the likeliest output. Each word is then found by the beam search of connectionist
temporal classification (CTC). A *path* is one output for each step, and gives a *spelling* once repeats and blanks are
removed. A spelling's probability is the sum over its paths. Spellings in the model's word list are favoured.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import regex

from sandarbha.documents.ocr.lstm.traineddata import Floats, TrainedData
from sandarbha.documents.records import Doubles, OcrWord
from sandarbha.text.scripts import is_malformed

_SPACE = 0  # its output
_MIN_PROBABILITY = 0.002  # less likely outputs are not searched, which leaves most steps with one
_BEAM = 12  # paths kept after each step
# A spelling's probability is multiplied by these if it is in the word list, or breaks its script's rules.
_LISTED_ODDS, _MALFORMED_ODDS = 100.0, 0.01
# Confidence falls from 100 with the log of the probability, and faster for a word that is neither listed nor a number.
# These are fitted to the program's figures, so that one set of thresholds serves both.
_CONFIDENCE_SLOPE, _CONFIDENCE_OFFSET, _UNLISTED_PENALTY = 17.5, 3, 2.25
_PUNCTUATION = frozenset(".,;:!?'\"‘’“”()[]-–—।॥")
_NUMBER = regex.compile(r"\W?\d[\d.,]*\W{0,2}")

Spelling = tuple[int, ...]  # the output for each letter
Candidates = list[tuple[int, float]]  # one step's likely outputs, with their probabilities


def _candidates(probabilities: Floats, blank: int) -> list[Candidates]:
    """The likely outputs at each step. The line is cut at its spaces anyway, so a space here counts as a blank."""
    candidates: list[Candidates] = [[] for _ in probabilities]
    steps, outputs = np.nonzero(probabilities > _MIN_PROBABILITY)
    likely = probabilities[steps, outputs].tolist()
    for step, output, probability in zip(steps.tolist(), outputs.tolist(), likely, strict=True):
        candidates[step].append((blank if output == _SPACE else output, probability))
    return candidates


def _beam_search(steps: list[Candidates], blank: int) -> dict[Spelling, float]:
    """The likeliest spellings, each with the probability of all the paths that give it."""
    paths: dict[tuple[Spelling, int], float] = {((), blank): 1.0}  # by spelling and last output
    for previous, candidates in pairwise([[], *steps]):
        if len(candidates) == len(previous) == 1 and candidates[0][0] == previous[0][0]:
            continue  # a certain repeat changes no path
        longer: dict[tuple[Spelling, int], float] = defaultdict(float)
        for (spelling, last), so_far in paths.items():
            for output, probability in candidates:
                longer[spelling if output in (blank, last) else (*spelling, output), output] += so_far * probability
        paths = dict(sorted(longer.items(), key=lambda path: -path[1])[:_BEAM]) if len(longer) > _BEAM else longer
    totals: dict[Spelling, float] = defaultdict(float)
    for (spelling, _), probability in paths.items():
        totals[spelling] += probability
    return totals


def _is_listed(spelling: Spelling, model: TrainedData) -> bool:
    """Whether it is in the model's word list, with or without punctuation around it."""
    inner = [index for index, output in enumerate(spelling) if model.letters[output] not in _PUNCTUATION]
    word = spelling[inner[0] : inner[-1] + 1] if inner else ()
    return model.word_list is not None and [model.letter_ids[output] for output in word] in model.word_list


def _best_word(steps: list[Candidates], model: TrainedData) -> tuple[str, float]:
    """The text and confidence of the likeliest spelling, once the word list and the script's rules are counted."""
    best_score, best_word = 0.0, ("", 0.0)
    for spelling, probability in sorted(_beam_search(steps, model.blank).items(), key=lambda pair: -pair[1]):
        if probability * _LISTED_ODDS <= best_score:
            break
        text, is_listed = "".join(model.letters[output] for output in spelling), _is_listed(spelling, model)
        score = probability * (_LISTED_ODDS if is_listed else _MALFORMED_ODDS if is_malformed(text) else 1)
        if score > best_score:
            penalty = 1 if is_listed or _NUMBER.fullmatch(text) else _UNLISTED_PENALTY
            confidence = max(100 + (_CONFIDENCE_SLOPE * math.log(probability) - _CONFIDENCE_OFFSET) * penalty, 0)
            best_score, best_word = score, (text, confidence)
    return best_word


def decode(probabilities: Floats, step_xs: Doubles, model: TrainedData) -> Iterator[OcrWord]:
    """The words of one line from left to right, each reaching from the space before it to the space after.

    `probabilities` has a row for each step. `step_xs` has the x position at which each step begins, and the last ends.
    """
    likeliest, candidates = probabilities.argmax(axis=1), _candidates(probabilities, model.blank)
    for before, after in pairwise([-1, *np.flatnonzero(likeliest == _SPACE).tolist(), len(likeliest)]):
        if (likeliest[before + 1 : after] != model.blank).any():
            text, confidence = _best_word(candidates[before + 1 : after], model)
            if text:
                yield OcrWord(text, step_xs[before + 1], step_xs[after], confidence)
