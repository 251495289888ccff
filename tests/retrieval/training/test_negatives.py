"""Drawing negatives."""

from hypothesis import given
from hypothesis import strategies as st

from sandarbha.retrieval.training.negatives import draw_negatives
from sandarbha.retrieval.training.pairs import Query


@given(st.sets(st.integers(0, 9), min_size=1), st.lists(st.integers(0, 9)), st.integers(0, 12))
def test_a_known_positive_is_never_a_negative(positives, hard, count):
    drawn = draw_negatives(Query("", "q", "", positives=list(positives)), hard, count, documents=10, seed=0)
    assert len(drawn) == len(positives)
    assert all(
        len(set(negatives) - positives) == len(negatives) == min(count, 10 - len(positives)) for negatives in drawn
    )
    preferred = [document for document in dict.fromkeys(hard) if document not in positives][:count]
    assert drawn[0][: len(preferred)] == preferred
