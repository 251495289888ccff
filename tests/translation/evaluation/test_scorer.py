"""Metrics, against their reference implementations."""

import json
import random
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest

from sandarbha import UserError
from sandarbha.evaluation.ratings import read_ratings
from sandarbha.files.parallel import ParallelRow
from sandarbha.translation import Metrics, Scorer
from sandarbha.translation.evaluation import blonde
from sandarbha.translation.evaluation.relatedness import measure_relatedness
from sandarbha.translation.evaluation.smoke_test import SENTENCES
from tests.support import tiny, toy

ROWS = tiny.rows(60, sentences=(1, 6))


def spoilt(texts, share, seed=0):
    chance = random.Random(seed)
    return [" ".join(word for word in text.split() if chance.random() > share) for text in texts]


def overall(direction, references, hypotheses, sources=None, **settings):
    scores = Scorer(direction, references, sources, Metrics(**settings)).score({"": hypotheses})
    return {score.metric: score for score in scores if score.sentences == "all"}


def sacrebleu(*arguments):
    command = [
        sys.executable,
        "-m",
        "sacrebleu",
        *map(str, arguments),
        "--chrf-word-order",
        "2",
        "-w",
        "6",
        "-f",
        "json",
    ]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


def write(folder, **files):
    for name, lines in files.items():
        (folder / name).write_text("\n".join(lines) + "\n", "utf-8")
    return [folder / name for name in files]


def test_the_command_agrees_with_sacrebleus(tmp_path):
    wanted = [row["en"] for row in ROWS]
    systems = {"a": spoilt(wanted, 0.2), "b": spoilt(wanted, 0.22, 1), "c": spoilt(wanted, 0.05, 2)}
    source, reference, *files = write(tmp_path, source=[row["kn"] for row in ROWS], reference=wanted, **systems)
    command = ["evaluate", "translation", "--from", "kn", "--to", "en", "--reference", reference, "--source", source]
    command += [word for file in files for word in ("--hypothesis", file)]
    scores = json.loads(toy.run(*command, "--json", "--sheet", tmp_path / "sheet.csv", "--sheet-size", 10).stdout)
    whole = {(own["system"], own["metric"]): own for own in scores if own["sentences"] == "all"}
    for metric, theirs in zip(
        ("bleu", "chrf"), sacrebleu(reference, "-i", files[0], "-m", "bleu", "chrf"), strict=True
    ):
        assert whole[str(files[0]), metric]["value"] == pytest.approx(theirs["score"], abs=1e-5)
        assert whole[str(files[0]), metric]["signature"] == theirs["signature"]
    for file, theirs in zip(
        files[1:], sacrebleu(reference, "-i", *files, "-m", "bleu", "--paired-bs")[1:], strict=True
    ):
        assert whole[str(file), "bleu"]["p_value"] == pytest.approx(theirs["BLEU"]["p_value"], abs=0.04)
    sections = {own["sentences"]: own["segments"] for own in scores}
    lengths = [text.count(".") for text in wanted]
    assert sections == {"all": 60, **{str(n): lengths.count(n) for n in range(1, 5)}, "5+": sum(n > 4 for n in lengths)}
    assert "*" in toy.run(*command).stdout.splitlines()[3]
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(sheet.read_text("utf-8").replace(",,\n", ",4,\n"), "utf-8")
    assert read_ratings([sheet])["kn-en"].given.count == 10


def test_bleu_parts_a_danda_from_its_word(tmp_path):
    files = write(tmp_path, reference=["राम आज सुबह घर गया ।"], hypothesis=["राम आज सुबह घर गया था ।"])
    score = overall("en-hi", ["राम आज सुबह घर गया।"], ["राम आज सुबह घर गया था।"])["bleu"]
    assert score.value == pytest.approx(sacrebleu(files[0], "-i", files[1], "-tok", "none")["score"], abs=1e-5)
    assert "tok:indicnlp" in score.signature


@pytest.mark.parametrize(("direction", "text"), [("en-ta", "தமிழ் மொழி"), ("en-hi", "रामो राजा।"), ("kn-en", "Yes")])
def test_identical_texts_get_the_top_score_and_empty_ones_do_not_crash(direction, text, model):
    settings = dict(metrics="BLEU, chrF++, bertscore", bertscore_model=model, bertscore_layer=1)
    scores = overall(direction, [text, ""], [text, ""], **settings)
    assert {name: own.value for name, own in scores.items()} == pytest.approx(
        {"bleu": 100, "chrf": 100, "bertscore": 1}
    )
    assert {own.value for own in overall(direction, [text], [""], **settings).values()} == {0}


def test_bertscore_is_bert_scores_but_reads_to_the_end(model):
    import bert_score

    wanted = [row["kn"] for row in ROWS]
    written, settings = spoilt(wanted, 0.1), dict(metrics="bertscore", bertscore_model=model, bertscore_layer=1)
    theirs = bert_score.score(written, wanted, model_type=model, num_layers=1)[2].mean()
    assert overall("en-kn", wanted, written, **settings)["bertscore"].value == pytest.approx(float(theirs), abs=1e-5)
    start = " ".join(wanted[:6])
    assert overall("en-kn", [f"{start} {wanted[7]}"], [start], **settings)["bertscore"].value < 0.999


def test_files_of_unequal_length_are_refused():
    with pytest.raises(UserError, match="short has 1 segments, but the reference has 2"):
        Scorer("kn-en", ["a", "b"]).score({"short": ["a"]})


def test_blonde_on_a_case_worked_by_hand():
    import spacy

    def counts(tagged):
        words, tags = zip(*(pair.split("/") for pair in tagged.split()), strict=True)
        people = ["B-PERSON" if tag == "NNP" else "O" for tag in tags]
        return blonde.span_counts(spacy.tokens.Doc(spacy.blank("en").vocab, list(words), tags=list(tags), ents=people))

    written = counts("Ravi/NNP came/VBD but/CC he/PRP sees/VBZ her/PRP")
    wanted = counts("Ravi/NNP came/VBD but/CC he/PRP saw/VBD him/PRP so/RB")
    totals = np.array(blonde.overlaps(written, wanted))
    # People, tenses, pronouns and markers; then 1- to 4-grams.
    precisions = [1, 1 / 2, 1 / 2, 1, 4 / 6, 3 / 5, 2 / 4, 1 / 3]
    recalls = [1, 1 / 2, 1 / 2, 1 / 2, 4 / 7, 3 / 6, 2 / 5, 1 / 4]
    for count in (4, 8):
        precision, recall = (np.prod(own[:count]) ** (1 / count) for own in (precisions, recalls))
        assert blonde.f1(totals, count == 4) == pytest.approx(200 * precision * recall / (precision + recall))


def test_relatedness_pairs_kannada_with_telugu():
    rows = [ParallelRow(dict(zip(SENTENCES, texts, strict=True))) for texts in zip(*SENTENCES.values(), strict=True)]
    rows = [ParallelRow({code: row.texts[code] for code in tiny.CODES}) for row in rows]
    found = measure_relatedness(rows)
    assert found.families == [["kn", "te"], ["ml", "ta"]]
    shown = {element.text for element in ElementTree.fromstring(found.heat_map()).iter()}
    assert {"LCSR", "kn", f"{found.measures['chrF++']['kn']['te']:.1f}"} <= shown
