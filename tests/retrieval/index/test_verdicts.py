"""Weak hits, and the words that a hit lacks."""

import pytest

from sandarbha.workflows import open_index
from tests.retrieval.helpers import index_texts
from tests.retrieval.toy_collection import LAST_SENTENCES


@pytest.mark.parametrize("query", ["Who cut the net?", "Who fell from the sky?", "Chitragriva", "चित्रग्रीव", "lion"])
def test_a_query_that_is_all_there_is_not_weak(fables, query):
    hit = open_index(fables).search(query)[0]
    assert (hit.weak, hit.unmatched) == (False, [])


def test_a_small_lexicon_may_lack_one_everyday_word(fables):
    hit = open_index(fables).search("Who saw a reflection in a well?")[0]
    assert (hit.id, hit.weak, hit.unmatched) == ("lion-and-hare", False, ["saw"])


def test_one_shared_word_does_not_answer_another_subject(fables):
    hits = open_index(fables).search("How do I stop water leaking from my dishwasher?")
    assert all(hit.weak for hit in hits)
    assert hits[0].unmatched == ["stop", "leaking", "dishwasher"]


def test_each_hit_is_judged_by_itself(fables):
    best, *others = open_index(fables).search("the crow, the pot, the stones and the water")
    assert (best.id, best.weak) == ("crow-and-pot", False)
    assert others and all(hit.weak and hit.unmatched for hit in others)


def test_a_documents_own_english_counts(tmp_path):
    texts = {"a": "The printer jammed.\nNobody had spare toner.", "b": "A printer was sold.", "c": "Rain fell."}
    hits = index_texts(tmp_path, texts, language="en").search("Why did the printer jam?")
    assert [(hit.id, hit.weak, hit.unmatched) for hit in hits] == [("a", False, []), ("b", True, ["jam"])]


def test_words_that_only_a_neural_model_reads_are_not_called_unmatched(dense_index):
    hit = open_index(dense_index).search(LAST_SENTENCES[0].lower())[0]
    assert (hit.weak, hit.unmatched) == (False, [])
