"""Twelve documents in toy Kannada, and a mock translation service for the toy languages."""

from sandarbha.retrieval import IndexSettings
from sandarbha.workflows import build_index
from tests.support import tiny, toy

CONTENT = toy.paragraphs(12, sentences=6)
LAST_SENTENCES = [toy.sentence(paragraph[-1], "en") for paragraph in CONTENT]  # a query for each document
IDS = [str(number) for number in range(len(CONTENT))]


def write_collection(file, code, numbers=range(12)):
    rows = [{"id": n, "text": "\n".join(toy.sentence(meanings, code) for meanings in CONTENT[n])} for n in numbers]
    return tiny.write_rows(file, rows)


def build_toy_index(folder, **settings):
    """Build or rebuild folder/index, in which each sentence is a span."""
    settings = IndexSettings(language="kn", span_characters=20, **settings)
    build_index(write_collection(folder / "kn.jsonl", "kn"), folder / "index", settings)
    return folder / "index"


def best_ids(index):
    return [index.rank(query)[0][0] for query in LAST_SENTENCES]


def word_for_word(seen, most=None):
    """An answer for `tiny.serving`. It logs each request's texts in `seen`, and refuses after `most` requests."""

    def answer(path, headers, body):
        if len(seen) == most:
            return 403, {"error": "over quota"}
        seen.append(body["q"])
        words = dict(zip(toy.WORDS[body["source"]], toy.WORDS[body["target"]], strict=True))
        texts = [" ".join(words.get(word.strip("."), "") for word in text.split()) for text in body["q"]]
        return 200, {"translatedText": texts}

    return answer
