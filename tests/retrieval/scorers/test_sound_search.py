"""Names as people type them, and the spellings and suggestions that a search reports."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from indic_transliteration.sanscript import transliterate

from sandarbha.retrieval import QueryError
from sandarbha.retrieval.scorers.sound_search import GOOD_MATCH
from sandarbha.retrieval.scorers.spelling import as_heard
from sandarbha.retrieval.scorers.spelling_rules import Reach, readings
from sandarbha.text.phonetic_keys import phonetic_key
from tests.retrieval.helpers import index_texts, sanskrit_words

# Each is a document, under the spelling that should be reported.
TEXTS = {
    "prahlāda": "प्रह्लादः हरिं स्मरति",
    "prahrāda": "प्रह्रादः पितरं वदति",
    "narasiṃha": "नरसिंहः गर्जति",
    "nṛsiṃha": "नृसिंहं नमन्ति",
    "devakī": "देवकी पुत्रं पश्यति । देवक्याः गृहम्",
    "balarāma": "बलरामः हलं धरति",
    "janamejaya": "जनमेजयः पृच्छति",
    "yaśodā": "यशोदा हसति",
    "yājñavalkya": "याज्ञवल्क्यः वदति",
    "lakṣmaṇa": "लक्ष्मणः तिष्ठति",
    "kṛṣṇa": "कृष्णः गायति",
    "dhruva": "ध्रुवः तपति",
    "rāvaṇa": "रावणः कुप्यति",
    "satyabhāmā": "सत्यभामा नृत्यति",
    "parīkṣit": "परीक्षित् शृणोति । परीक्षिद् उवाच",
    "nārada": "नारदः अटति । नारदं पश्य",
    "dattātreya": "दत्तात्रेयः शेते",
    "hanumān": "हनुमान् प्लवते । हनुमता सह",
    "agastya": "तत्रागस्त्यः पिबति",
    "śiva": "शिवः ध्यायति",
    "govardhana": "गोवर्धनः शोभते",
    "other": "मुनिः " + " ".join(["परिसरति परिशङ्कते परिषस्वजे परिसमाप्तम्"] * 4),
}
SPELLINGS = {
    "devakī": "Devki, Debaki, Thevaki, Devakiamma, Mata Devki",
    "balarāma": "Balram, Boloram, Balaraman, Bal Ram, bal-ram, Balramji, Who is Bal Ram?",
    "janamejaya": "Janmejay, Janmejai, who is janmejay",
    "yaśodā": "Jasoda, Joshoda, Yasodhai, Yashodamma, जसोदा",
    "yājñavalkya": "Yagyavalkya, Yadnyavalkya, Yagnavalkyar",
    "lakṣmaṇa": "Lachhman, Laxman, Lokkhon, Latchumanan, Lakshmanudu",
    "kṛṣṇa": "Krushna, Kishan, Kirushnan, Shrikrishna, Shri Krishna",
    "dhruva": "Dhruv, Dhrubo, Thuruvan",
    "rāvaṇa": "Rabon, Iravanan, Ravanasura",
    "satyabhāmā": "Shottobhama, Sathiyabama, Satya Bhama",
    "parīkṣit": "Parichhit, Porikkhit",
    "nārada": "Narad Muni, Naradar",
    "dattātreya": "Datatrey, Dattatreka",
    "hanumān": "Hanuman, Hanumanji",
    "agastya": "Agasthya",
    "śiva": "Shivji",
    "govardhana": "Gowardhan",
}


@pytest.fixture(scope="module")
def index(lexicon, tmp_path_factory):
    return index_texts(tmp_path_factory.mktemp("names"), TEXTS, lexicon=lexicon)


@pytest.mark.parametrize(("name", "queries"), SPELLINGS.items())
def test_a_name_is_found_as_it_is_typed_and_reported_as_it_is_written(index, name, queries):
    for query in queries.split(", "):
        assert index.rank(query)[0][0] == name, query
        assert [word.spellings[0] for word in index.explain(query)] == [name], query


@pytest.mark.parametrize(
    ("queries", "names"),
    [
        ("Prahlad Pralhad Prahalad prahrāda प्रह्लाद", {"prahlāda", "prahrāda"}),
        ("Narsingh narsingh Nrusimha Narasimha nṛsiṃha", {"narasiṃha", "nṛsiṃha"}),
    ],
)
def test_the_texts_own_variants_are_searched_and_marked_together(index, queries, names):
    for query in queries.split():
        marked = {
            hit.id: [hit.verses[0].text[slice(*mark)] for mark in hit.verses[0].marks] for hit in index.search(query)
        }
        assert marked == {name: TEXTS[name].split()[:1] for name in names}, query
        assert set(index.explain(query)[0].spellings) == names


def test_a_title_does_not_find_documents_of_its_own(index):
    assert [name for name, _ in index.rank("Narad Muni")] == ["nārada"]
    assert [name for name, _ in index.rank("Muni")] == ["other"]


def test_two_names_side_by_side_stay_two(index):
    assert [word.spellings for word in index.explain("Krishna Balram")] == [["kṛṣṇa"], ["balarāma"]]


@pytest.mark.parametrize("word", ["laptop", "Napoleon", "Paris", "Darwin", "Nevada", "driving"])
def test_a_foreign_word_is_no_good_match(index, word):
    terms = index._lexical.sounds.find_roman(word, exact=False, is_name=True)
    assert all(term.matches.best_weight < GOOD_MATCH for term in terms)


def test_a_near_name_is_offered_only_for_a_word_that_is_not_found(index):
    assert [(word.found, word.suggestions) for word in index.explain("Nakad")] == [(False, ["nārada"])]
    assert [word.suggestions for word in index.explain("Narad and Napoleon")] == [[], []]


@seed(19)
@settings(max_examples=60, deadline=None)
@given(st.lists(sanskrit_words, min_size=2, max_size=4), st.sampled_from(list(Reach)))
def test_giving_up_early_loses_no_reading_that_the_text_has(words, reach):
    key, text = (
        phonetic_key(words[0])[:8],
        as_heard(phonetic_key("".join(words))).lower(),
    )  # roughly, as an index has it

    pruned = list(readings(key, reach, lambda letters: letters.lower() in text, lambda: 0.3))
    everything = dict(readings(key, reach, lambda _: True, lambda: 0.3))
    assert [weight for _, weight in pruned] == sorted((weight for _, weight in pruned), reverse=True)
    assert dict(pruned) == {heard: everything[heard] for heard, _ in pruned}
    assert {heard for heard in everything if heard.lower() in text} <= dict(pruned).keys()


@seed(19)
@settings(max_examples=150, deadline=None)
@given(
    sanskrit_words
    | sanskrit_words.map(lambda word: transliterate(word, "devanagari", "iast"))
    | st.text("adhiknrsuy /^", max_size=30)
)
def test_any_word_is_searched_and_explained_or_refused(index, query):
    try:
        assert index.search(query)
    except QueryError:
        assert not any(word.spellings for word in index.explain(query))
    for word in index.explain(query):
        assert all(name.isalpha() and name.islower() for name in word.spellings + word.suggestions)
