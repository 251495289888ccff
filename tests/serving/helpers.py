"""What the serving tests share: request bodies, a translation service that they control, and commands in process."""

import threading
from contextlib import contextmanager

from typer.testing import CliRunner

from sandarbha.cli.commands import app
from tests.retrieval.toy_collection import word_for_word
from tests.support import toy
from typeset import HERE

API_KEY = "open-sesame"
AUTHORIZATION = {"Authorization": f"Bearer {API_KEY}"}
ORDER = HERE / "legal" / "order.txt"
FRIENDLY_SITE = "https://friend.example"  # the one origin whose pages may call the server
URDU = (
    "PDF فائل تیار ہے۔"  # what `FakeService` makes of anything. It starts with a Latin letter, yet runs from the right
)
SECRET = "zanzibarwise"  # stands for a user's text, which no log may hold
TERM, TERM_TRANSLATION = 997, "Gram Sabha"  # the toy word that the server's glossary fixes
HELD, BROKEN = 998, 999  # the toy words that make `FakeService` hold a batch, and fail it
PHONE_WIDTH = 375
MARKUP = "<img src=x onerror=alert(1)>"
LONG_CHAPTER, LONG_CHAPTER_VERSES, MAX_VERSES = "2.3", 30, 20  # the last is the server's limit


def chapters():
    """Two books of seven chapters about a sage. The first has markup in its title."""
    for name in (f"{book}.{chapter}" for book in (1, 2) for chapter in range(1, 8)):
        lines = ["मुनिः वने वसति", *["राजा शत्रुं जयति"] * (LONG_CHAPTER_VERSES - 1 if name == LONG_CHAPTER else 7)]
        text = "\n".join(f"{line} ॥ {number} ॥" for number, line in enumerate(lines, 1))
        yield {"id": name, "title": f"{MARKUP if name == '1.1' else 'Tales'} {name}", "text": text}


def kannada_request(*meanings, target="en"):
    """The fields of a request to translate a sentence of toy Kannada."""
    return {"q": toy.sentence(meanings, "kn"), "source": "kn", "target": target}


class FakeService:
    """A LibreTranslate server that translates toy words one by one, and can keep a batch waiting."""

    def __init__(self):
        self.url = None
        self.batches = []  # the texts of each call, as it arrives
        self._translate, self._released = word_for_word([]), threading.Event()
        self._released.set()

    def answer(self, path, headers, body):
        self.batches.append(body["q"])
        if body["source"] == "sa":
            return 200, {"translatedText": [f"A verse of {len(text.split())} words." for text in body["q"]]}
        if body["target"] == "ur":
            others = {
                "alternatives": [["فائل تیار ہے۔", "دستاویز تیار ہے۔"][: body.get("alternatives", 0)]] * len(body["q"])
            }
            return 200, {"translatedText": [URDU] * len(body["q"])} | others
        words = " ".join(body["q"])
        if toy.WORDS["kn"][HELD] in words:
            self._released.wait()
        return (400, {}) if toy.WORDS["kn"][BROKEN] in words else self._translate(path, headers, body)

    @contextmanager
    def holding(self):
        """Forget the batches so far, and answer no batch with the word `HELD` until the block ends."""
        self.batches.clear()
        self._released.clear()
        try:
            yield
        finally:
            self._released.set()


def run_command(*arguments, input=None):
    """Run a command that must succeed in this process, which has already paid for the imports."""
    outcome = CliRunner().invoke(app, list(map(str, arguments)), input=input, catch_exceptions=False)
    assert outcome.exit_code == 0, outcome.output
    return outcome


def without_facts(summaries):
    """The command's summaries as a reply has them. It gives the facts once, beside them."""
    return [{name: value for name, value in summary.items() if name != "facts"} for summary in summaries]
