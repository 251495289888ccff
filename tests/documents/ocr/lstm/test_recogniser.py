"""Tesseract's models run in this process, against the Tesseract program."""

import itertools
import os
import subprocess
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from sandarbha.documents.image.line_detection import find_strips
from sandarbha.documents.image.preprocess import find_surface
from sandarbha.documents.ocr import tesseract
from sandarbha.documents.ocr.engine import mean_confidence
from sandarbha.documents.ocr.lstm import decoding, network
from sandarbha.documents.ocr.lstm.traineddata import OtherNetworkError, read_traineddata
from sandarbha.documents.ocr.tesseract import Tesseract, find_installation
from sandarbha.documents.records import PageError
from sandarbha.documents.sources import page_files
from sandarbha.files.location import Location
from sandarbha.text.languages import get_language
from sandarbha.text.normalisation import match_key
from typeset import marked_lines, print_pdf

DEVANAGARI = {
    "hi": "सरकार ने गाँव में नया विद्यालय खोलने का निर्णय लिया है।",
    "sa": "वने एकः सिंहः वसति स्म। सः प्रतिदिनं नदीं गच्छति।",
}
BARE = "body { columns: auto } @page { @top-left { content: none } @bottom-right { content: none } }"


@cache
def printed(code):
    text = DEVANAGARI.get(code) or " ".join([text for mark, text in marked_lines(code) if mark == "#P#"][:3])
    image = page_files.open_pages(Location.of("a.pdf"), print_pdf(f"<p>{text}</p>", BARE)).draw(1)
    return text, find_strips(find_surface(image))


@cache
def english():
    return read_traineddata(find_installation().folder / "eng.traineddata")


def read(strips, code, **settings):
    return [word for line in Tesseract(**settings).recognise(strips, get_language(code)) for word in line]


def use_the_program(monkeypatch):
    monkeypatch.setattr(tesseract, "_recogniser", lambda _: None)


@pytest.mark.parametrize("code", ["en", "kn", "ml", "ta", "te", "hi", "sa"])
def test_it_reads_as_well_as_the_program_and_is_as_sure(code, monkeypatch):
    text, strips = printed(code)
    assert tesseract._recogniser(get_language(code).tesseract)
    ours, upside_down = read(strips, code), read([replace(s, pixels=s.pixels[::-1, ::-1]) for s in strips], code)
    use_the_program(monkeypatch)
    theirs = read(strips, code)
    errors = [Levenshtein.distance(match_key(text), match_key("".join(w.text for w in own))) for own in (ours, theirs)]
    assert errors[0] <= errors[1] + 2 and len(ours) == pytest.approx(len(theirs), abs=1)
    assert mean_confidence(ours) == pytest.approx(mean_confidence(theirs), abs=10)
    assert mean_confidence(upside_down) < 55


def test_a_line_reads_the_same_alone_and_in_any_batch(monkeypatch):
    _, strips = printed("kn")
    together = [word[:3] for word in read(strips, "kn")]
    monkeypatch.setattr(network, "_BATCH_STEPS", 1)
    assert [word.text for word in read(strips, "kn")] == [text for text, _, _ in together]
    assert all(left < right for _, left, right in together)


def test_wide_spaces_and_margins_add_no_letters_and_words_keep_their_places():
    strip = printed("en")[1][0]
    words = read([strip], "en")
    cut = int((words[1].right + words[2].left) / 2 - strip.box.left)
    blank = np.full((len(strip.pixels), 90), 255, np.uint8)
    spaced = read(
        [replace(strip, pixels=np.hstack([blank, strip.pixels[:, :cut], blank, strip.pixels[:, cut:]]))], "en"
    )
    assert [word.text for word in spaced] == [word.text for word in words]
    assert [spaced[1].left - words[1].left, spaced[2].left - words[2].left] == pytest.approx([90, 180], abs=6)
    assert read([replace(strip, pixels=blank)], "en") == []


def test_the_search_sums_every_path_as_ctc_does(monkeypatch):
    monkeypatch.setattr(decoding, "_BEAM", 1000)
    table, expected = np.random.default_rng(0).dirichlet(np.ones(3), 5), Counter()
    for path in itertools.product(range(3), repeat=5):
        expected[tuple(output for output, _ in itertools.groupby(path) if output != 2)] += table[range(5), path].prod()
    assert decoding._spellings([list(enumerate(row)) for row in table], 2) == pytest.approx(expected)


@pytest.mark.parametrize(("doubt", "expected"), [(0.7, "(house)"), (0.999, "(hcuse)")])
def test_a_listed_word_wins_unless_the_print_is_clear(doubt, expected):
    model = english()
    table = np.eye(len(model.letters), dtype=np.float32)[[model.letters.index(letter) for letter in "(house)"]]
    table[2, [model.letters.index("c"), model.letters.index("o")]] = doubt, 1 - doubt
    assert [word.text for word in decoding.decode(table, model)] == [expected]


def test_the_word_list_is_the_one_that_tesseract_unpacks(tmp_path):
    subprocess.run(
        ["combine_tessdata", "-u", find_installation().folder / "eng.traineddata", tmp_path / "e."], check=True
    )
    parts = [tmp_path / f"e.{name}" for name in ("lstm-unicharset", "lstm-word-dawg", "txt")]
    subprocess.run(["dawg2wordlist", *parts], check=True)
    listed, model = parts[2].read_text("utf-8").split(), english()
    numbers, known = dict(zip(model.letters, model.numbers, strict=True)), set(listed)
    for word in (own for whole in listed[::300] for own in (whole, whole[:-1], whole + "q")):
        assert ([numbers[letter] for letter in word] in model.words) == (word in known), word


def test_other_and_damaged_models_are_left_to_the_program(tmp_path):
    (tmp_path / "cut").write_bytes((find_installation().folder / "eng.traineddata").read_bytes()[:100_000])
    for file in (find_installation().folder / "osd.traineddata", tmp_path / "cut"):
        with pytest.raises(OtherNetworkError):
            read_traineddata(file)


def test_both_have_a_time_limit_and_the_program_runs_on_one_thread(monkeypatch):
    (_, strips), limits, run = printed("kn"), [], subprocess.run
    with pytest.raises(PageError, match=r"time limit of 0\.001 seconds"):
        read(strips, "kn", time_limit_seconds=0.001)

    def spy(*arguments, **options):
        limits.append(options["env"]["OMP_THREAD_LIMIT"])
        return run(*arguments, **options)

    use_the_program(monkeypatch)
    monkeypatch.setattr(subprocess, "run", spy)
    monkeypatch.setenv("OMP_THREAD_LIMIT", "8")
    with pytest.raises(PageError, match=r"time limit of 0\.001 seconds"):
        read(strips, "kn", time_limit_seconds=0.001)
    assert limits == ["1"] and os.environ["OMP_THREAD_LIMIT"] == "8"
