"""Reading parallel text and configs, and fetching public data."""

import io
import tarfile
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sandarbha import UserError
from sandarbha.corpus import Settings, build_corpus, export_corpus
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.files.parallel import read_parallel
from sandarbha.translation.training.recipe import TranslationData
from sandarbha.translation.training.splits import split_rows
from sandarbha.workflows import get_data
from sandarbha.workflows.recipes import read_stages
from tests.support import ROOT, tiny, toy

CONFIGS = ROOT / "configs" / "translation"
PAIRS = [{"en": 'He said, "NA".', "kn": "ಅವನು ಹೇಳಿದ."}, {"en": "null", "kn": "ಶೂನ್ಯ"}]


def texts(source):
    return [row.texts for row in read_parallel(str(source))]


def stages(name, *overrides):
    file = Location.of(CONFIGS / name)
    return read_stages({key: value for key, value in read_config(file, overrides).items() if key != "sweep"}, file)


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
    found = [(row.split, row.texts) for row in read_parallel(str(tmp_path / "saved"))]
    assert found == [(split, pair) for split in ("train", "dev") for pair in PAIRS]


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
def test_faults_are_named(tmp_path, files, source, message):
    for name, content in files.items():
        (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(UserError, match=message):
        texts(tmp_path / source)


def test_a_built_corpus_and_its_exports_agree(tmp_path, model, shared_ray):
    toy.write_issue(tmp_path / "in", "a", toy.paragraphs(30), codes=("en", "kn"))
    corpus = build_corpus([tmp_path / "in"], tmp_path / "corpus", Settings(model=model))
    rows = list(read_parallel(str(tmp_path / "corpus")))
    wanted = sorted((row["split"], row["en"], row["kn"]) for row in corpus.rows())
    assert all(" ".join(pair["kn"] for pair in row.sentence_pairs) == row.texts["kn"] for row in rows)
    assert len(list(read_parallel(str(tmp_path / "corpus"), "sentences"))) == 90
    by_sentence = split_rows(TranslationData(train=str(tmp_path / "corpus"), table="sentences"))
    assert all(row.texts["en"].count(".") == (3 if row.split == "test" else 1) for row in by_sentence)
    for format, name in (("moses", "moses"), ("datasets", "datasets"), ("jsonl", "a.jsonl"), (None, "corpus")):
        if format:
            export_corpus(corpus, format, tmp_path / name)
        assert sorted((row.split, *row.texts.values()) for row in read_parallel(str(tmp_path / name))) == wanted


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


@pytest.mark.parametrize(
    "name", sorted({file.name for file in CONFIGS.glob("*.yaml")} - {"thesis.yaml", "laptop.yaml"})
)
def test_the_thesis_recipes_have_its_settings(name):
    chain = stages(name)
    assert chain[0].model.startswith("ai4bharat/IndicBART")
    assert [recipe.model for recipe in chain[1:]] == [recipe.output for recipe in chain[:-1]]
    for recipe in chain:
        own = recipe.training
        assert (own.learning_rate, own.warmup_steps, own.weight_decay, recipe.dropout) == (0.001, 16000, 1e-5, 0.1)


@pytest.mark.parametrize(
    ("strategy", "parts"),
    [
        ("Bi", ["kn-en", "ml-en", "ta-en", "te-en"]),
        ("fs", ["kn-en+te-en", "ml-en+ta-en"]),
        ("multi", ["kn-en+ml-en+ta-en+te-en"]),
    ],
)
def test_strategies(strategy, parts):
    assert list(stages("table-4.3.yaml", f"strategy={strategy}")[-1].parts()) == parts


def test_overrides_reach_earlier_stages_and_a_model_skips_them():
    first, second = stages("copara-fs-xx-en.yaml", "after.training.learning_rate=1e-4", "directions=Kannada-EN, te-en")
    assert (first.training.learning_rate, second.training.learning_rate) == (1e-4, 1e-3)
    assert second.directions == ["kn-en", "te-en"]
    assert [recipe.model for recipe in stages("copara-fs-xx-en.yaml", "model=mine")] == ["mine"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.learning_rte=1", "unknown key 'training.learning_rte'. Did you mean 'training.learning_rate'"),
        ("epochs=1", "Did you mean 'training.epochs'"),
        ("after.data.tain=x", "Did you mean 'after.data.train'"),
        ("directions=kn-xx", "Unknown language 'xx'"),
        ("training.epochs=0", "training.epochs: Input should be greater than 0"),
        ("task=translate", "Use one of: translation"),
        ("training.epochs", "not an override"),
        ("directions=[kn-en", "not valid YAML"),
    ],
)
def test_config_faults_are_named(override, message):
    with pytest.raises(UserError, match=message):
        stages("copara-bi-xx-en.yaml", override)


@pytest.mark.parametrize(
    ("text", "message"),
    [("a: 1\na: 2", "line 2.*set twice"), ("extends: a.yaml", "extends itself"), ("", "not a config")],
)
def test_yaml_that_would_mislead_is_refused(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_config(Location.of(tmp_path / "a.yaml"))


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return buffer.getvalue()


def test_data_get(tmp_path, waits):
    stems = ("train/pmi/en-kn/train", "train/cvit-pib/en-kn/train", "train/jw/en-kn/train", "dev/dev", "test/test")
    files = {
        "/wat": archive(
            {f"finalrepo/{stem}.{code}": f"{stem} {code}\n" for stem in stems for code in ("en", "kn", "or")}
        ),
        "/flores": archive(
            {f"f/{own}/{code}.{own}": code for own in ("dev", "devtest") for code in ("eng", "tam", "afr")}
        ),
        "/copara": "Index,English,Tamil\n0,one,ஒன்று\n".encode(),
    }
    files["/cut"], faults = files["/wat"][:200], [503]
    with tiny.serving(
        lambda path, *_: (faults.pop() if faults else 200 if path in files else 404, files.get(path))
    ) as url:
        assert list(get_data("copara", tmp_path / "copara", f"{url}/copara").values()) == [1]
        get_data("PMI/PIB", tmp_path / "wat", f"{url}/wat")
        get_data("flores", tmp_path / "flores", f"{url}/flores")
        for path, message in (("/cut", "not a whole tar"), ("/gone", "HTTP 404"), ("/flores", "no dev files")):
            with pytest.raises(UserError, match=message):
                get_data("pmi-pib", tmp_path / "bad", url + path)
    assert len(waits) == 1
    assert get_data("copara", tmp_path / "copara", f"{url}/copara")  # with the server gone
    found = {row.texts["kn"]: row.split for row in read_parallel(str(tmp_path / "wat"))}
    assert found == {f"{stem} kn": stem.split("/")[0] for stem in stems if "jw" not in stem}
    assert [(row.split, row.texts) for row in read_parallel(str(tmp_path / "flores"))] == [
        (split, {"en": "eng", "ta": "tam"}) for split in ("dev", "test")
    ]
