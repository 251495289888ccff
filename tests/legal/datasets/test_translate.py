"""Translating a labelled set."""

from dataclasses import replace
from pathlib import Path

import pytest

from sandarbha.legal.datasets.labelled import read_labelled
from tests.legal.samples import CUES
from tests.support import tiny, toy


@pytest.mark.slow
def test_a_translated_set_keeps_its_names_and_labels(toy_folder, model, tmp_path):
    from tests.retrieval.toy_collection import word_for_word

    with tiny.serving(word_for_word([])) as url:
        options = ["--to", "kn", "--translator", url, "--similarity-model", model, "--out", tmp_path]
        process = toy.run("legal", "translate", toy_folder / "en", *options)
    assert float(process.stdout.splitlines()[1].split()[1]) > 0.8, process.stderr
    expected = read_labelled([toy_folder / "indic/kn"])
    assert read_labelled([tmp_path]) == [
        replace(doc, sentences=[text[:-1] for text in doc.sentences]) for doc in expected
    ]
    assert len(Path(tmp_path, "ratings.csv").read_text().splitlines()) == 1 + 5 * len(CUES)
