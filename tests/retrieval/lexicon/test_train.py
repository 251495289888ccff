"""Learning a lexicon."""

import pytest

from sandarbha.retrieval import train_lexicon
from tests.retrieval.helpers import index_texts
from tests.support import tiny


@pytest.mark.parametrize("code", ["kn", "ml", "ta", "te"])
def test_other_languages(tmp_path, code):
    train_lexicon(tiny.write_rows(tmp_path / "pairs.jsonl", tiny.rows(600)), tmp_path / "lexicon", language=code)
    rows = tiny.rows(20, seed=1)
    index = index_texts(tmp_path, {n: row[code] for n, row in enumerate(rows)}, lexicon=str(tmp_path / "lexicon"))
    assert sum(index.rank(row["en"])[0][0] == str(n) for n, row in enumerate(rows)) >= 18


def test_a_lexicon_learns_from_train_rows_only(tmp_path):
    rows = [dict(sa="सिंहः वसति", en="lion", split="train"), dict(sa="गजः चलति", en="elephant", split="test")]
    manifest = train_lexicon(tiny.write_rows(tmp_path / "pairs.jsonl", rows), tmp_path / "lexicon")
    assert (manifest["counts"]["terms"], manifest["left_out"]) == (1, {"not in the train split": 1})
