"""Which claims of a reply are shown."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha.retrieval.answering.claims import check_claims
from sandarbha.retrieval.answering.evidence import Evidence

QUESTION = "Why did the boy leave?"
EVIDENCE = [
    Evidence("4.8.12", "", "", "The boy was scolded.", "translation"),
    Evidence("lions, hares 3", "", "", "lion, well", "machine gloss"),
]
GOOD = {"verses": ["4.8.12"], "text": "He was scolded."}
SHOWN = [("He was scolded.", ["4.8.12"])]


def reply(*claims):
    return json.dumps({"claims": claims})


@pytest.mark.parametrize(
    ("text", "shown", "withheld"),
    [
        (reply(GOOD, GOOD), SHOWN, 0),
        (reply(), [], 0),
        (f"Sure!\n```json\n{reply(GOOD)}\n```\nI hope that helps.", SHOWN, 0),
        (json.dumps([GOOD | {"verses": "[4.8.12]"}]), SHOWN, 0),
        (reply(GOOD, {"verses": [], "text": "No source."}, {"text": "None."}, "Bare.", None), SHOWN, 4),
        (reply(GOOD, {"verses": ["4.8.1"], "text": "Near."}, {"verses": ["4.8.12", "9.9"], "text": "Half."}), SHOWN, 2),
        (reply(GOOD | {"text": "He wept [4.8.13]."}, GOOD | {"text": "He wept, as 4.8.13 says."}), [], 2),
        (reply(GOOD, GOOD | {"text": "He wept and " * 20}), SHOWN, 1),
        (reply(GOOD | {"text": "4.8.12"}, GOOD | {"text": ["He wept."]}), [], 2),
        (reply(GOOD | {"text": "He [the boy] wept [4.8.12]."}), [("He [the boy] wept.", ["4.8.12"])], 0),
        ('{"claims": [{"text": "He wept." "verses": [4.8.12]}]}', [], 1),
        ("He was scolded [4.8.12]. He flew [1.1.1]. He sang.", SHOWN, 2),
        ("1. He was scolded. [4.8.12] He sang.", SHOWN, 1),
        ("It fell [lions, hares 3].", [("It fell.", ["lions, hares 3"])], 0),
        ("I cannot help with that.", [], 1),
    ],
)
def test_a_claim_is_shown_only_if_all_that_it_cites_was_retrieved(text, shown, withheld):
    claims, count = check_claims(text, True, QUESTION, EVIDENCE)
    assert ([(claim.text, claim.citations) for claim in claims], count) == (shown, withheld)


@pytest.mark.parametrize(
    "text", [reply(GOOD, GOOD | {"text": "He did not go"})[:-8], "He was scolded [4.8.12]. By 4.8.12 he"]
)
def test_the_unfinished_claim_of_a_cut_off_reply_is_withheld(text):
    claims, withheld = check_claims(text, False, QUESTION, EVIDENCE)
    assert ([claim.text for claim in claims], withheld) == (["He was scolded."], 1)


def test_a_claim_is_flagged_unless_its_own_verses_have_a_word_of_it_that_the_question_lacks():
    texts = ["A scolding.", "The boy flew.", "A lion came."]
    claims, _ = check_claims(reply(*(GOOD | {"text": text} for text in texts)), True, QUESTION, EVIDENCE)
    assert [claim.unsupported for claim in claims] == [False, True, True]


@given(st.lists(st.sampled_from([*'{}[]",:. \n', '"claims"', '"verses"', '"text"', "4.8.12", "1.2.3", "He", "\ud83d"])))
def test_no_reply_breaks_the_rule(parts):
    claims, _ = check_claims("".join(parts), True, QUESTION, EVIDENCE)
    assert all(claim.citations == ["4.8.12"] and "1.2.3" not in claim.text.split() for claim in claims)
