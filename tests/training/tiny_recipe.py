"""A translation recipe that trains a tiny model in a few seconds."""

from tests.support import tiny

TRAINING = dict(max_steps=40, evaluate_every_steps=10, batch_tokens=200, learning_rate=0.002, warmup_steps=4)


def write_tiny_recipe(folder, base):
    """Write the recipe and its data into `folder`, and return the recipe's file. It trains from the model `base`."""
    data = {
        "train": tiny.write_rows(folder / "train.jsonl", tiny.rows(101, sentences=(1, 3))),
        "dev": tiny.write_rows(folder / "dev.jsonl", tiny.rows(7, seed=1)),
        "near_duplicates": "ignore",
    }
    keys = dict(model=base, directions=["kn-en"], data=data, dropout=0, label_smoothing=0.1, dev_metric="loss")
    return tiny.write_recipe(folder / "recipe.yaml", **keys, training=TRAINING, output=str(folder / "out"))
