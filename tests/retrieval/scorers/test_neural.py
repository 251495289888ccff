"""Dense, late-interaction and cross-encoder scoring, with tiny models."""

import shutil

import numpy as np
import pytest

from sandarbha.models.hub import find_model
from sandarbha.models.retrievers import DenseModel, retriever_conventions
from sandarbha.workflows import open_index
from tests.retrieval.toy_collection import CONTENT, IDS, LAST_SENTENCES, best_ids, build_toy_index
from tests.support import tiny, toy

pytestmark = pytest.mark.usefixtures("shared_ray")


@pytest.mark.parametrize("approximate", [False, True])
def test_dense_search_finds_a_documents_last_sentence(tmp_path, dense_index, approximate):
    shutil.copytree(dense_index, tmp_path / "index")
    index = open_index(build_toy_index(tmp_path, approximate=approximate))
    assert index.manifest["config"]["approximate"] == approximate
    assert best_ids(index) == IDS
    assert index.search(LAST_SENTENCES[3])[0].verses[0].text == toy.sentence(CONTENT[3][-1], "kn")


@pytest.mark.parametrize(
    ("name", "architecture", "prefix", "pooling", "normalised"),
    [
        ("multilingual-e5-base", "XLMRoberta", "query: ", "mean", True),
        ("xlm-roberta-base", "XLMRoberta", "", "mean", True),
        ("contriever-mnli", "Bert", "", "mean", False),
        ("mdpr-tied-pft-msmarco", "Bert", "", "cls", False),
    ],
)
@pytest.mark.usefixtures("convert_in_process")
def test_each_family_has_its_own_pooling_and_prefix(tmp_path, name, architecture, prefix, pooling, normalised):
    from transformers import AutoModel, AutoTokenizer

    folder = tiny.encoder(tmp_path / name, architecture, [*LAST_SENTENCES, "query: passage:"])
    inputs = AutoTokenizer.from_pretrained(folder)(prefix + LAST_SENTENCES[0], return_tensors="pt")
    states = AutoModel.from_pretrained(folder)(**inputs).last_hidden_state[0].detach().numpy()
    expected = states[0] if pooling == "cls" else states.mean(axis=0)
    expected = expected / np.linalg.norm(expected) if normalised else expected
    encoder = DenseModel(model := find_model(folder), retriever_conventions(model), False, 1)
    (vector,) = encoder.vectors(LAST_SENTENCES[:1], True)
    assert np.linalg.norm(vector - expected) < 0.05 * np.linalg.norm(expected)


def test_late_interaction_and_reranking_score_as_sentence_transformers_does(tmp_path, model):
    from sentence_transformers import CrossEncoder, MultiVectorEncoder

    late, cross = MultiVectorEncoder(f"{model}/bert"), CrossEncoder(f"{model}/bert", num_labels=1)
    late.save(str(tmp_path / "late"))
    cross.save(str(tmp_path / "cross"))
    index, query = (
        build_toy_index(tmp_path, models=[str(tmp_path / "late"), str(tmp_path / "cross")]),
        LAST_SENTENCES[0],
    )
    spans = [toy.sentence(meanings, "kn") for paragraph in CONTENT for meanings in paragraph]
    by_late = late.similarity(late.encode_query([query]), late.encode_document(spans)).numpy().reshape(12, 6)
    by_cross = cross.predict([(query, span) for span in spans], activation_fn=lambda logit: logit).reshape(12, 6)
    reranked = np.take_along_axis(by_cross, np.argsort(-by_late)[:, :3], axis=1)
    for scorers, scores, error in ({"late": 1}, by_late, 1e-2), ({"rerank": 1}, by_cross, 1e-5), (None, reranked, 1e-5):
        expected = dict(zip(IDS, scores.max(axis=1), strict=True))
        assert dict(open_index(index, scorers=scorers).rank(query)) == pytest.approx(expected, abs=error)
