"""Train, dev and test."""

from sandarbha.legal.training.recipe import LegalRecipe
from sandarbha.legal.training.splits import read_splits


def test_splits_keep_translations_together_and_hide_held_out_labels(toy_folder):
    def splits(**data):
        data["train"] = [str(toy_folder / "indic")]
        return read_splits(LegalRecipe(task="legal", output="x", classifier="cnn", data=data))

    by_document = {split: [doc.name for doc in docs] for split, docs in splits(split="documents", fold=1).items()}
    assert by_document["test"] == sorted(["01", "06", "11", "16"] * 2)
    assert sum(len(set(names)) for names in by_document.values()) == 20 and by_document["dev"]
    by_sentence = {
        split: {(doc.name, n) for doc in docs for n, label in enumerate(doc.labels) if label}
        for split, docs in splits(split="sentences").items()
    }
    assert list(map(len, by_sentence.values())) == [450, 60, 90] and len(set().union(*by_sentence.values())) == 600
