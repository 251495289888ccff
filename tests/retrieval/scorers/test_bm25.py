"""BM25, against the rank-bm25 library."""

import math

import pytest
from rank_bm25 import BM25Okapi

from sandarbha.text.english import stems
from sandarbha.workflows import open_index
from tests.retrieval.helpers import index_texts
from tests.support import tiny


class WithLucenesIdf(BM25Okapi):
    def _calc_idf(self, counts):
        self.idf = {term: math.log(1 + (self.corpus_size - n + 0.5) / (n + 0.5)) for term, n in counts.items()}


@pytest.mark.parametrize(("scorer", "engine", "scale"), [("bm25", WithLucenesIdf, 2.5), ("rank-bm25", BM25Okapi, 1)])
def test_bm25_agrees_with_rank_bm25(tmp_path, scorer, engine, scale):
    texts = [row["en"] for row in tiny.rows(60, sentences=(1, 6))]
    index_texts(tmp_path, dict(enumerate(texts)), language="en")
    index, reference = open_index(tmp_path / "index", scorers={scorer: 1}), engine(list(map(stems, texts)))
    for row in tiny.rows(20, seed=1):
        expected = {str(n): score / scale for n, score in enumerate(reference.get_scores(stems(row["en"]))) if score}
        assert dict(index.rank(row["en"])) == pytest.approx(expected, rel=1e-5)
