"""The check of a translator that `doctor` makes."""

import regex
from typer.testing import CliRunner

from sandarbha.cli.commands import app
from sandarbha.translation.evaluation.smoke_test import SENTENCES
from tests.support import tiny, toy
from tests.translation.mock_service import translating_with


def test_doctor_tells_a_translator_from_a_parrot():
    english = dict(zip(SENTENCES["kn"], SENTENCES["en"], strict=True))
    command = ["doctor", "--from", "kn", "--to", "en", "--model"]
    with tiny.serving(translating_with(english.get)) as url:
        translator = CliRunner().invoke(app, [*command, url])
    with tiny.serving(translating_with(str.upper)) as url:
        parrot = toy.run(*command, url)
    assert translator.exit_code == 0 and regex.match("ok +kn-en: chrF.. 100", translator.stdout)
    assert parrot.returncode == 2 and regex.match("wrong +kn-en", parrot.stdout)
