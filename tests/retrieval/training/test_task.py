"""Training retrievers on real Ray and DeepSpeed. Each toy document has one passage that its queries are about."""

import json
import random
import shutil
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest
import torch
from safetensors.torch import load_file

from sandarbha import UserError
from sandarbha.files.cache import Cache
from sandarbha.files.configs import read_config
from sandarbha.files.location import Location
from sandarbha.retrieval import IndexSettings, evaluate_runs
from sandarbha.retrieval.training.answers import prompt
from sandarbha.retrieval.training.recipe import RetrievalRecipe
from sandarbha.retrieval.training.task import RetrievalTask
from sandarbha.workflows import build_index, open_index, train, tune
from tests.retrieval.toy_collection import word_for_word
from tests.support import tiny, toy

pytestmark = pytest.mark.usefixtures("shared_ray")

TOPICS, FILLERS = 24, range(72, 120)
TWO_WORKERS = "training.workers=2"


def passages(topic, code):
    """No two documents share a word. A one-layer model may read just one word of a passage, and would tie them."""
    lines = [FILLERS[topic::TOPICS], range(3 * topic, 3 * topic + 3)]
    return [toy.sentence(meanings, code) for meanings in lines]


def questions():
    rng = random.Random(0)
    for number in range(20 * TOPICS):
        topic = number % TOPICS
        words = [*rng.sample(range(3 * topic, 3 * topic + 3), 2), *rng.sample(FILLERS, 2)]
        yield number, topic, rng.sample(words, 4)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, private_cache):
    folder = tmp_path_factory.mktemp("retrievers")
    (folder / "beir/qrels").mkdir(parents=True)
    for code, file in (("kn", "beir/corpus.jsonl"), ("en", "english.jsonl")):
        tiny.write_rows(folder / file, [{"_id": f"d{n}", "text": passages(n, code)} for n in range(TOPICS)])
    for code, file in (("en", "beir/queries.jsonl"), ("kn", "kannada.jsonl")):
        rows = [
            {"_id": f"q{n}", "text": toy.sentence(words, code), "answer": toy.WORDS["ta"][topic]}
            for n, topic, words in questions()
        ]
        tiny.write_rows(folder / file, rows)
    (folder / "beir/qrels/all.tsv").write_text("".join(f"q{n}\td{topic}\t1\n" for n, topic, _ in questions()))
    lines = [toy.sentence(range(start, start + 10), code) for start in range(0, 130, 10) for code in toy.WORDS]
    tiny.encoder(folder / "bert", "Bert", lines)
    tiny.encoder(folder / "gpt2", "GPT2", [*lines, "\n\nQuestion:\nAnswer:"] * 3)
    data = dict(
        train=str(folder / "beir"), language="kn", span_characters=20, translations=str(folder / "english.jsonl")
    )
    training = dict(max_steps=60, evaluate_every_steps=30, batch_tokens=1024, learning_rate=0.002, warmup_steps=3)
    keys = dict(task="retrieval", model=str(folder / "bert"), token_learning_rate=0.01, dropout=0, output="unused")
    tiny.write_recipe(folder / "recipe.yaml", **keys, data=data, training=training)
    return folder


@pytest.fixture(scope="module")
def language_model(folder):
    """A GPT-2 that can give an answer only after the passage that holds it."""
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network, tokenizer = (auto.from_pretrained(folder / "gpt2") for auto in (AutoModelForCausalLM, AutoTokenizer))
    tokenizer.pad_token = tokenizer.eos_token
    rng, queries = random.Random(0), [words for *_, words in questions()]
    optimizer = torch.optim.AdamW(network.parameters(), 0.003)
    for _ in range(150):
        prompts = [prompt(passages(n, "kn")[1], toy.sentence(rng.choice(queries), "en")) for n in range(TOPICS)]
        texts = [f"{text} {toy.WORDS['ta'][n]}" for n, text in enumerate(prompts)]
        batch = tokenizer(texts, padding=True, return_tensors="pt")
        labels = batch["input_ids"].masked_fill(batch["attention_mask"] == 0, -100)
        for row, ids in zip(labels, tokenizer(prompts)["input_ids"], strict=True):
            row[: len(ids)] = -100
        optimizer.zero_grad()
        network(**batch, labels=labels).loss.backward()
        optimizer.step()
    network.save_pretrained(folder / "language-model")
    tokenizer.save_pretrained(folder / "language-model")
    return folder / "language-model"


def train_toy(folder, out, *overrides):
    return train(folder / "recipe.yaml", [f"output={out}", *overrides])[0]


def prepared_rows(model, split):
    return pq.read_table(next(Path(model.folder).glob(f"run/data/*/{split}.parquet"))).to_pylist()


