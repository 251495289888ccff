"""Labelling with the window against encoding each window afresh, and a 300-page order against a 30-page one."""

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

REACH = 5


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def windows(model, sentences):
    labeller, (network, tokenise) = Labeller(model), load_network(model)

    def afresh():
        for place in range(len(sentences)):
            first = max(0, place - REACH)
            with torch.inference_mode():
                yield labeller.labels[network([tokenise(sentences[first : place + REACH + 1])])[place - first].argmax()]

    labeller.label_sentences(sentences[:20])
    ours, our_time = timed(lambda: [label for label, _ in labeller.label_sentences(sentences)])
    theirs, their_time = timed(lambda: list(afresh()))
    same = sum(one == other for one, other in zip(ours, theirs, strict=True))
    print(f"{len(sentences)} sentences: {our_time:.1f} s, against {their_time:.1f} s afresh.", end=" ")
    print(f"{their_time / our_time:.1f} times as fast, and {same} labels are the same.", flush=True)


def pages(model, sentences, scratch):
    """A number in letters makes each sentence new, so that none is answered from memory."""
    names = str.maketrans("0123456789", "abcdefghij")
    body = (
        f"<p>{n % 999 + 1}. As to {str(n).translate(names)}, {escape(own)}</p>"
        for n, own in enumerate(islice(cycle(sentences), 4500))
    )
    whole = pdfium.PdfDocument(print_pdf("".join(body), "@page { size: A4; margin: 25mm } body { columns: auto }"))
    seconds = {}
    for count in (1, 30, 300):
        (part := pdfium.PdfDocument.new()).import_pages(whole, list(range(count)))
        part.save(file := scratch / f"{count}.pdf")
        seconds[count] = measure(*SANDARBHA, "legal", "summarize", file, "--model", model).seconds
    print(*(f"{count} pages: {own:.1f} s." for count, own in seconds.items()), end=" ")
    start_up = seconds[1] - (seconds[30] - seconds[1]) / 29
    print(
        f"Less {start_up:.1f} s of start-up, {(seconds[300] - start_up) / (seconds[30] - start_up):.1f} times as long."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="labelled orders")
    parser.add_argument("--window", type=Path, help="a model from window-cpu.yaml")
    parser.add_argument("--model", help="a model from sebi-cpu.yaml")
    given = parser.parse_args()
    documents = read_labelled([given.data])
    if given.window:
        windows(given.window, max((own.sentences for own in documents), key=len))
    if given.model:
        with tempfile.TemporaryDirectory() as folder:
            pages(given.model, [text for own in documents for text in own.sentences], Path(folder))
