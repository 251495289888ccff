"""Speed and chrF++ of `Translator` against batched `generate()`, on the same sentences with the same beam."""

import argparse
import time

import sacrebleu
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from sandarbha.files.parallel import read_parallel
from sandarbha.text.sentences import split_sentences
from sandarbha.translation import Translator

MODEL, BEAM, BATCH = "google-t5/t5-small", 4, 16


def load_baseline():
    """Return a function that translates paragraphs with transformers, a batch of sentences at a time."""
    tokenizer, model = AutoTokenizer.from_pretrained(MODEL), AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    model.to("cuda" if torch.cuda.is_available() else "cpu")

    def translate(paragraphs):
        """Sort the sentences by length first, as a careful user would."""
        sentences = sorted({sentence for text in paragraphs for sentence in split_sentences(text)}, key=len)
        translations = {}
        for start in range(0, len(sentences), BATCH):
            batch = sentences[start : start + BATCH]
            inputs = tokenizer(
                [f"translate English to German: {sentence}" for sentence in batch], padding=True, return_tensors="pt"
            )
            ids = model.generate(**inputs.to(model.device), num_beams=BEAM, max_new_tokens=256)
            translations.update(zip(batch, tokenizer.batch_decode(ids, skip_special_tokens=True), strict=True))
        return [" ".join(translations[sentence] for sentence in split_sentences(text)) for text in paragraphs]

    return translate


def load_sandarbha():
    """Return a function that translates paragraphs with `Translator`."""
    translator = Translator(MODEL, "en", "de", beam=BEAM)
    return lambda paragraphs: [translation.text for translation in translator.translate(paragraphs)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paragraphs", help="parallel text with English and German")
    parser.add_argument("--rows", type=int, default=80)
    options = parser.parse_args()
    rows = [row.texts for row in read_parallel(options.paragraphs)][: options.rows]
    seconds = {}
    for name, load in (("sandarbha", load_sandarbha), ("generate", load_baseline)):
        translate = load()
        translate(["Loading is not timed."])
        start = time.perf_counter()
        hypotheses = translate([row["en"] for row in rows])
        seconds[name] = time.perf_counter() - start
        chrf = sacrebleu.corpus_chrf(hypotheses, [[row["de"] for row in rows]], word_order=2).score
        print(f"{name}: {seconds[name]:.1f} s, chrF++ {chrf:.2f}", flush=True)
    print(f"speed: {seconds['generate'] / seconds['sandarbha']:.2f} times")
