"""Pretraining on unlabelled orders."""

import json

import pytest

from sandarbha.workflows import train


@pytest.mark.slow
def test_pretraining_lowers_the_loss_and_a_labeller_starts_from_it(toy_folder, tmp_path, shared_ray):
    pretraining = dict(task="legal-pretraining", model=str(toy_folder / "bert"), output=str(tmp_path / "bert"))
    pretraining |= dict(data=dict(train=str(toy_folder / "en"), max_tokens=32))
    pretraining["training"] = dict(
        max_steps=40, evaluate_every_steps=10, learning_rate=0.003, workers=2, batch_tokens=512
    )
    options = [f"after={json.dumps(pretraining)}", "model=null", "classifier=transformer", "training.max_steps=2"]
    (model,) = train(toy_folder / "recipe.yaml", [*options, f"output={tmp_path / 'model'}"])
    history = json.loads((tmp_path / "bert/manifest.json").read_text())["history"]
    losses = [evaluation["dev"]["all"]["loss"] for evaluation in history]
    assert losses[-1] < 0.9 * losses[0] and model.manifest["base"]["name"] == str(tmp_path / "bert")
