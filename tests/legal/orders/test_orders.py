"""Reading orders, and what is said about them without a model."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sandarbha import UserError
from sandarbha.evaluation.rouge import rouge
from sandarbha.legal import LabelledOrder, LabelledSentence, Summariser, score_roles
from sandarbha.legal.datasets.labelled import read_labelled, unify_label_spellings
from sandarbha.legal.facts.outcome import find_outcome
from sandarbha.legal.orders.reader import order_of_text, read_order
from sandarbha.legal.render import render
from sandarbha.legal.summaries.extractive import lexrank, textrank, tfidf_rows
from sandarbha.legal.summaries.faithfulness import unsupported
from typeset import HERE, bind, browser, print_pdf, scan

ORDER = HERE / "legal" / "order.txt"


def texts(order):
    return [" ".join(own.text.split()) for own in order.sentences]


def labelled(*sentences, label="material fact"):
    """A sentence may be a pair, with a label of its own."""
    pairs = [own if isinstance(own, tuple) else (own, label) for own in sentences]
    items = [LabelledSentence(text, its, 0.9, 0, len(text), 1 + n // 2) for n, (text, its) in enumerate(pairs)]
    return LabelledOrder("order", "en", "", items, ["body"] * len(items), sorted({its for _, its in pairs}))


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("M/s. Rao Ltd. paid Rs. 5,00,000 under Sec. 15A(b) of the Act.| It appealed.", 2),
        ("12. Mr. R. K. Varma & Ors. were charged u/s. 15HB r/w. Reg. 7.| They replied.", 2),
        (
            "1. It reads:|\n“It is so.\n164. (1) Each shall pay. None shall sell.”|\n2. His PAN No. AAB49 is so.",
            3,
        ),
        ("1. It was held:|\n“He is a broker. He took care.|\n2. I agree.", 3),
        ("It reads: “No one shall trade. Each shall disclose.”| I agree.", 2),
        ("15A. If any person fails. He shall pay.\n(a) to furnish a return.\n(b) to keep books.|\n7. I find so.", 2),
        ("The trades were these:|\nDate\tBought\tSold\n1 May\t40\t0\n2 May\t0\t40|\nThey were not disclosed.", 3),
    ],
)
def test_numbers_quotations_provisions_and_tables_stay_whole(text, sentences):
    found = [own.text for own in order_of_text(text.replace("|", "")).sentences]
    assert found == [own.strip() for own in text.split("|")] and len(found) == sentences


PARTS = [
    "Rs. 5",
    "the Noticee",
    "1. ",
    "(a) ",
    ". ",
    "“",
    "”",
    "\n",
    "\n\n",
    "\t",
    "ORDER",
    "15A. ",
    "ರೂ. ದಂಡ",
    ":",
    " ",
]


@given(st.lists(st.sampled_from(PARTS), max_size=40))
def test_sentences_cover_the_text_in_order(parts):
    text, end = "Whereas " + "".join(parts), 0
    for own in order_of_text(text).sentences:
        assert own.text == text[own.start : own.end] and own.text.strip() and not text[end : own.start].strip()
        assert own.start >= end
        end = own.end
    assert not text[end:].strip()


def test_like_sentences_at_the_foot_of_pages_are_no_running_head():
    text = "\f".join(f"I   impose   a   penalty of Rs. {n},00,000 on Noticee {n}.\n" for n in (1, 2))
    assert [own.kind for own in order_of_text(text).sentences] == ["body", "body"]


def test_running_heads_leave_a_text_file_and_its_offsets_hold():
    head = "Order in the matter of Rao Ltd.   Page {} of 3\n"
    pages = ["1. The Noticee bought shares and did not", "disclose them. He replied.", "2. I find him liable."]
    text = "\f".join(head.format(n) + own + "\n" for n, own in enumerate(pages, 1))
    order = order_of_text(text)
    assert texts(order) == [f"{pages[0]} disclose them.", "He replied.", pages[2]]
    assert [(own.page, text[own.start : own.start + 2]) for own in order.sentences] == [(1, "1."), (2, "He"), (3, "2.")]


@pytest.mark.parametrize("is_scan", [False, True])
def test_a_pdf_gives_the_sentences_of_its_text(tmp_path, is_scan):
    from rapidfuzz.fuzz import ratio

    body = "".join(f"<p>{own}</p>" for own in ORDER.read_text().split("\n\n")[2:])
    pdf = print_pdf(body, "body { columns: auto; font-size: 12pt }")
    (tmp_path / "order.pdf").write_bytes(bind(scan(pdf)) if is_scan else pdf)
    order, wanted = read_order(tmp_path / "order.pdf"), texts(order_of_text(ORDER.read_text().split("\n\n", 2)[2]))
    assert min(ratio(*pair) for pair in zip(texts(order), wanted, strict=True)) >= (95 if is_scan else 100)
    assert order.sentences[0].page == 1 < order.sentences[-1].page
    assert all(own.text == order.text[own.start : own.end] for own in order.sentences)


def test_a_table_keeps_its_rows_as_sentences(tmp_path):
    (file := tmp_path / "order.csv").write_text('\ufeffAn order\n\nNo.;SENTENCE\n1;"One. Two."\n2;null\n', "utf-8")
    assert texts(read_order(file)) == ["One. Two.", "null"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [("a.txt", " \n 12 \n", "has no text"), ("a.docx", "x", "Use one of"), ("a.pdf", "%PDF-1.4 x", "a.pdf")],
)
def test_an_order_that_cannot_be_read_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(UserError, match=cause):
        read_order(tmp_path / name)


def test_labels_that_differ_by_case_or_spacing_are_one(tmp_path, caplog):
    (tmp_path / "a.csv").write_text("Sentence,Label\nA,material fact\nB,Material  Fact\nC,material fact\nD,penalty\n")
    (tmp_path / "b.txt").write_text("E\tmaterial_fact\n")
    first, second = unify_label_spellings(read_labelled([tmp_path]))
    assert first.labels == [*["material fact"] * 3, "penalty"] and second.labels == ["material fact"]
    assert "'Material Fact' is taken as 'material fact'" in caplog.text


@pytest.mark.parametrize(
    ("closing", "kind", "amounts"),
    [
        (["I hereby impose a penalty of Rs. 5,00,000/- (Rupees Five Lakh) on the Noticee."], "penalty", ["5,00,000"]),
        (["A penalty of ₹ 2 lakh is hereby imposed.", "The matter is disposed of."], "penalty", ["2 lakh"]),
        (["I impose these penalties:", "a) Rs. 1,000 on Rao.", "b) Rs. 200 on Das."], "penalty", ["1,000", "200"]),
        (["The charge is not established.", "The matter is disposed of."], "no penalty", []),
        (["The Act allows a penalty of Rs. 25 crore.", "I do not find it fit to impose a penalty."], "no penalty", []),
        (["ನೋಟಿಸ್‌ದಾರರಿಗೆ ರೂ. 3,00,000 ದಂಡವನ್ನು ವಿಧಿಸುತ್ತೇನೆ."], "penalty", ["3,00,000"]),
        (["As he has not replied, I impose a penalty of Rs. 200.", "The matter is disposed of."], "penalty", ["200"]),
        (["A penalty of Rs. 1.5 Cr. is imposed.", "If it is not paid, he shall be liable."], "penalty", ["1.5 Cr"]),
        (["For a gain of Rs. 900, I hereby impose a penalty of Rupees Five Lakh."], "penalty", ["Five Lakh"]),
        (["We request you to impose a penalty of Rs. 100.", "The SCN is not established."], "no penalty", []),
        (["He paid Rs. 1,200 as the settlement amount.", "The proceedings are disposed of."], "settled", ["1,200"]),
        (["The appeal is allowed, and the matter is disposed of."], "unknown", []),
        (["The hearing is adjourned."], "unknown", []),
    ],
)  # fmt: skip
def test_the_outcome(closing, kind, amounts):
    order = labelled("He gained Rs. 77,000.", "The issue is whether I should impose a penalty.", *closing)
    outcome = find_outcome(order)
    assert (outcome.kind, outcome.amounts) == (kind, amounts) and min(outcome.sources) >= 2


@pytest.mark.parametrize(
    ("written", "fault"),
    [
        ("Varma bought 40,000 shares for Rs. 5 lakh on April 12, 2021.", None),
        ("He did not disclose the purchase.", None),
        ("Varma bought 4,000 shares.", "amount"),
        ("Varma bought shares for Rs. 5 crore.", "amount"),
        ("Varma bought shares on May 12, 2021.", "date"),
        ("Sharma bought 40,000 shares.", "name"),
        ("He did disclose the purchase.", "negation"),
        ("Varma bought shares for Rs. 40,000.", "amount"),
        ("He made the purchase and chose to disclose it.", "negation"),
        ("Varma never bought shares.", "negation"),
    ],
)
def test_what_a_source_does_not_support(written, fault):
    chunk = ["Mr. Varma bought 40,000 shares for Rs. 5 lakh on April 12, 2021.", "He did not disclose the purchase."]
    assert unsupported(written, chunk) == fault


def test_an_unsupported_sentence_gives_way_to_its_source_visibly():
    order = labelled("Varma bought 40,000 shares.", "The price then rose sharply.", "The matter is disposed of.")
    summariser = Summariser("abstractive")
    summariser._writer = lambda chunks: ["Varma bought 4,000 shares. The price rose."]
    summary = summariser.summarize(order, "investor")
    assert [(line.text, line.sources[0], line.note) for line in summary.lines[1:]] == [
        ("Varma bought 40,000 shares.", 0, "the model wrote an unsupported amount"),
        ("The price rose.", 1, None),
    ]
    assert "unsupported amount" in render(order, [summary], "markdown") and "<mark>" in render(order, [summary], "html")


def test_each_persona_gets_the_outcome_and_then_its_own_labels(tmp_path):
    roles = ["Material Fact", "defendant claim", "related fact", "allegation"]
    acquittal = ("The charge is not established, and the matter is disposed of.", "subjective observation")
    order, summariser = labelled(*((f"This is a {own}.", own) for own in roles), acquittal), Summariser()
    for persona, places in {"investor": [0], "Defense Lawyer": [0, 1], "officer": [0, 2], "all": [0, 1, 2, 3]}.items():
        summary = summariser.summarize(order, persona, words=0)
        assert [line.sources[0] for line in summary.lines] == [4, *places] and summary.outcome.kind == "no penalty"
    with pytest.raises(UserError, match=r"Unknown persona 'judge'\. Use one of: investor"):
        summariser.summarize(order, "judge")
    (tmp_path / "own.yaml").write_text("clerk: [Allegation]")
    assert Summariser(personas=tmp_path / "own.yaml").summarize(order, "clerk").lines[1].sources == [3]


def test_lexrank_is_pagerank_over_the_cosines():
    import networkx

    sentences = texts(read_order(ORDER))[3:12]
    likeness = (tfidf_rows(sentences) @ tfidf_rows(sentences).T).toarray()
    graph = networkx.from_numpy_array(likeness)
    graph.remove_edges_from(list(networkx.selfloop_edges(graph)))
    assert lexrank(sentences) == pytest.approx(list(networkx.pagerank(graph, tol=1e-10).values()), abs=1e-4)


@pytest.mark.parametrize("rank", [lexrank, textrank])
def test_indic_words_match_whatever_their_endings(rank):
    assert rank(["ಕಂಪನಿಯ ಲೆಕ್ಕ", "ಕಂಪನಿಗೆ ಷೇರುಗಳನ್ನು", "ಷೇರುಗಳ ಬೆಲೆ", "ಮಳೆ ಬಂತು"]).argmax() == 1


WORDS = st.lists(st.sampled_from("the a penalty noticee 500 shares".split()), min_size=2, max_size=12).map(" ".join)


@given(WORDS, WORDS)
def test_rouge_agrees_with_rouge_score(one, other):
    from rouge_score.rouge_scorer import RougeScorer

    theirs = RougeScorer(["rouge1", "rouge2", "rougeL"]).score(other, one)
    assert rouge(one, other) == pytest.approx({name: own.fmeasure for name, own in theirs.items()})


def test_rouge_counts_whole_indic_words():
    assert rouge("தமிழ் மொழி", "தமிழ் நாடு") == {"rouge1": 0.5, "rouge2": 0, "rougeL": 0.5}
    assert rouge("", "ದಂಡ")["rouge1"] == 0


@pytest.mark.filterwarnings("ignore::UserWarning")
@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("bcd")), max_size=30))
def test_role_scores_agree_with_scikit_learn(pairs):
    from sklearn import metrics

    gold, given_ = zip(("a", "b"), *pairs, strict=True)
    ours = score_roles(gold, given_)
    theirs = [metrics.f1_score(gold, given_, average=own, zero_division=0) for own in ("micro", "macro", "weighted")]
    assert [*ours.headline().values(), ours.kappa] == pytest.approx([*theirs, metrics.cohen_kappa_score(gold, given_)])
    assert ours.confusion == metrics.confusion_matrix(gold, given_).tolist()


def test_the_page_links_each_line_to_its_source_and_markup_stays_text(tmp_path):
    from playwright.sync_api import sync_playwright

    markup = "He wrote <img src=x onerror=alert(1)> | [a](b)."
    order = labelled(markup, ("He denied it.", "defendant claim"), "I impose a penalty of Rs. 500 on him.")
    summaries = [Summariser().summarize(order, own) for own in Summariser().personas(order)]
    assert r"\<img src=x onerror=alert(1)\> \| \[a\](b)" in render(order, None, "markdown")
    assert json.loads(render(order, None, "json"))[0].keys() == {"text", "label", "confidence", "start", "end", "page"}
    (tmp_path / "order.html").write_text(render(order, summaries, "html"), "utf-8")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser()).new_page(viewport={"width": 390, "height": 800})
        page.goto((tmp_path / "order.html").as_uri())
        assert markup in page.locator("#s1").inner_text() and not page.locator("img").count()
        assert page.locator(".outcome").all_text_contents() == ["Penalty imposed: Rs. 500."] * 3
        page.get_by_text("defence lawyer").click()
        page.locator("details[open] li:has-text('He denied it.') a").click()
        assert "defendant claim" in page.locator(":target").inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
