"""Ranking sentences by centrality."""

import pytest

from sandarbha.legal.orders.reader import read_order
from sandarbha.legal.summaries.extractive import lexrank, textrank, tfidf_rows
from tests.legal.samples import ORDER, sentence_texts


def test_lexrank_is_pagerank_over_the_cosines():
    import networkx

    sentences = sentence_texts(read_order(ORDER))[3:12]
    cosines = (tfidf_rows(sentences) @ tfidf_rows(sentences).T).toarray()
    graph = networkx.from_numpy_array(cosines)
    graph.remove_edges_from(list(networkx.selfloop_edges(graph)))
    assert lexrank(sentences) == pytest.approx(list(networkx.pagerank(graph, tol=1e-10).values()), abs=1e-4)


@pytest.mark.parametrize("rank", [lexrank, textrank])
def test_indic_words_match_whatever_their_endings(rank):
    assert rank(["ಕಂಪನಿಯ ಲೆಕ್ಕ", "ಕಂಪನಿಗೆ ಷೇರುಗಳನ್ನು", "ಷೇರುಗಳ ಬೆಲೆ", "ಮಳೆ ಬಂತು"]).argmax() == 1
