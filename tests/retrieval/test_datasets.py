"""Public data sets, in the form in which they are published."""

from sandarbha.retrieval import IndexSettings, evaluate_runs, train_lexicon
from sandarbha.retrieval.datasets import ANVESHANA_FILES
from sandarbha.workflows import build_index, get_data
from tests.retrieval.helpers import FABLES
from tests.support import tiny, toy


def test_anveshanas_files_serve_as_collection_queries_and_judgements(tmp_path, lexicon):
    lion, doves = ((FABLES / f"{name}.txt").read_text() for name in ("lion-and-hare", "doves-and-net"))
    table = f'query,document,label\nA lion,"{lion}",1\nA net,"{lion}",0\nA net,"{doves}",1\n'.encode()
    with tiny.serving(lambda *_: (200, table)) as url:
        assert list(get_data("anveshana", tmp_path / "data", url).values()) == [3, 3, 3]
    assert build_index(tmp_path / "data", tmp_path / "i", IndexSettings(lexicon=lexicon))["counts"]["documents"] == 2
    test = tmp_path / "data" / ANVESHANA_FILES[-1]
    assert toy.run("search", tmp_path / "i", "--queries", test, "--run", tmp_path / "a.run").returncode == 0
    assert evaluate_runs([tmp_path / "a.run"], test, corpus=tmp_path / "i")[0].value == 100


def test_itihasa_as_published_trains_a_lexicon(tmp_path):
    with tiny.serving(
        lambda path, *_: (200, ("सिंहः वसति\n" if ".sn." in path else "A lion, he lives\n").encode())
    ) as url:
        get_data("itihasa", tmp_path / "data", url)
    assert train_lexicon(tmp_path / "data", tmp_path / "lexicon")["counts"]["pairs"] == 1
