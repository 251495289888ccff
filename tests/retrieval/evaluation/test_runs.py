"""Making runs and scoring them."""

import pytest

from sandarbha import UserError
from sandarbha.retrieval import evaluate_runs
from tests.retrieval.helpers import QUESTIONS
from tests.support import tiny, toy


def test_a_batch_is_run_and_scored(tmp_path, fables):
    queries = tiny.write_rows(
        tmp_path / "q.jsonl", [{"_id": n, "text": query} for n, query in enumerate([*QUESTIONS, ""])]
    )
    process = toy.run("search", fables, "--queries", queries, "--run", run := tmp_path / "a.run")
    assert process.returncode == 0 and "Query 5: The query is empty" in process.stderr
    rows = "".join(f"{n}\t{name}\t1\n" for n, name in enumerate(QUESTIONS.values()))
    (qrels := tmp_path / "qrels.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    table = toy.run("evaluate", "retrieval", run, "--qrels", qrels, "--corpus", fables).stdout
    assert table.splitlines()[-3].split()[1::2] == ["100.00", "100.00", "100.00", "10.00"]
    qrels.write_text(f"{rows}1\tfox\t1\n")
    with pytest.raises(UserError, match="row 6: judges 'fox', which is not in the collection"):
        evaluate_runs([run], qrels, corpus=fables)
