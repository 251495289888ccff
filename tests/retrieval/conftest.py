"""Lexicons and indexes that several test modules read. No test may change them."""

import pytest

from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index
from tests.retrieval.helpers import FABLES, PAIRS
from tests.retrieval.toy_collection import build_toy_index


@pytest.fixture(scope="session")
def lexicon(tmp_path_factory):
    train_lexicon(PAIRS, folder := tmp_path_factory.mktemp("search") / "lexicon")
    return str(folder)


@pytest.fixture(scope="session")
def fables(lexicon, tmp_path_factory):
    build_index(FABLES, folder := tmp_path_factory.mktemp("search") / "index", IndexSettings(lexicon=lexicon))
    return folder


@pytest.fixture(scope="session")
def dense_index(shared_ray, model, tmp_path_factory):
    """The toy collection, embedded once. A rebuild of a copy finds the vectors cached, and runs nothing on Ray."""
    return build_toy_index(tmp_path_factory.mktemp("dense"), models=[model])