def ndcg(rankings, rows):
    return 100 * np.mean(
        [
            np.sum((np.array(ranking[:10]) == row["positives"][0]) / np.log2(range(2, 12)))
            for ranking, row in zip(rankings, rows, strict=True)
        ]
    )


def ndcg_in_sentence_transformers(model, architecture, rows):
    """The lowest and the highest: a toy model scores some passages alike, and rounding then decides their order."""
    import sentence_transformers as st

    queries = [row["query"] for row in rows]
    spans = [span for topic in range(TOPICS) for span in passages(topic, "kn")]
    if architecture == "concat":
        pairs = [(query, span) for query in queries for span in spans]
        scores = st.CrossEncoder(model).predict(pairs, activation_fn=torch.nn.Identity())
    else:
        loaded = (st.MultiVectorEncoder if architecture == "colbert" else st.SentenceTransformer)(model)
        scores = loaded.similarity(loaded.encode_query(queries), loaded.encode_document(spans)).numpy()
    scores = scores.reshape(len(queries), TOPICS, 2).max(axis=2)
    is_positive = np.eye(TOPICS)[[row["positives"][0] for row in rows]]
    return [ndcg(np.argsort(-(scores + nudge * is_positive)), rows) for nudge in (-1e-5, 1e-5)]


def slow(*values):
    return pytest.param(*values, marks=pytest.mark.slow)


@pytest.mark.parametrize(
    ("architecture", "base", "options"),
    [
        ("infonce", "bert", []),
        slow("dot", "bert", ["training.zero_stage=2", "training.offload=optimizer", "training.max_steps=120"]),
        slow("colbert", "bert", ["training.zero_stage=3", "training.offload=optimizer"]),
        slow("concat", "bert", ["training.max_steps=400", "training.evaluate_every_steps=200"]),
        slow("concat", "gpt2", ["training.max_steps=400", "training.evaluate_every_steps=200"]),
        slow("replug", "bert", ["training.batch_tokens=4096", "training.evaluate_every_steps=10", "temperature=0.2"]),
    ],
)
@pytest.mark.usefixtures("convert_in_process")
def test_each_architecture_learns_on_two_workers_and_ranks_the_same_once_saved(
    folder, tmp_path, request, architecture, base, options
):
    if architecture == "replug":
        options = [*options, f"replug.language_model={request.getfixturevalue('language_model')}"]
    model = train_toy(
        folder, tmp_path / "model", TWO_WORKERS, f"architecture={architecture}", f"model={folder / base}", *options
    )
    dev, best = prepared_rows(model, "dev"), model.manifest["best"]["all"]["nDCG@10"]
    queries = [row["query"] for row in dev]
    assert not set(queries) & {row["query"] for row in prepared_rows(model, "train")}
    before = ndcg_in_sentence_transformers(str(folder / base), "dot", dev)[1] if base == "bert" else 19  # by chance
    assert best > 30 + before, model.manifest["history"]
    lowest, highest = ndcg_in_sentence_transformers(model.folder, architecture, dev)
    assert lowest - 1e-6 <= best <= highest + 1e-6
    assert highest - lowest < 5  # with many ties, the line above would say little
    build_index(
        folder / "beir", tmp_path / "index", IndexSettings(models=[model.folder], language="kn", span_characters=20)
    )
    index = open_index(tmp_path / "index")
    in_index = [[int(name[1:]) for name, _ in index.rank(query)] for query in queries]
    assert ndcg(in_index, dev) == pytest.approx(best, abs=2)  # it has int8 weights, or half-precision vectors
    tests, run = Path(model.folder, "run/test"), tmp_path / "test.run"
    if architecture == "infonce":
        assert toy.run("search", tmp_path / "index", "--queries", tests, "--run", run).returncode == 0
        assert evaluate_runs([run], tests / "qrels.tsv", corpus=folder / "beir")[-4].value > 60


def first_gradient(model):
    """After one step, Adam's first moment is a tenth of the gradient. Each worker saves a part of it."""
    files = sorted(Path(model.folder).glob("run/checkpoints-*/checkpoint_*/deepspeed/*optim_states.pt"))
    parts = [torch.load(file, weights_only=False)["optimizer_state_dict"]["base_optimizer_state"] for file in files]
    return [10 * torch.cat([part["state"][group]["exp_avg"] for part in parts]) for group in (0, 1)]


