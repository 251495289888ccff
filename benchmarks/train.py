"""Real tokens a second over one epoch, against a default Seq2SeqTrainer on the same paragraphs and cores.

Both are timed from the start of the first step to the end of the last, so neither's start-up counts.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from measuring import SANDARBHA, measure
from sandarbha.translation.training.recipe import TranslationData
from sandarbha.translation.training.splits import split_rows

MODEL = "google-t5/t5-small"


def time_sandarbha(folder, rows, overrides):
    """Train for one epoch with `sandarbha train`, and return the tokens and the seconds."""
    for name, split in (("train.jsonl", rows), ("dev.jsonl", rows[:1])):
        (folder / name).write_text("".join(json.dumps(row) + "\n" for row in split))
    data = {"train": str(folder / "train.jsonl"), "dev": str(folder / "dev.jsonl"), "near_duplicates": "ignore"}
    recipe = {"task": "translation", "model": MODEL, "directions": "en-de", "data": data, "dev_metric": "loss"}
    (folder / "recipe.yaml").write_text(json.dumps(recipe | {"output": str(folder / "out"), "training": {"epochs": 1}}))
    measure(*SANDARBHA, "train", folder / "recipe.yaml", *overrides)
    log = EventAccumulator(str(folder / "out" / "run" / "tensorboard")).Reload()
    counts = json.loads((folder / "out" / "manifest.json").read_text())["counts"]["en-de"]
    tokens = counts["source tokens"] + counts["target tokens"] - counts["train"]  # less each target's start token
    return tokens, log.Scalars("train/loss")[-1].wall_time - log.Scalars("dev-loss/all")[0].wall_time


def time_baseline(folder, rows):
    """Train for one epoch with Seq2SeqTrainer, and return the tokens and the seconds."""
    import transformers as hf

    times = []

    class Clock(hf.TrainerCallback):
        def on_step_begin(self, *_, **__):
            times.append(time.perf_counter())

        on_step_end = on_step_begin

    tokenizer, model = hf.AutoTokenizer.from_pretrained(MODEL), hf.AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    examples = [dict(tokenizer(f"translate English to German: {row['en']}", text_target=row["de"])) for row in rows]
    arguments = hf.Seq2SeqTrainingArguments(str(folder / "baseline"), num_train_epochs=1, disable_tqdm=True)
    collator = hf.DataCollatorForSeq2Seq(tokenizer, model)
    hf.Seq2SeqTrainer(model, arguments, data_collator=collator, train_dataset=examples, callbacks=[Clock()]).train()
    return sum(len(example["input_ids"]) + len(example["labels"]) for example in examples), times[-1] - times[0]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", help="English and German sentences with a document column, joined four at a time")
    parser.add_argument("overrides", nargs="*", help="for `sandarbha train`")
    parser.add_argument("--rows", type=int, default=160)
    options = parser.parse_args()
    paragraphs = split_rows(TranslationData(train=options.sentences, rows_per_paragraph=4))
    rows = [{code: row.texts[code] for code in ("en", "de")} for row in paragraphs][: options.rows]
    with TemporaryDirectory() as folder:
        costs = {
            "sandarbha": time_sandarbha(Path(folder), rows, options.overrides),
            "Seq2SeqTrainer": time_baseline(Path(folder), rows),
        }
    speeds = {name: tokens / seconds for name, (tokens, seconds) in costs.items()}
    for name, (tokens, seconds) in costs.items():
        print(f"{name}: {tokens:,} tokens in {seconds:.1f} s, {speeds[name]:.0f} a second")
    print(f"speed: {speeds['sandarbha'] / speeds['Seq2SeqTrainer']:.2f} times")
