"""What a large lexicon learns beside its rates: related terms and vectors."""

import logging
import random

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.files.location import Location
from sandarbha.retrieval import train_lexicon
from sandarbha.retrieval.lexicon import train
from sandarbha.retrieval.lexicon.ngrams import count_grams, extract_grams, gram_lengths
from sandarbha.retrieval.lexicon.related import RelatedTerms, WordVectors, write_related_terms
from sandarbha.retrieval.lexicon.table import LEXICON_FORMAT, Lexicon
from sandarbha.retrieval.versions import local_version
from sandarbha.text.english import stems
from sandarbha.text.phonetic_keys import phonetic_key
from tests.retrieval.helpers import PAIRS, index_texts
from tests.support import tiny

ENGLISH = """infant robber mountain river chariot elephant horse forest arrow hunger sleep laughter harvest rain gold
ocean serpent lotus drum lamp crown boat honey milk tree wind smoke mirror ladder garden""".split()
_random = random.Random(0)
SANSKRIT = {word: "".join(_random.choices("कगचजतदनपबमयरलवसह", k=4)) for word in ENGLISH}


def verse(words):
    return " ".join(SANSKRIT[word] for word in words)


def sentences(count, seed):
    chooser = random.Random(seed)
    return [chooser.sample(ENGLISH, 4) for _ in range(count)]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    rows = [{"sa": verse(words), "en": " ".join(words)} for words in sentences(5000, seed=1)]
    return tiny.write_rows(tmp_path_factory.mktemp("pairs") / "pairs.jsonl", rows)


def open_lexicon(folder):
    manifest = (Location.of(folder) / "manifest.json").read_json()
    return Lexicon(local_version(Location.of(folder), manifest), LEXICON_FORMAT)


def test_vectors_pick_out_unseen_verses_and_are_the_same_each_time(pairs, tmp_path):
    for name in "ab":
        train_lexicon(pairs, tmp_path / name, english_model="none")
    lexicon, unseen = open_lexicon(tmp_path / "a"), sentences(50, seed=2)
    assert lexicon.related is None
    assert np.array_equal(lexicon.vectors.terms, open_lexicon(tmp_path / "b").vectors.terms)
    verses = lexicon.vectors.embed(count_grams([phonetic_key(verse(words)) for words in unseen], lexicon.grams, 50))
    terms = [[lexicon.term_numbers[term] for term in stems(" ".join(words))] for words in unseen]
    cosines = lexicon.vectors.terms[terms].sum(axis=1) @ (verses.T / np.linalg.norm(verses, axis=1))
    assert (cosines.argmax(axis=1) == np.arange(50)).sum() >= 48


def test_related_terms_leave_out_the_word_itself_names_and_distant_words(tmp_path):
    angles = np.radians([0, 20, 10, 120, 8])  # infant, child, Rama, mountain, and then the new word
    vectors = np.stack([np.cos(angles), np.sin(angles)], axis=1).astype(np.float32)
    write_related_terms(tmp_path, WordVectors(["newborn"], vectors), [100] * 4, [False, False, True, False])
    related = RelatedTerms(tmp_path)
    assert [list(related.of_term(term)) for term in range(4)] == [[1], [0], [], []]
    assert (list(related.of_new_stem("newborn")), related.of_new_stem("laptop")) == ([0, 1], {})


def test_any_sentence_encoder_may_be_named(model, pairs, tmp_path):
    manifest = train_lexicon(pairs, tmp_path / "large", english_model=model)
    assert manifest["english_model"]["name"] == str(model)
    train_lexicon(PAIRS, tmp_path / "small", english_model=model)
    small = open_lexicon(tmp_path / "small")
    assert small.related.matrix().count_nonzero() and small.vectors is None


def test_without_the_default_encoder_training_warns_but_a_named_one_is_required(pairs, tmp_path, monkeypatch, caplog):
    def refuse(name):
        raise UserError(f"{name} could not be fetched.")

    monkeypatch.setattr(train, "find_model", refuse)
    with caplog.at_level(logging.WARNING):
        assert train_lexicon(pairs, tmp_path / "lexicon")["english_model"] is None
    assert "will not bridge modern words" in caplog.text
    with pytest.raises(UserError, match="mine could not be fetched"):
        train_lexicon(pairs, tmp_path / "other", english_model="mine")


@pytest.mark.slow
def test_modern_words_find_the_lexicons_own(pairs, tmp_path):
    """This runs on the real default encoder."""
    assert train_lexicon(pairs, tmp_path / "lexicon")["english_model"]["name"].endswith("all-MiniLM-L6-v2")
    others = iter(words for words in sentences(400, seed=3) if not {"infant", "robber"} & set(words))
    chapters = {f"text{n}x": [verse(next(others)) for _ in range(12)] for n in range(10)}
    chapters["text3x"][5], chapters["text7x"][2] = verse(["infant", "milk"]), verse(["robber", "gold"])
    texts = {name: "\n".join(verses) for name, verses in chapters.items()}
    index = index_texts(tmp_path, texts, lexicon=str(tmp_path / "lexicon"))
    for query, chapter, word in (("a newborn", "text3x", "infant"), ("the thieves", "text7x", "robber")):
        hit = index.search(query)[0]
        assert (hit.id, index.explain(query)[0].related[0]) == (chapter, word)
        assert [hit.verses[0].text[start:end] for start, end in hit.verses[0].marks] == [SANSKRIT[word]]


def test_the_length_of_a_packed_gram():
    grams, _ = extract_grams(["aaaaaa"])
    assert np.bincount(gram_lengths(grams)).tolist() == [0, 0, 0, 0, 5, 4, 3, 0, 1]