def gradient_in_one_process(folder, model):
    """The gradient of the mean loss over all the train rows, grouped and flattened as the optimiser has it."""
    recipe = RetrievalRecipe(**read_config(Location.of(folder / "recipe.yaml")))
    prepared = Cache(Location.of(next(Path(model.folder).glob("run/data/*/train.parquet")).parent))
    task = RetrievalTask(recipe, recipe.base_model(), prepared)
    network, rows = task.load_model().train(), prepared_rows(model, "train")
    (task.loss(network, rows, "cpu") / len(rows)).backward()
    gradients = [parameter.grad for parameter in network.parameters() if parameter.requires_grad]
    return [torch.cat([g.flatten() for g in gradients if (g.ndim > 1) == is_matrix]) for is_matrix in (True, False)]


def test_infonce_has_the_same_gradient_on_two_workers_as_in_one_process(folder, tmp_path):
    # So few rows make one step. Each worker then has only some of the documents, and needs the other's.
    judgements = shutil.copytree(folder / "beir", tmp_path / "beir") / "qrels/all.tsv"
    judgements.write_text("".join(judgements.read_text().splitlines(keepends=True)[:10]))
    options = [f"data.train={judgements}", "training.max_steps=1", "training.max_gradient_norm=0"]
    model = train_toy(folder, tmp_path / "model", TWO_WORKERS, *options)
    for alone, together in zip(gradient_in_one_process(folder, model), first_gradient(model), strict=True):
        assert alone.abs().max() > 0.01
        torch.testing.assert_close(together[: len(alone)], alone, atol=1e-5, rtol=1e-3)


@pytest.mark.slow
def test_lora_checkpointing_and_fewer_layers_leave_a_plain_model(folder, tmp_path):
    options = ["training.lora.rank=2", "training.gradient_checkpointing=true", "training.max_steps=3", "layers=1"]
    model = train_toy(folder, tmp_path, TWO_WORKERS, "training.zero_stage=3", *options)
    before, after = (load_file(Path(path, "model.safetensors")) for path in (folder / "bert", model.folder))
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert before.keys() == after.keys() and "encoder.layer.0.attention.self.query.weight" in changed


@pytest.mark.slow
def test_a_sweep_compares_routes_architectures_and_negatives(folder, tmp_path):
    build_index(
        folder / "beir", tmp_path / "index", IndexSettings(language="kn", translations=str(folder / "english.jsonl"))
    )
    recipes = {
        "bm25": {"architecture": "bm25", "route": "document"},
        "zero-shot": {"zero_shot": True, "pooling": "cls", "architecture": "dot"},
        "query": {"route": "query", "negatives": {"source": "bm25"}},
        "mined": {"negatives": {"source": "index", "index": str(tmp_path / "index")}},
    }
    options = [f"sweep.recipes={json.dumps(recipes)}", f"data.query_translations={folder / 'kannada.jsonl'}"]
    results = {trial.trial: trial for trial in tune(folder / "recipe.yaml", [*options, f"output={tmp_path / 'sweep'}"])}
    (best,) = (trial for trial in results.values() if trial.state == "best")
    assert best.dev["nDCG@10"] == max(trial.dev["nDCG@10"] for trial in results.values())
    assert results.pop("zero-shot").test["nDCG@10"] < 40 < 70 < min(trial.test["nDCG@10"] for trial in results.values())
    english = open_index(tmp_path / "index")
    tables = [pq.read_table(file).to_pylist() for file in tmp_path.glob("sweep/run/data/*/train.parquet")]
    (translated,), (mined,) = (
        [rows for rows in tables if rows[0]["query"].isascii() == is_en] for is_en in (False, True)
    )
    assert len(translated) == len(mined)
    for row in mined:
        others = [int(name[1:]) for name, _ in english.rank(row["query"]) if int(name[1:]) not in row["positives"]]
        assert row["documents"][1 : 1 + len(others)] == others[:2]
    table = toy.run("tune", folder / "recipe.yaml", *options, f"output={tmp_path / 'sweep'}").stdout
    assert "test nDCG@10" in table and len(table.splitlines()) == 5


@pytest.mark.slow
def test_answers_and_translations_are_made_once_by_the_models_named(folder, language_model, tmp_path):
    pairs = [
        dict(query=toy.sentence(words, "en"), document=passages(n, "kn")[1], label=1) for _, n, words in questions()
    ]
    options = ["architecture=replug", f"replug.language_model={language_model}", "training.max_steps=1"]
    options += [f"data.train={tiny.write_rows(tmp_path / 'pairs.jsonl', pairs[:72])}"]
    with pytest.raises(UserError, match="row 1: has no answer"):
        train_toy(folder, tmp_path / "model", *options)
    with tiny.serving(word_for_word([])) as url:
        options += [f"replug.answer_model={language_model}", "route=query", f"translator={url}"]
        written = prepared_rows(train_toy(folder, tmp_path / "model", *options), "train")
    assert not any(row["query"].isascii() for row in written)
    assert all(row["answer"].startswith(toy.WORDS["ta"][row["positives"][0]]) for row in written)
