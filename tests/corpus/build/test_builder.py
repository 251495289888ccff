"""Builds on a real Ray, with a tiny model and made-up languages."""

import json
import shutil

import pyarrow.parquet as pq
import pytest

from sandarbha import UserError
from sandarbha.corpus import Corpus, Settings, build_corpus, export_corpus
from sandarbha.corpus.dataset.tables import TABLES
from sandarbha.files.location import Location
from tests.support import toy
from typeset import HERE

pytestmark = pytest.mark.usefixtures("shared_ray")
CODES = ("en", "kn", "ta")


def texts(corpus, table="paragraphs"):
    return [tuple(row[code] for code in corpus.languages) for row in corpus.rows(table)]


def whole(paragraph, codes=CODES):
    return tuple(toy.text(paragraph, code) if code in codes else None for code in CODES)


def stamps(folder):
    return {file: file.stat().st_mtime_ns for file in (folder / "work").rglob("*.*")}


def test_merged_split_missing_and_moved_paragraphs(tmp_path, model):
    p = toy.paragraphs(13)
    editions = {
        "en": [*p[:4], *p[5:12]],
        "kn": [p[0] + p[1], *p[2:7], *p[8:12], p[7]],
        "ta": [*p[:2], p[2][:1], p[2][1:], *p[3:10], p[12], p[11]],
    }
    corpus = build_corpus([toy.write_issue(tmp_path / "in", "a", editions)], tmp_path / "out", Settings(model=model))
    expected = [whole(p[0] + p[1]), whole(p[2]), whole(p[3]), whole(p[4], ("kn", "ta")), *map(whole, p[5:10])]
    assert sorted(texts(corpus), key=str) == sorted([*expected, whole(p[10], ("en", "kn")), whole(p[11])], key=str)
    assert [(row["ta"], row["reason"]) for row in corpus.rows("rejected")] == [
        (toy.text(p[12], "ta"), "no other edition has it")
    ]
    assert (toy.sentence(p[7][1], "en"), toy.sentence(p[7][1], "kn"), None) in texts(corpus, "sentences")
    sources = [(source["language"], source["line"]) for source in next(corpus.rows())["sources"]]
    assert sources == [("en", 1), ("en", 2), ("kn", 1), ("ta", 1), ("ta", 2)]
    assert corpus.problems == []


def test_text_without_breaks_is_grouped_by_sentence_and_needs_no_english(tmp_path, model):
    (speech,) = toy.paragraphs(1, sentences=60)
    folder = toy.write_issue(tmp_path / "in", "a", [speech], codes=("kn", "ta"))
    corpus = build_corpus([folder], tmp_path / "out", Settings(model=model))
    assert texts(corpus) == [(toy.sentence(meanings, "kn"), toy.sentence(meanings, "ta")) for meanings in speech]


def test_one_more_issue_redoes_nothing_and_moves_no_row(tmp_path, model):
    folder, out, settings = tmp_path / "in", tmp_path / "out", Settings(model=model)
    old = toy.paragraphs(90)
    first = list(build_corpus([toy.write_issue(folder, "b", old)], out, settings).rows())
    before = stamps(out)
    # The new issue comes first by name, and reprints the old one under other article breaks.
    toy.write_issue(folder, "a", toy.paragraphs(4, seed=1) + old, article_length=4)
    corpus = build_corpus([folder], out, settings)
    rows = {row["id"]: row for row in corpus.rows()}
    assert before.items() <= stamps(out).items()
    assert len({row["split"] for row in first}) > 1 and len({(row["article"], row["split"]) for row in first}) == 30
    for row in first:
        now = rows[row["id"]]
        assert now["split"] == row["split"] == rows[now["duplicate_of"]]["split"]
    assert all(pair["split"] == rows[pair["paragraph"]]["split"] for pair in corpus.rows("sentences"))
    for table in TABLES:
        assert pq.read_table(out / table).num_rows == corpus.manifest["counts"][table]


def test_corrections_survive_a_rebuild_and_stale_ones_are_reported(tmp_path, model):
    p, out, settings = toy.paragraphs(4), tmp_path / "out", Settings(model=model)
    folder = toy.write_issue(tmp_path / "in", "a", p)
    ids = [row["id"] for row in build_corpus([folder], out, settings).rows()]
    shorter = toy.text(p[1][:2], "kn")
    lines = f"id,action,language,text\n{ids[0]},drop\n{ids[1]},Fix,Kannada,{shorter}\n{ids[2]},drop,ta\na/gone,drop"
    (tmp_path / "fixes.csv").write_text(lines, "utf-8")
    build_corpus([folder], out, settings, corrections=tmp_path / "fixes.csv")
    shutil.rmtree(out / "work")
    corpus = build_corpus([folder], out, settings)
    assert texts(corpus) == [(whole(p[1])[0], shorter, whole(p[1])[2]), whole(p[2], ("en", "kn")), whole(p[3])]
    assert [row["corrected"] for row in corpus.rows()] == [True, True, False]
    assert toy.sentence(p[1][2], "kn") not in {row["kn"] for row in corpus.rows("sentences")}
    assert {row["reason"] for row in corpus.rows("rejected")} == {
        "dropped by a correction",
        "no kn sentence matches it",
    }
    assert len(corpus.problems) == 1 and "row 5: no paragraph has the id 'a/gone'" in corpus.problems[0]


