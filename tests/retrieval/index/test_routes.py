"""Search through models and translators."""

import json
import shutil

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.models.hub import find_model
from sandarbha.models.retrievers import DenseModel, retriever_conventions
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.workflows import build_index, open_index
from tests.support import tiny, toy
from typeset import HERE, print_pdf

pytestmark = pytest.mark.usefixtures("shared_ray")

CONTENT = toy.paragraphs(12, sentences=6)
LAST_SENTENCES = [toy.sentence(own[-1], "en") for own in CONTENT]
IDS = [str(number) for number in range(len(CONTENT))]


def collection(file, code, numbers=range(12)):
    rows = [{"id": n, "text": "\n".join(toy.sentence(own, code) for own in CONTENT[n])} for n in numbers]
    return tiny.write_rows(file, rows)


def built(folder, **settings):
    settings = IndexSettings(language="kn", span_characters=20, **settings)
    build_index(collection(folder / "kn.jsonl", "kn"), folder / "index", settings)
    return folder / "index"


def best(index):
    return [index.rank(query)[0][0] for query in LAST_SENTENCES]


def word_for_word(seen, most=None):
    def answer(path, headers, body):
        if len(seen) == most:
            return 403, {"error": "over quota"}
        seen.append(body["q"])
        words = dict(zip(toy.WORDS[body["source"]], toy.WORDS[body["target"]], strict=True))
        texts = [" ".join(words.get(word.strip("."), "") for word in text.split()) for text in body["q"]]
        return 200, {"translatedText": texts}

    return answer


@pytest.mark.parametrize("approximate", [False, True])
def test_dense_search_finds_a_documents_last_sentence(tmp_path, model, approximate):
    index = open_index(built(tmp_path, models=[model], approximate=approximate))
    assert best(index) == IDS
    assert index.search(LAST_SENTENCES[3])[0].verses[0].text == toy.sentence(CONTENT[3][-1], "kn")


def test_an_index_takes_its_own_model_wherever_it_is_and_no_other(tmp_path, model):
    from safetensors.torch import load_file, save_file

    index, moved = built(tmp_path, models=[model]), shutil.copytree(model, tmp_path / "moved")
    assert best(open_index(index, models=[str(moved)])) == IDS
    weights = load_file(moved / "model.safetensors")
    save_file({name: -own for name, own in weights.items()}, moved / "model.safetensors")
    with pytest.raises(UserError, match=r"was built with the model .*toy, not .*moved"):
        open_index(index, models=[str(moved)])
    with pytest.raises(UserError, match="was built with the model"):
        built(tmp_path, models=[str(moved)])


@pytest.mark.parametrize(
    ("name", "architecture", "prefix", "pooling", "normalised"),
    [
        ("multilingual-e5-base", "XLMRoberta", "query: ", "mean", True),
        ("xlm-roberta-base", "XLMRoberta", "", "mean", True),
        ("contriever-mnli", "Bert", "", "mean", False),
        ("mdpr-tied-pft-msmarco", "Bert", "", "cls", False),
    ],
)
def test_each_family_has_its_own_pooling_and_prefix(tmp_path, name, architecture, prefix, pooling, normalised):
    from transformers import AutoModel, AutoTokenizer

    folder = tiny.encoder(tmp_path / name, architecture, [*LAST_SENTENCES, "query: passage:"])
    inputs = AutoTokenizer.from_pretrained(folder)(prefix + LAST_SENTENCES[0], return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].detach().numpy()
    expected = states[0] if pooling == "cls" else states.mean(axis=0)
    expected = expected / np.linalg.norm(expected) if normalised else expected
    (found,) = DenseModel(own := find_model(folder), retriever_conventions(own), False, 1).vectors(
        LAST_SENTENCES[:1], True
    )
    assert np.linalg.norm(found - expected) < 0.05 * np.linalg.norm(expected)


