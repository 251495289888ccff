"""LaBSE itself, and the package as users install it."""

import os
import shutil
import subprocess
import sys

import pytest
from rapidfuzz import fuzz

from sandarbha import DEFAULT_ENCODER
from sandarbha.corpus import Corpus
from sandarbha.models.encoder import Encoder
from sandarbha.models.hub import find_model
from tests.support import toy
from typeset import HERE, marked_lines

pytestmark = pytest.mark.slow


def test_int8_labse_agrees_with_sentence_transformers():
    from sentence_transformers import SentenceTransformer

    texts = [text for code in ("en", "kn", "ml", "ta", "te") for _, text in marked_lines(code)]
    vectors, _ = Encoder(find_model(DEFAULT_ENCODER), "int8").encode(texts)
    assert (vectors * SentenceTransformer(DEFAULT_ENCODER).encode(texts)).sum(axis=1).min() > 0.98


def test_the_wheel_builds_the_demo_from_another_folder(tmp_path):
    for name in ("platform", "pyproject.toml", "README.md"):
        (shutil.copytree if name == "platform" else shutil.copy)(HERE.parent / name, tmp_path / name)
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", tmp_path / "site", tmp_path]
    subprocess.run(install, check=True)
    shutil.copytree(HERE / "pdf", tmp_path / "elsewhere" / "pdf")
    options = {"cwd": tmp_path / "elsewhere", "env": os.environ | {"PYTHONPATH": str(tmp_path / "site")}}
    print_module_path = [sys.executable, "-c", "import sandarbha; print(sandarbha.__file__)"]
    assert subprocess.check_output(print_module_path, **options).decode().startswith(str(tmp_path / "site"))
    completed = toy.run("corpus", "build", "pdf", "--out", "corpus", **options)
    assert completed.returncode == 0, completed.stderr

    corpus = Corpus.open(tmp_path / "elsewhere" / "corpus")
    english, kannada = ([text for _, text in marked_lines(code)] for code in ("en", "kn"))
    expected = dict(zip(english[:-2], kannada[:-2], strict=True))
    expected[" ".join(english[-2:])] = " ".join(kannada[-2:])  # the last two paragraphs make one row
    rows = {row["en"]: row for row in corpus.rows()}
    assert rows.keys() == expected.keys()
    assert all(fuzz.ratio(rows[text]["kn"], translation) > 93 for text, translation in expected.items())
    assert [text for text, row in rows.items() if not row["te"]] == [english[7]]
    assert rows[english[4]]["ml"] == marked_lines("ml")[2][1]
    assert corpus.manifest["counts"]["articles"] == 3
