"""Drawing a rating sheet, and reading it back."""

import statistics

import pytest

from sandarbha import UserError
from sandarbha.corpus import draw_sample, read_ratings
from tests.corpus.helpers import read_csv


def test_the_sample_has_one_group_from_each_range_of_lengths(corpus, tmp_path):
    assert draw_sample(corpus, tmp_path / "a.csv", size=6) == 6
    lengths = sorted(len(row["en"]) for row in corpus.rows())
    drawn = sorted(len(row["target"]) for row in read_csv(tmp_path / "a.csv") if row["pair"] == "kn-en")
    assert [lengths[10 * n] <= length <= lengths[10 * n + 9] for n, length in enumerate(drawn)] == [True] * 6
    with pytest.raises(UserError, match="may hold someone's ratings"):
        draw_sample(corpus, tmp_path / "a.csv")
    with pytest.raises(UserError, match="no row has a rating"):
        read_ratings([tmp_path / "a.csv"])


def test_ratings_are_normalised_for_each_rater(tmp_path):
    rows = "pair;rating;rater\nkn-en;3;A\nkn-en;5;a\nkn-en;4,5;A\nkn-en;0;B\nkn-en;2;B\nkn-en;;B\nta-en;4;C"
    (tmp_path / "a.csv").write_text(rows)
    by_pair = read_ratings([tmp_path / "a.csv"])
    expected = [0, 1, 0.75, 0, 1]
    spread = by_pair["kn-en"].normalised
    assert (spread.mean, spread.deviation) == pytest.approx((statistics.mean(expected), statistics.stdev(expected)))
    assert (by_pair["kn-en"].unrated, by_pair["ta-en"].normalised.mean) == (1, 0.8)
    (tmp_path / "a.csv").write_text(rows + "\nta-en;6;C")
    with pytest.raises(UserError, match="row 9: the rating '6'"):
        read_ratings([tmp_path / "a.csv"])
