"""Exports, ratings and the report, each read by someone else's code."""

import csv
import json
import statistics
from collections import Counter

import pytest

from sandarbha import UserError
from sandarbha.corpus import Settings, build_corpus, draw_sample, export_corpus, read_ratings
from sandarbha.text.splits import hashed_split
from tests.support import toy
from typeset import browser

MARKUP = "<script>document.title='run'</script> & <b>"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory, shared_ray, model):
    folder = tmp_path_factory.mktemp("outputs")
    p = [toy.paragraphs(1, seed, sentences=1 + seed % 6)[0] for seed in range(60)]
    toy.write_issue(folder / "in", "a", {"en": p, "kn": p, "ta": p[:-1]})
    (folder / "in" / "<img src=x>.pdf").write_text("x")
    settings = Settings(model=model)
    first = next(build_corpus([folder / "in"], folder / "out", settings).rows())
    (folder / "out" / "corrections.csv").write_text(f"id,action,language,text\n{first['id']},fix,en,={MARKUP}")
    return build_corpus([folder / "in"], folder / "out", settings)


def sheet(file):
    with open(file, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def test_jsonl_is_the_rows_as_they_are(corpus, tmp_path):
    export_corpus(corpus, "jsonl", tmp_path / "a.jsonl")
    assert list(map(json.loads, (tmp_path / "a.jsonl").read_text("utf-8").splitlines())) == list(corpus.rows())


def test_tmx_loads_in_translate_toolkit(corpus, tmp_path):
    from translate.storage.tmx import tmxfile

    export_corpus(corpus, "tmx", tmp_path / "a.tmx")
    units = tmxfile.parsefile(str(tmp_path / "a.tmx")).units
    assert [(u.source, u.gettarget("ta")) for u in units] == [(row["en"], row["ta"]) for row in corpus.rows()]
    assert MARKUP in units[0].source


def test_exports_load_in_datasets(corpus, tmp_path):
    from datasets import load_dataset

    cache = str(tmp_path / "cache")
    for name, format in (("set", "datasets"), ("a.jsonl", "jsonl"), ("a.csv", "copara")):
        export_corpus(corpus, format, tmp_path / name)
    loaded = load_dataset(str(tmp_path / "set"), cache_dir=cache)
    found = {row["id"]: (split, row["ta"]) for split in loaded for row in loaded[split]}
    assert found == {row["id"]: (row["split"].replace("dev", "validation"), row["ta"]) for row in corpus.rows()}
    for reader, name, column in (("json", "a.jsonl", "kn"), ("csv", "a.csv", "Kannada")):
        loaded = load_dataset(reader, data_files=str(tmp_path / name), cache_dir=cache)["train"]
        assert list(loaded[column]) == [row["kn"] for row in corpus.rows()]
    assert sheet(tmp_path / "a.csv")[0]["English"].startswith("'=")


def test_moses_files_are_parallel_line_by_line(corpus, tmp_path):
    export_corpus(corpus, "moses", tmp_path, "sentences")
    export_corpus(corpus, "moses", tmp_path, "articles")
    sides = [(tmp_path / f"train.kn-ta.{code}").read_text("utf-8").splitlines() for code in ("kn", "ta")]
    rows = [row for row in corpus.rows("articles") if row["split"] == "train"]
    assert sides == [[row[code].replace("\n\n", " ") for row in rows] for code in ("kn", "ta")]


def test_splits_are_85_10_5():
    counts = Counter(hashed_split(f"article {number}") for number in range(20_000))
    assert [counts[split] / 20_000 for split in range(3)] == pytest.approx([0.85, 0.10, 0.05], abs=0.01)


def test_the_sample_has_one_group_from_each_range_of_lengths(corpus, tmp_path):
    assert draw_sample(corpus, tmp_path / "a.csv", size=6) == 6
    lengths = sorted(len(row["en"]) for row in corpus.rows())
    drawn = sorted(len(row["target"]) for row in sheet(tmp_path / "a.csv") if row["pair"] == "kn-en")
    assert [lengths[10 * n] <= length <= lengths[10 * n + 9] for n, length in enumerate(drawn)] == [True] * 6
    with pytest.raises(UserError, match="may hold someone's ratings"):
        draw_sample(corpus, tmp_path / "a.csv")
    with pytest.raises(UserError, match="no row has a rating"):
        read_ratings([tmp_path / "a.csv"])


def test_ratings_are_normalised_for_each_rater(tmp_path):
    rows = "pair;rating;rater\nkn-en;3;A\nkn-en;5;a\nkn-en;4,5;A\nkn-en;0;B\nkn-en;2;B\nkn-en;;B\nta-en;4;C"
    (tmp_path / "a.csv").write_text(rows)
    table, expected = read_ratings([tmp_path / "a.csv"]), [0, 1, 0.75, 0, 1]
    spread = table["kn-en"].normalised
    assert (spread.mean, spread.deviation) == pytest.approx((statistics.mean(expected), statistics.stdev(expected)))
    assert (table["kn-en"].unrated, table["ta-en"].normalised.mean) == (1, 0.8)
    (tmp_path / "a.csv").write_text(rows + "\nta-en;6;C")
    with pytest.raises(UserError, match="row 9: the rating '6'"):
        read_ratings([tmp_path / "a.csv"])


def test_the_report_in_a_browser(corpus):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page(viewport={"width": 390, "height": 800})
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto(f"file://{corpus.report}")
        assert requests == [f"file://{corpus.report}"]
        assert page.title() == "Corpus report"
        assert MARKUP in page.locator(".texts").first.inner_text()
        assert "<img src=x>.pdf: its name gives no language" in page.locator(".problems").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        assert page.locator("svg").count() == 3
        cells = page.locator("section:has-text('table 3.1') tr:has-text('Kannada') td").all_inner_texts()
        words = statistics.mean(len(row["kn"].split()) for row in corpus.rows())
        assert cells == ["Kannada", "60", f"{words + 3.5:.1f}", f"{words:.1f}", "3.5"]
