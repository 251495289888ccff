"""Reading parallel text in each of its forms, and giving its rows their splits."""

from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sandarbha import UserError
from sandarbha.corpus import Settings, build_corpus, export_corpus
from sandarbha.files.parallel import read_parallel
from sandarbha.translation.training.recipe import TranslationData
from sandarbha.translation.training.splits import split_rows
from tests.support import tiny, toy

PAIRS = [{"en": 'He said, "NA".', "kn": "ಅವನು ಹೇಳಿದ."}, {"en": "null", "kn": "ಶೂನ್ಯ"}]


def texts(source):
    return [row.texts for row in read_parallel(str(source))]


@pytest.mark.parametrize(
    ("files", "source"),
    [
        (
            {"a.csv": '\ufeffIndex,English,English Tokens,Kannada\n0,"He said, ""NA"".",5,ಅವನು ಹೇಳಿದ.\n1,null,1,ಶೂನ್ಯ'},
            "a.csv",
        ),
        ({"a.tsv": 'A title\nKN\ten\nಅವನು ಹೇಳಿದ.\tHe said, "NA".\n\nಶೂನ್ಯ\tnull\n'}, "a.tsv"),
        ({"a.en-kn.tsv": 'He said, "NA".\tಅವನು ಹೇಳಿದ.\r\nnull\tಶೂನ್ಯ\r\n'}, "a.en-kn.tsv"),
        ({"a.en": 'He said,\u2028"NA".\nnull\n\n', "a.kn": "ಅವನು ಹೇಳಿದ.\r\nಶೂನ್ಯ"}, "a"),
        ({"a.eng_Latn.txt": 'He said, "NA".\nnull', "a.kan_Knda.txt": "ಅವನು ಹೇಳಿದ.\nಶೂನ್ಯ"}, "a.kan_Knda.txt"),
        ({"a.en": 'He said, "NA".\nnull', "a.kn": "ಅವನು ಹೇಳಿದ.\nಶೂನ್ಯ"}, "."),
    ],
)
def test_every_form_gives_the_same_rows(tmp_path, files, source):
    for name, content in files.items():
        (tmp_path / name).write_bytes(content.encode())
    assert texts(tmp_path / source) == PAIRS


def test_the_hubs_form(tmp_path):
    import datasets

    records = [{"translation": pair} for pair in PAIRS]
    pq.write_table(pa.Table.from_pylist(records), tmp_path / "a.parquet")
    splits = {name: datasets.Dataset.from_list(records) for name in ("train", "validation")}
    datasets.DatasetDict(splits).save_to_disk(tmp_path / "saved")
    assert texts(tmp_path / "a.parquet") == PAIRS
    rows = [(row.split, row.texts) for row in read_parallel(str(tmp_path / "saved"))]
    assert rows == [(split, pair) for split in ("train", "dev") for pair in PAIRS]


@pytest.mark.parametrize(
    ("files", "source", "message"),
    [
        ({"a.en": "1\n2\n3\n", "a.kn": "1\n2\n"}, "a", r"a\.en has 3 lines, but .*a\.kn has 2"),
        ({"a.en": "1\n"}, "a.en", "no partner"),
        ({"a.tsv": "one\tಒಂದು\n"}, "a.tsv", "no header row"),
        ({"a.csv": "en,kn,split\none,ಒಂದು,tset\n"}, "a.csv", "row 2: its split is 'tset'"),
        ({"a.csv": "en,English,kn\na,b,c\n"}, "a.csv", "two columns for English"),
        ({"a.parquet": "PAR1"}, "a.parquet", "does not open as Parquet"),
        ({"a.jsonl": '{"en": "a"}\n[1]'}, "a.jsonl", "line 2"),
        ({}, "a.csv", "no such file"),
        ({"newstest2014.csv": "en,kn\na,b", "extra.csv": "en,kn\nc,d"}, ".", "named for a split, but not extra.csv"),
    ],
)
def test_a_malformed_source_is_refused_with_its_cause(tmp_path, files, source, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(UserError, match=message):
        texts(tmp_path / source)


def test_a_built_corpus_and_its_exports_agree(tmp_path, model, shared_ray):
    toy.write_issue(tmp_path / "in", "a", toy.paragraphs(30), codes=("en", "kn"))
    corpus = build_corpus([tmp_path / "in"], tmp_path / "corpus", Settings(model=model))
    rows = list(read_parallel(str(tmp_path / "corpus")))
    expected = sorted((row["split"], row["en"], row["kn"]) for row in corpus.rows())
    assert all(" ".join(pair["kn"] for pair in row.sentence_pairs) == row.texts["kn"] for row in rows)
    assert len(list(read_parallel(str(tmp_path / "corpus"), "sentences"))) == 90
    by_sentence = split_rows(TranslationData(train=str(tmp_path / "corpus"), table="sentences"))
    assert all(row.texts["en"].count(".") == (3 if row.split == "test" else 1) for row in by_sentence)
    for export_format, name in (("moses", "moses"), ("datasets", "datasets"), ("jsonl", "a.jsonl"), (None, "corpus")):
        if export_format:
            export_corpus(corpus, export_format, tmp_path / name)
        assert sorted((row.split, *row.texts.values()) for row in read_parallel(str(tmp_path / name))) == expected


def test_a_hashed_split_is_alike_in_every_language(tmp_path):
    rows = tiny.rows(2000)
    splits = {}
    for code in ("kn", "te"):
        file = tiny.write_rows(tmp_path / f"{code}.jsonl", [{code: row[code], "en": row["en"]} for row in rows])
        splits[code] = [row.split for row in split_rows(TranslationData(train=file))]
    assert splits["kn"] == splits["te"]
    assert {name: count / 2000 for name, count in Counter(splits["kn"]).items()} == pytest.approx(
        {"train": 0.85, "dev": 0.1, "test": 0.05}, abs=0.02
    )


def test_a_document_stays_in_one_split_and_its_rows_join_into_paragraphs(tmp_path):
    records = [row | {"document": index // 5} for index, row in enumerate(tiny.rows(500))]
    rows = list(split_rows(TranslationData(train=tiny.write_rows(tmp_path / "a.jsonl", records), rows_per_paragraph=3)))
    assert [len(row.sentence_pairs) for row in rows] == [3, 2] * 100
    assert len({(row.document, row.split) for row in rows}) == 100
    assert {row.split for row in rows} == {"train", "dev", "test"}
