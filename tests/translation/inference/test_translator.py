"""Keeping every part of a text."""

import subprocess

from sandarbha.translation import Translator
from tests.support import tiny, toy
from tests.translation.mock_service import translating_with

NUMBERED = " ".join(f"{n}. Sentence number {n} is here." for n in range(1, 41))


def test_the_command_keeps_breaks_and_sends_only_prose():
    text, requests = "A b.\n\n  B c.\r\nC d.\tA b.\n-----\n. . . . . 12\n", []
    with tiny.serving(translating_with(str.upper, requests)) as url:
        command = toy.command("translate", "--model", url, "--from", "en", "--to", "kn")
        process = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
        assert Translator(url, "en", "kn").translate([""])[0].text == ""
    assert process.stdout == text.upper().encode()
    assert [body["q"] for *_, body in requests] == [["A b.", "B c.", "C d."]]


def test_a_paragraph_that_loses_sentences_is_translated_again_by_sentence():
    with tiny.serving(translating_with(lambda text: text[:100].upper())) as url:
        (translation,) = Translator(url, "en", "de").translate([f"Short.\n{NUMBERED}"])
    assert translation.text == f"Short.\n{NUMBERED}".upper()
    assert [(line, flag[:22]) for line, flag in translation.flags] == [(2, "translated by sentence")]
