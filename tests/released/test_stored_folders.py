"""Folders that a release wrote still open, give the same results, and are built on without redoing work that
still holds. A corpus's pages are read and aligned again by a later reader and aligner, but keep their splits and
corrections.
"""

import csv
import json
import re
import shutil
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from rapidfuzz import fuzz

from sandarbha import UserError
from sandarbha.corpus import Corpus, add_to_corpus, draw_sample, export_corpus
from sandarbha.corpus.corrections.file import Correction, save_step
from sandarbha.files.location import Location
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index, open_index, train
from tests.released import write_folders as release
from tests.support import toy

pytestmark = pytest.mark.usefixtures("private_cache", "convert_in_process")

STORED = Path(__file__).with_name("format_1")
RESULTS = json.loads((STORED / "results.json").read_text("utf-8"))
ROUNDING = 1e-3
INT8_ERROR = 0.03  # in a cosine: int8 arithmetic differs between processors


def near(expected, tolerance=ROUNDING):
    """`expected`, with some room around each float in it."""
    if isinstance(expected, dict):
        return {key: near(value, tolerance) for key, value in expected.items()}
    if isinstance(expected, list):
        return [near(value, tolerance) for value in expected]
    return pytest.approx(expected, abs=tolerance) if isinstance(expected, float) else expected


def manifest(folder):
    return json.loads((folder / "manifest.json").read_text("utf-8"))


def written_since_release(folder):
    """The files that are new or were written again. A folder in which work was reused has none."""
    files = [file for file in folder.rglob("*") if file.is_file() and file.name != ".lock"]
    assert files, f"{folder} is empty"
    return sorted(str(file.relative_to(folder)) for file in files if file.stat().st_mtime != release.MODIFIED_SECONDS)


@pytest.fixture
def moved(tmp_path):
    """The folders, away from where they were written."""
    return shutil.copytree(STORED, tmp_path / "moved")


@pytest.fixture
def restored(shared_ray):
    """The folders where they were written and with the times they had, as the working directory."""
    if release.BUILD_FOLDER.resolve() != release.BUILD_FOLDER:
        pytest.skip(f"stored keys hold the path {release.BUILD_FOLDER}, which is a link here")
    with release.build_folder() as root:
        shutil.copytree(STORED, root, dirs_exist_ok=True)
        release.set_times(root)
        yield root


@pytest.mark.parametrize("name", ["corpus-text", "corpus-pdf"])
def test_a_corpus_gives_its_rows_and_exports(moved, tmp_path, name):
    corpus = Corpus.open(moved / name)
    assert corpus.problems == []
    assert release.corpus_rows(corpus) == RESULTS[name]["rows"]
    assert release.export_hashes(corpus, tmp_path / "exports") == RESULTS[name]["exports"]
    export_corpus(corpus, "datasets", tmp_path / "datasets")
    train_ids = [row["id"] for row in RESULTS[name]["rows"]["paragraphs"] if row["split"] == "train"]
    assert pq.read_table(tmp_path / "datasets/train.parquet")["id"].to_pylist() == train_ids


def test_a_corpus_without_confidences_is_rated_and_trained_on(moved, tmp_path):
    corpus = Corpus.open(moved / "corpus-text")
    assert draw_sample(corpus, tmp_path / "sheet.csv", 2) == 2
    assert train_lexicon(moved / "corpus-text", tmp_path / "lexicon", language="kn")["counts"]["pairs"] > 0
    with pytest.raises(UserError, match="gave rows no confidence"):
        export_corpus(corpus, "jsonl", tmp_path / "a.jsonl", min_confidence=0.5)


def without_folders(value):
    """Format 1 has whole paths, where a later corpus has only their ends."""
    return re.sub(r'"[^"]*/', '"', json.dumps(value))


def test_a_corpus_is_corrected_and_added_to_without_its_inputs(restored):
    released, folder = RESULTS["corpus-text"]["rows"], restored / "corpus-text"
    shutil.rmtree(folder / "work")
    last = released["paragraphs"][-1]
    save_step(Location.of(folder), [Correction(last["id"], "accept")])
    corpus = add_to_corpus(folder)
    by_id = {table: sorted(rows, key=str) for table, rows in release.corpus_rows(corpus).items()}
    assert by_id == {table: sorted(rows, key=str) for table, rows in released.items()} and corpus.problems == []
    assert [row["id"] for row in corpus.rows() if row["accepted"]] == [last["id"]]
    assert str(restored) not in json.dumps([corpus.manifest, list(corpus.rows())])
    corpus = add_to_corpus(folder, [toy.write_issue(restored / "more", "june", toy.paragraphs(3), ("en", "kn"))])
    assert release.corpus_rows(corpus)["paragraphs"][: len(released["paragraphs"])] == released["paragraphs"]
    assert {file["issue"] for file in corpus.manifest["inputs"]} == {"gazette", "june"}


def test_a_corpus_of_text_is_rebuilt_alike_from_its_stored_vectors(restored):
    corpus = release.build_example_corpus("text")
    assert len(written_since_release(restored / "corpus-text/work/vectors")) == 2  # the fixed row's other texts
    assert written_since_release(restored / "corpus-text/splits") == []
    assert release.corpus_rows(corpus) == near(RESULTS["corpus-text"]["rows"])
    assert all(0 <= row["confidence"] <= 1 for row in corpus.rows())
    for key in ("config", "models", "inputs", "pages", "counts", "problems"):
        assert without_folders(manifest(STORED / "corpus-text")[key]) == without_folders(corpus.manifest[key])
    release.set_times(restored)
    assert list(release.build_example_corpus("text").rows()) == list(corpus.rows())
    assert written_since_release(restored / "corpus-text/work") == []


