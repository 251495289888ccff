"""Refusing queries, and what a search imports."""

import subprocess
import sys

import pytest

from sandarbha.retrieval import QueryError
from sandarbha.workflows import open_index


@pytest.mark.parametrize(
    ("query", "message"), [(" ?", "is empty"), ("zzz qqq", "No word"), ("of the", "No word"), ("a " * 3000, "limit")]
)
def test_queries_that_cannot_be_answered(fables, query, message):
    with pytest.raises(QueryError, match=message):
        open_index(fables).search(query)


def test_a_lexical_search_imports_neither_torch_nor_ray(fables):
    command = [sys.executable, "-X", "importtime", "-m", "sandarbha", "search", fables, "Who cut the net?"]
    process = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "numpy" in imported and not imported & {"torch", "ray", "transformers"}
    assert process.stdout.startswith("1. doves-and-net") and "**अच्छिनत्**" in process.stdout