def test_late_interaction_and_reranking_score_as_sentence_transformers_does(tmp_path, model):
    from sentence_transformers import CrossEncoder, MultiVectorEncoder

    late, cross = MultiVectorEncoder(f"{model}/bert"), CrossEncoder(f"{model}/bert", num_labels=1)
    late.save(str(tmp_path / "late"))
    cross.save(str(tmp_path / "cross"))
    index, query = built(tmp_path, models=[str(tmp_path / "late"), str(tmp_path / "cross")]), LAST_SENTENCES[0]
    spans = [toy.sentence(own, "kn") for paragraph in CONTENT for own in paragraph]
    by_late = late.similarity(late.encode_query([query]), late.encode_document(spans)).numpy().reshape(12, 6)
    by_cross = cross.predict([(query, own) for own in spans], activation_fn=lambda logit: logit).reshape(12, 6)
    read = np.take_along_axis(by_cross, np.argsort(-by_late)[:, :3], axis=1)
    for scorers, scores, error in ({"late": 1}, by_late, 1e-2), ({"rerank": 1}, by_cross, 1e-5), (None, read, 1e-5):
        expected = dict(zip(IDS, scores.max(axis=1), strict=True))
        assert dict(open_index(index, scorers=scorers).rank(query)) == pytest.approx(expected, abs=error)


def test_fusion_is_a_weighted_sum_of_z_scores(tmp_path, model):
    index = built(tmp_path, models=[model], translations=collection(tmp_path / "en.jsonl", "en"))
    query = f"{LAST_SENTENCES[0]} " + " ".join(toy.sentence(own[0][:1], "en") for own in CONTENT)

    def scores(scorers):
        found = dict(open_index(index, scorers=scorers).rank(query))
        return np.array([found[name] for name in IDS])

    bm25, dense = ((own - own.mean()) / own.std() for own in (scores({"bm25": 1}), scores({"dense": 1})))
    assert scores({"bm25": 2, "dense": 0.5}) == pytest.approx(2 * bm25 + 0.5 * dense, abs=1e-4)
    with pytest.raises(UserError, match=r"no scorer 'psq'\. It has: names, bm25, rank-bm25, dense"):
        open_index(index, scorers={"psq": 1})


def test_supplied_translations_go_with_their_verses(tmp_path):
    with pytest.raises(UserError, match="No translation for 11"):
        built(tmp_path, translations=collection(tmp_path / "en.jsonl", "en", range(11)))
    index = open_index(built(tmp_path, translations=collection(tmp_path / "en.jsonl", "en")))
    verse = index.search(LAST_SENTENCES[3])[0].verses[0]
    assert (verse.text, verse.translation) == (toy.sentence(CONTENT[3][-1], "kn"), LAST_SENTENCES[3])
    assert index.rank(verse.text)[0][0] == "3"


def test_a_service_that_fails_midway_is_not_paid_twice(tmp_path):
    seen, answers = [], []
    with tiny.serving(lambda *request: answers[-1](*request)) as url:
        answers.append(word_for_word(seen, most=1))
        with pytest.raises(UserError, match=r"over quota.*is kept"):
            built(tmp_path, translator=url, cpus=1)
        answers.append(word_for_word(seen))
        built(tmp_path, translator=url)
        index = built(tmp_path, translator=url, fresh=True)
    sent = [text for batch in seen for text in batch]
    assert len(seen) > 1 and len(sent) == len(set(sent)) == 72
    assert best(open_index(index)) == IDS


def test_queries_are_translated_once_or_supplied(tmp_path):
    with tiny.serving(word_for_word(seen := [])) as url:
        index = built(tmp_path, route="query", translator=url)
        assert best(open_index(index)) == best(open_index(index)) == IDS
    assert [text for (text,) in seen] == LAST_SENTENCES
    (tmp_path / "en.txt").write_text("A question that was never sent")
    (tmp_path / "kn.txt").write_text(toy.sentence(CONTENT[5][0], "kn"))
    toy.run("search", index, "--queries", "en.txt", "--translations", "kn.txt", "--run", "a.run", cwd=tmp_path)
    assert (tmp_path / "a.run").read_text().startswith("1 Q0 5 1 ")


def test_a_pdf_is_read_and_searched(tmp_path):
    verses = (HERE / "sanskrit/fables/doves-and-net.txt").read_text().splitlines()
    style = "body {columns: 1} p {font: 14pt 'Noto Serif Devanagari'}"
    (tmp_path / "doves.pdf").write_bytes(print_pdf("".join(f"<p>{verse}</p>" for verse in verses), style))
    train_lexicon(HERE / "sanskrit/pairs.tsv", tmp_path / "lexicon")
    build_index(tmp_path / "doves.pdf", tmp_path / "index", IndexSettings(lexicon=str(tmp_path / "lexicon")))
    (hit,) = json.loads(toy.run("search", tmp_path / "index", "a mouse", "--json").stdout)
    assert hit["id"] == "doves" and "मूषक" in hit["verses"][0]["text"]