def test_a_corpus_of_pdfs_is_read_again_and_keeps_its_splits_and_takes_corrections_by_its_ids(restored):
    released = RESULTS["corpus-pdf"]["rows"]["paragraphs"]
    fixed, dropped = sorted(released, key=lambda row: len(row["en"]))[-2:]
    text = fixed["te"].replace(".", "!")
    with open(restored / "corpus-pdf/corrections.csv", "w", encoding="utf-8", newline="") as file:
        lines = [("id", "action", "language", "text"), (fixed["id"], "fix", "te", text), (dropped["id"], "drop")]
        csv.writer(file).writerows(lines)
    corpus = release.build_example_corpus("pdf")
    rows = {row["en"]: row for row in corpus.rows()}
    assert corpus.problems == []
    assert [(row["en"], row["te"]) for row in rows.values() if row["corrected"]] == [(fixed["en"], text)]
    assert dropped["en"] not in rows
    for row in (row for row in released if row is not dropped):
        assert rows[row["en"]]["split"] == row["split"]
        assert fuzz.ratio(rows[row["en"]]["te"], row["te"]) > 90  # OCR may have changed
    for key in ("config", "models", "inputs"):
        assert without_folders(manifest(STORED / "corpus-pdf")[key]) == without_folders(corpus.manifest[key])


def test_ids_splits_and_corrections_hold_without_the_stored_work(restored):
    shutil.rmtree(restored / "corpus-text/work")
    corpus = release.build_example_corpus("text")
    rows = release.corpus_rows(corpus)["paragraphs"]
    assert rows == near(RESULTS["corpus-text"]["rows"]["paragraphs"], INT8_ERROR)
    assert [(row["id"], row["kn"]) for row in rows if row["corrected"]] == [
        ("gazette/en-ac9e33e53e-l3", release.CORRECTED_TEXT)
    ]
    assert "gazette/en-ac9e33e53e-l9" not in [row["id"] for row in rows]
    assert corpus.problems == []
    assert written_since_release(restored / "corpus-text/splits") == []


def test_an_index_gives_its_hits(moved):
    hits = release.search_results(open_index(moved / "index"))
    assert hits == near(RESULTS["index"])
    assert hits["Who cut the net?"][0]["id"] == "doves-and-net"


def best_hits(results):
    """Each query's best document and its best verse. A new index ranks by a later method, so its scores differ."""
    return {query: (best["id"], best["verses"][0]) for query, (best, *_) in results.items()}


def test_a_lexicon_makes_a_new_index_with_the_same_hits(moved, tmp_path):
    build_index(moved / "inputs/sanskrit/fables", tmp_path / "index", IndexSettings(lexicon=str(moved / "lexicon")))
    assert best_hits(release.search_results(open_index(tmp_path / "index"))) == best_hits(RESULTS["index"])


def test_a_lexicon_and_its_index_are_rebuilt_alike(restored):
    train_lexicon("inputs/sanskrit/pairs.tsv", "lexicon")
    release.build_example_index("index")
    for name, keys in (("lexicon", ("inputs", "counts")), ("index", ("inputs", "counts", "config", "lexicon"))):
        rebuilt, stored = manifest(restored / name), manifest(STORED / name)
        assert rebuilt["version"] != stored["version"]
        assert {key: rebuilt[key] for key in keys} == {key: stored[key] for key in keys}
    assert best_hits(release.search_results(open_index("index"))) == best_hits(RESULTS["index"])


def test_a_dense_index_gives_its_hits_and_is_rebuilt_from_its_stored_vectors(restored):
    before = release.search_results(open_index("dense-index"))
    for query, (best, *_) in RESULTS["dense-index"].items():  # close scores may swap places
        assert {hit["id"]: hit["score"] for hit in before[query]}[best["id"]] == near(best["score"], INT8_ERROR)
    rebuilt = release.build_example_index("dense-index")
    assert written_since_release(restored / "dense-index/kept") == []
    for key in ("inputs", "models", "counts"):
        assert rebuilt[key] == manifest(STORED / "dense-index")[key]
    assert release.search_results(open_index("dense-index")) == near(before)


@pytest.mark.parametrize("name", ["labeller", "neural-labeller"])
def test_a_labeller_gives_its_labels_and_summary(moved, name):
    assert release.labelled_order(moved / name, moved / "inputs") == near(RESULTS[name])


def test_a_translator_gives_its_translations(moved):
    assert release.translations(moved / "translator", moved / "inputs") == RESULTS["translator"]


def test_a_translated_folder_is_written_again_from_its_stored_lines(restored):
    (restored / "translations/english.txt").unlink()
    release.translate_folder()
    assert (restored / "translations/english.txt").read_text("utf-8").splitlines() == RESULTS["translator"]
    assert written_since_release(restored / "translations/.kept") == []


@pytest.mark.parametrize("name", release.RECIPES)
def test_a_finished_run_is_not_trained_again_and_refuses_another_config(restored, name):
    (model,) = train(f"inputs/{name}.yaml")
    assert model.manifest == manifest(STORED / name)
    assert written_since_release(restored / name) == []
    with pytest.raises(UserError, match=r"differs in training\.seed\."):
        train(f"inputs/{name}.yaml", ["training.seed=1"])


@pytest.mark.slow
@pytest.mark.parametrize("name", release.RECIPES)
def test_a_run_keeps_its_data_and_checkpoints_where_the_release_did(restored, name):
    """So a run that the release left unfinished is resumed."""
    shutil.rmtree(restored / name)
    train(f"inputs/{name}.yaml")
    assert release.run_keys(restored / name) == RESULTS["run keys"][name]
