import itertools

import numpy as np
import pytest

from tests.legal.samples import toy_order, write_order
from tests.support import tiny


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory, private_cache):
    """Twenty toy orders in en/, indic/kn/ and indic/te/, a tiny bert/, glove.txt, and a recipe.yaml that uses them."""
    folder = tmp_path_factory.mktemp("labellers")
    subfolders = {"en": "en", "kn": "indic/kn", "te": "indic/te"}
    for code, seed in itertools.product(subfolders, range(20)):
        write_order(folder / subfolders[code] / f"{seed:02}.csv", toy_order(seed, code))
    tiny.encoder(folder / "bert", "Bert", [tiny.sentence(range(30), code) for code in subfolders])
    rng, words = np.random.default_rng(0), tiny.sentence(range(30), "en").strip(".").split()
    (folder / "glove.txt").write_text("".join(f"{word} {' '.join(map(str, rng.normal(size=40)))}\n" for word in words))
    training = dict(max_steps=80, evaluate_every_steps=40, batch_tokens=1024, learning_rate=0.003, warmup_steps=3)
    keys = dict(task="legal", model=str(folder / "bert"), word_vectors=str(folder / "glove.txt"), features="tfidf")
    data = dict(train=str(folder / "en"), split="documents")
    tiny.write_recipe(folder / "recipe.yaml", **keys, data=data, training=training, dropout=0, output="unused")
    return folder
