"""The beam search from output probabilities to words."""

import itertools
from collections import Counter

import numpy as np
import pytest

from sandarbha.documents.ocr.lstm import decoding


def test_the_search_sums_every_path_as_ctc_does(monkeypatch):
    monkeypatch.setattr(decoding, "_BEAM", 1000)
    probabilities, blank, expected = np.random.default_rng(0).dirichlet(np.ones(3), 5), 2, Counter()
    for path in itertools.product(range(3), repeat=5):
        spelling = tuple(output for output, _ in itertools.groupby(path) if output != blank)
        expected[spelling] += probabilities[range(5), path].prod()
    assert decoding._beam_search([list(enumerate(row)) for row in probabilities], blank) == pytest.approx(expected)


@pytest.mark.parametrize(("probability_of_c", "expected"), [(0.7, "(house)"), (0.999, "(hcuse)")])
def test_a_listed_word_wins_unless_the_print_is_clear(english_model, probability_of_c, expected):
    output = english_model.letters.index
    probabilities = np.eye(len(english_model.letters), dtype=np.float32)[[output(letter) for letter in "(house)"]]
    probabilities[2, [output("c"), output("o")]] = probability_of_c, 1 - probability_of_c
    step_xs = np.arange(len(probabilities) + 1.0)
    assert [word.text for word in decoding.decode(probabilities, step_xs, english_model)] == [expected]