def test_a_fix_leaves_other_corrections_and_rejections_alone(tmp_path, model):
    p, out, settings = toy.paragraphs(3, sentences=5), tmp_path / "out", Settings(model=model)
    folder = toy.write_issue(tmp_path / "in", "a", {"en": p, "kn": p, "ta": [p[0][:1], p[1][:4], p[2]]})
    first, _, last = build_corpus([folder], out, settings).rows()
    assert first["ta"] is None
    (out / "corrections.csv").write_text(f"id,action\n{last['id']},drop")
    (tmp_path / "more.csv").write_text(f"id,action,language,text\n{first['id']},fix,en,{first['en']} Too.")
    corpus = build_corpus([folder], out, settings, corrections=tmp_path / "more.csv")
    assert texts(corpus) == [(first["en"] + " Too.", first["kn"], None), (*whole(p[1])[:2], toy.text(p[1][:4], "ta"))]
    unmatched = [row["kn"] for row in corpus.rows("rejected") if row["reason"] == "no ta sentence matches it"]
    assert toy.sentence(p[1][4], "kn") in unmatched
    assert [row["lacking"] for row in corpus.rows("articles")] == [{"en": 0, "kn": 0, "ta": 1}]


def test_the_token_limit_and_the_strict_sentence_rule(tmp_path, model):
    (long,), (short,) = toy.paragraphs(1, sentences=8), toy.paragraphs(1, seed=1)
    editions = {"en": [long, short], "kn": [long, [short[0] + short[1], short[2]]]}
    folder = toy.write_issue(tmp_path / "in", "a", editions, codes=("en", "kn"))
    settings = Settings(model=model, max_tokens=50, tokenizer=model, strict_sentences=True)
    corpus = build_corpus([folder], tmp_path / "out", settings)
    assert [row["tokens"]["kn"] for row in corpus.rows()] == [sum(map(len, short)) + 2]
    assert texts(corpus, "sentences") == [(toy.sentence(short[2], "en"), toy.sentence(short[2], "kn"))]
    assert [row["reason"] for row in corpus.rows("rejected")] == ["over 50 tokens", "not one to one"]


def test_coparas_csv_keeps_its_rows(tmp_path, model):
    p, settings = toy.paragraphs(5), Settings(model=model)
    folder = toy.write_issue(tmp_path / "in", "a", {"en": p, "kn": p, "ta": p[1:]})
    built = build_corpus([folder], tmp_path / "out", settings)
    export_corpus(built, "copara", tmp_path / "Paragraphs.csv")
    again = build_corpus([tmp_path / "Paragraphs.csv"], tmp_path / "again", settings)
    assert texts(again) == texts(built) and len(texts(built)) == 5
    assert texts(again, "sentences") == texts(built, "sentences")


def test_bad_editions_are_skipped_and_a_failed_rebuild_keeps_the_last_corpus(tmp_path, model):
    p, out, settings = toy.paragraphs(3), tmp_path / "out", Settings(model=model)
    folder = toy.write_issue(tmp_path / "in", "a", p, codes=("en", "kn"))
    (folder / "a_ml.pdf").write_bytes(b"%PDF-1.4 cut short")
    (folder / "a_te.txt").write_text(toy.text(p[0], "ta"), "utf-8")
    shutil.copy(HERE / "pdf" / "gazette_kn.pdf", folder / "a_ta.pdf")
    corpus = build_corpus([folder], out, settings)
    causes = ["a_ml.pdf: is damaged", "a_ta.pdf: does not read as Tamil", "a_te.txt: is given as Telugu, but is"]
    assert all(cause in problem for cause, problem in zip(causes, corpus.problems, strict=True))
    assert all(cause in (out / "report.html").read_text("utf-8") for cause in causes)
    (folder / "a_kn.txt").write_text("")
    with pytest.raises(UserError, match=r"a_kn\.txt: is empty"):
        build_corpus([folder], out, settings)
    assert texts(Corpus.open(out)) == [whole(paragraph)[:2] for paragraph in p]


@pytest.mark.parametrize("resource", ["cpus", "gpus"])
def test_asking_for_too_much_fails_at_once(tmp_path, model, resource):
    folder = toy.write_issue(tmp_path / "in", "a", toy.paragraphs(1))
    with pytest.raises(UserError, match=r"999 .PUs were asked for"):
        build_corpus([folder], tmp_path / "out", Settings(model=model), **{resource: 999})


def test_an_object_store_as_input_and_output(tmp_path, model, bucket):
    source, out, p = bucket("in"), bucket("out"), toy.paragraphs(3)
    Location.of(toy.write_issue(tmp_path, "a", p)).copy_folder_to(Location.of(source))
    build_corpus([source], out, Settings(model=model))
    corpus = Corpus.open(out)
    assert texts(corpus) == list(map(whole, p))
    assert next(corpus.rows())["sources"][0]["file"] == "s3://shelf/in/a_en.txt"
    assert "hush" not in json.dumps(corpus.manifest)
