"""The default scorer: questions through the lexicon, and names by their sound."""

import pytest

from sandarbha.workflows import open_index
from tests.retrieval.helpers import QUESTIONS, index_texts


def marked_words(verse):
    return [verse.text[start:end] for start, end in verse.marks]


def test_questions_find_their_fables_and_verses(fables):
    index = open_index(fables)
    assert {question: index.search(question)[0].id for question in QUESTIONS} == QUESTIONS
    verse = index.search("Who cut the net?", iast=True)[0].verses[0]
    assert (verse.reference, marked_words(verse)) == ("3", ["jālam", "acchinat"])


@pytest.mark.parametrize(
    "query",
    "Chitragriva chitragreeva Citragrīva CHITRAGRIVA citragrIva Chitragriv Chitragrivas Chitregriva चित्रग्रीव "
    "ಚಿತ್ರಗ್ರೀವ ചിത്രഗ്രീവ".split(),
)
def test_a_name_in_any_spelling(fables, query):
    hit = open_index(fables).search(query)[0]
    assert (hit.id, marked_words(hit.verses[0])) == ("doves-and-net", ["चित्रग्रीवो"])


def test_two_documents_give_two_hits_and_nothing_is_cut_off(tmp_path, lexicon):
    index = index_texts(tmp_path, {"a": "वनं गच्छति ॥\n" * 2000 + "श्री कृष्णः ॥ ९९ ॥", "b": "वनं गच्छति"}, lexicon=lexicon)
    for query in ("sri", "śrī", "श्री", "shree", "Krishna", "Krsna", "Krushna", "kRSNa", "kfzRa"):
        assert [(hit.id, hit.verses[0].reference) for hit in index.search(query)] == [("a", "99")], query
    assert len(index.search("गच्छति", 10)) == 2
