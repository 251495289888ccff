"""Time labelling: one pass against encoding every window afresh, and a 300-page order against a 30-page one."""

import argparse
import sys
import tempfile
import time
from html import escape
from itertools import cycle, islice
from pathlib import Path

import pypdfium2 as pdfium
import torch

from measuring import SANDARBHA, measure
from sandarbha.legal import Labeller
from sandarbha.legal.datasets.labelled import read_labelled
from sandarbha.legal.labelling.networks import load_network

sys.path.append(str(Path(__file__).parents[1] / "examples"))
from typeset import print_pdf

REACH = 5  # sentences on each side, as in window-cpu.yaml


def timed(work):
    """Call `work`, and return its result and the seconds that it took."""
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def time_windows(model, sentences):
    """Compare encoding each sentence once with encoding it again for every window that it is in."""
    labeller, (network, tokenise) = Labeller(model), load_network(model)

    def afresh():
        for index in range(len(sentences)):
            first = max(0, index - REACH)
            with torch.inference_mode():
                yield labeller.labels[network([tokenise(sentences[first : index + REACH + 1])])[index - first].argmax()]

    labeller.label_sentences(sentences[:20])
    labels, seconds = timed(lambda: [label for label, _ in labeller.label_sentences(sentences)])
    afresh_labels, afresh_seconds = timed(lambda: list(afresh()))
    same = sum(label == afresh_label for label, afresh_label in zip(labels, afresh_labels, strict=True))
    print(f"{len(sentences)} sentences: {seconds:.1f} s, against {afresh_seconds:.1f} s afresh.", end=" ")
    print(f"{afresh_seconds / seconds:.1f} times as fast, and {same} labels are the same.", flush=True)


def time_pages(model, sentences, scratch):
    """Time `legal summarize` on PDFs of 1, 30 and 300 pages.

    A number spelt in letters makes each sentence new, so that the encoder's cache answers none.
    """
    to_letters = str.maketrans("0123456789", "abcdefghij")
    body = (
        f"<p>{n % 999 + 1}. As to {str(n).translate(to_letters)}, {escape(text)}</p>"
        for n, text in enumerate(islice(cycle(sentences), 4500))
    )
    whole = pdfium.PdfDocument(print_pdf("".join(body), "@page { size: A4; margin: 25mm } body { columns: auto }"))
    seconds = {}
    for count in (1, 30, 300):
        (part := pdfium.PdfDocument.new()).import_pages(whole, list(range(count)))
        part.save(file := scratch / f"{count}.pdf")
        seconds[count] = measure(*SANDARBHA, "legal", "summarize", file, "--model", model).seconds
    print(*(f"{count} pages: {taken:.1f} s." for count, taken in seconds.items()), end=" ")
    start_up = seconds[1] - (seconds[30] - seconds[1]) / 29
    print(
        f"Less {start_up:.1f} s of start-up, {(seconds[300] - start_up) / (seconds[30] - start_up):.1f} times as long."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="labelled orders")
    parser.add_argument("--window", type=Path, help="a model from window-cpu.yaml")
    parser.add_argument("--model", help="a model from sebi-cpu.yaml")
    arguments = parser.parse_args()
    documents = read_labelled([arguments.data])
    if arguments.window:
        time_windows(arguments.window, max((doc.sentences for doc in documents), key=len))
    if arguments.model:
        with tempfile.TemporaryDirectory() as folder:
            time_pages(arguments.model, [text for doc in documents for text in doc.sentences], Path(folder))
