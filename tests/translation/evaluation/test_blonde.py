"""BlonDe, against its paper's formula."""

import numpy as np
import pytest

from sandarbha.translation.evaluation import blonde


def test_blonde_on_a_case_worked_by_hand():
    import spacy

    def counts(tagged):
        words, tags = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
        people = ["B-PERSON" if tag == "NNP" else "O" for tag in tags]
        return blonde.span_counts(spacy.tokens.Doc(spacy.blank("en").vocab, list(words), tags=list(tags), ents=people))

    hypothesis = counts("Ravi/NNP came/VBD but/CC he/PRP sees/VBZ her/PRP")
    reference = counts("Ravi/NNP came/VBD but/CC he/PRP saw/VBD him/PRP so/RB")
    totals = np.array(blonde.overlaps(hypothesis, reference))
    # People, tenses, pronouns and markers; then 1- to 4-grams.
    precisions = [1, 1 / 2, 1 / 2, 1, 4 / 6, 3 / 5, 2 / 4, 1 / 3]
    recalls = [1, 1 / 2, 1 / 2, 1 / 2, 4 / 7, 3 / 6, 2 / 5, 1 / 4]
    for count in (4, 8):
        precision, recall = (np.prod(ratios[:count]) ** (1 / count) for ratios in (precisions, recalls))
        assert blonde.f1(totals, count == 4) == pytest.approx(200 * precision * recall / (precision + recall))
