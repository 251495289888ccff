"""Formats, engines, and keeping every part of a text."""

import shutil
import subprocess

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from sandarbha import UserError
from sandarbha.models.hub import find_model
from sandarbha.models.loading import load_tokenizer
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.models.translators import open_engine, services
from sandarbha.models.translators.engine import Decoding, EngineOutput
from sandarbha.text.languages import get_direction
from sandarbha.translation import Translator
from sandarbha.translation.inference.quality_flags import quality_flags
from sandarbha.translation.inference.segmentation import cut
from tests.support import tiny, toy

ROWS = tiny.rows(200)
NUMBERED = " ".join(f"{n}. Sentence number {n} is here." for n in range(1, 41))
MIXED = st.lists(st.sampled_from([*"aZ9 .,;-", "1. ", "ಕಾ", "ன்", "राम। ", "Word. "])).map("".join)


def codec(model, direction):
    return Codec(open_checkpoint(find_model(model)), get_direction(direction))


def test_indicbarts_format_is_its_publishers(tmp_path, private_cache):
    """The strings are the example on the model card of ai4bharat/IndicBART-XXEN."""
    model = tiny.indicbart(tmp_path / "IndicBART-XXEN", [*tiny.texts(ROWS), "मैं एक लड़का हूँ यहाँ यह", "I am a boy"])
    tokenizer, own = load_tokenizer(find_model(model)), codec(model, "hi-en")
    source, target = tokenizer(["मैं  एक लड़का हूँ </s> <2hi>", "<2en> I am a boy </s>"], add_special_tokens=False).input_ids
    assert (own.source_ids("मैं  एक लड़का हूँ"), own.target_ids("I am a boy")) == (source, target)
    assert own.source_ids("यहाँ") != own.source_ids("यह")
    assert own.source_ids("a <2ta> </s>").count(own.end) == 1
    assert not own.unify_scripts
    with pytest.raises(UserError, match="translates any-en, not en-kn"):
        Translator(model, "en", "kn")


@pytest.mark.parametrize("code", ["kn", "ml", "ta", "te"])
def test_a_devanagari_vocabulary_gets_unified_scripts(base, code):
    own = codec(base, f"en-{code}")
    ids = own.target_ids(ROWS[0][code])
    assert own.unknown not in ids and own.text(ids[1:]) == ROWS[0][code]


@pytest.mark.parametrize("family", ["indicbart", "mbart50", "nllb", "marian", "t5"])
def test_each_family_gives_what_transformers_does(tmp_path, private_cache, family):
    import torch
    from transformers import AutoModelForSeq2SeqLM

    folder, lines = tmp_path / "tuned", [*tiny.texts(ROWS), "translate English to Telugu:"]
    model = (
        tiny.indicbart(folder, lines, 0.3) if family == "indicbart" else tiny.other_family(folder, family, lines, 0.3)
    )
    tokenizer, network = load_tokenizer(find_model(model)), AutoModelForSeq2SeqLM.from_pretrained(model)
    own, text, wanted = codec(model, "en-te"), ROWS[0]["en"], ROWS[0]["te"]
    if family != "indicbart":
        tokenizer.src_lang, tokenizer.tgt_lang = ("en_XX", "te_IN") if family == "mbart50" else ("eng_Latn", "tel_Telu")
        prompt = {"t5": "translate English to Telugu: ", "marian": ">>tel<< "}.get(family, "")
        theirs = tokenizer(prompt + text, text_target=wanted)
        assert (own.source_ids(text), own.target_ids(wanted)[1:]) == (theirs.input_ids, theirs.labels)
    source = own.source_ids(text)
    ids = network.generate(
        torch.tensor([source]),
        decoder_input_ids=torch.tensor([own.start]),
        decoder_start_token_id=own.start[0],
        attention_mask=torch.ones(1, len(source)),
        max_new_tokens=12,
        suppress_tokens=[own.pad] if family == "marian" else None,
    )[0, len(own.start) :]
    expected = " ".join(tokenizer.decode(ids, skip_special_tokens=True).split())
    (output,) = open_engine(model, get_direction("en-te"), Decoding(beam=1)).translate([text])
    assert output.text.startswith(expected) and (expected or not output.text)


@pytest.mark.parametrize(
    ("name", "source", "target", "message"),
    [
        ("IndicBART", "kn", "en", "base model.*sandarbha train"),
        ("tuned", "sa", "en", "no tag for Sanskrit"),
        ("tuned", "kn", "Klingon", "Unknown language"),
        ("tuned", "kn", "kn", "one language at both ends"),
    ],
)
def test_refusals(base, tmp_path, name, source, target, message):
    with pytest.raises(UserError, match=message):
        Translator(shutil.copytree(base, tmp_path / name), source, target)


def test_models_that_are_no_translators_are_refused(model, tmp_path):
    for given_model, message in (
        (model, "not a known translator"),
        (tmp_path, "no finished model"),
        (None, "Name a model"),
    ):
        with pytest.raises(UserError, match=message):
            Translator(given_model, "en", "kn")


@given(MIXED, st.integers(4, 60), st.booleans())
def test_cutting_loses_nothing_and_fits(line, limit, paragraphs):
    pieces = cut(line, lambda text: len(text.replace(" ", "")), limit, paragraphs)
    assert "".join(map("".join, pieces)).replace(" ", "") == line.replace(" ", "")
    assert all(len(piece.text.replace(" ", "")) <= limit for piece in pieces)


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("Pay Rs. 1,87,500.", EngineOutput("Zahlen Sie 187.500 Rupien."), None),
        ("Pay Rs. 1,87,500.", EngineOutput("೧,೮೭,೫೦೦ ರೂ. ಪಾವತಿಸಿ."), None),
        ("Pay Rs. 1,87,500.", EngineOutput("Zahlen Sie 187 500 Rupien."), None),
        ("Pay Rs. 1,87,500.", EngineOutput("Zahlen Sie 1.875 Rupien."), "lacks 1,87,500"),
        ("It is 18.75 on 01.06.2024.", EngineOutput("Am 1. 6. 2024 sind es 18,75."), None),
        ("It is 18.75.", EngineOutput("Es sind 1875."), "lacks 18.75"),
        ("It is 50.", EngineOutput("Es sind 50.000."), "lacks 50"),
        (
            "One is here. Two is here. Three is here. Four is here. Five is here.",
            EngineOutput("Eins hier. Zwei ist hier. Drei ist hier."),
            "shorter",
        ),
        ("Go on.", EngineOutput("Weiter so " * 5), "repeats itself"),
        ("No, no, no, no, no.", EngineOutput("Nein, nein, nein, nein, nein."), None),
        ("Go on.", EngineOutput("Weiter", ended=False), "length limit"),
        (
            "A sentence that goes on for long enough to have something to lose.",
            EngineOutput("Ein Satz."),
            "much shorter",
        ),
    ],
)
def test_faults(source, output, fault):
    assert [fault in found for found in quality_flags(source, output)] == ([True] if fault else [])


def shouting(seen, reply=str.upper):
    def answer(path, headers, body):
        seen.append((path, headers.get("X-Goog-Api-Key") or body.get("api_key"), body))
        texts = list(map(reply, body["q"]))
        if path == "/translate":
            return 200, {"translatedText": texts}
        return 200, {"data": {"translations": [{"translatedText": text} for text in texts]}}

    return answer


def test_the_command_keeps_breaks_and_sends_only_prose():
    text, seen = "A b.\n\n  B c.\r\nC d.\tA b.\n-----\n. . . . . 12\n", []
    with tiny.serving(shouting(seen)) as url:
        command = toy.command("translate", "--model", url, "--from", "en", "--to", "kn")
        done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
        assert Translator(url, "en", "kn").translate([""])[0].text == ""
    assert done.stdout == text.upper().encode()
    assert [body["q"] for *_, body in seen] == [["A b.", "B c.", "C d."]]


def test_a_paragraph_that_loses_sentences_is_translated_again_by_sentence():
    with tiny.serving(shouting([], lambda text: text[:100].upper())) as url:
        (done,) = Translator(url, "en", "de").translate([f"Short.\n{NUMBERED}"])
    assert done.text == f"Short.\n{NUMBERED}".upper()
    assert [(line, flag[:22]) for line, flag in done.flags] == [(2, "translated by sentence")]


def test_google_within_its_limits(monkeypatch, waits):
    seen, refusals = [], [(403, {"error": {"message": "User Rate Limit Exceeded"}}), (503, b"")]
    lines = [f"Line {n}." for n in range(300)] + [" ".join(f"A fact at {n} <b>." for n in range(2000))]
    with tiny.serving(lambda *request: refusals.pop() if refusals else shouting(seen)(*request)) as url:
        monkeypatch.setenv(services.GOOGLE_ENDPOINT, url)
        monkeypatch.setenv(services.GOOGLE_KEY, "dummy")
        assert [own.text for own in Translator("google", "en", "ta").translate(lines)] == list(map(str.upper, lines))
    assert len(waits) == 2
    for path, key, body in seen:
        assert (path, key, body["format"], body["target"]) == ("/language/translate/v2", "dummy", "text", "ta")
        assert len(body["q"]) <= 128 and sum(map(len, body["q"])) <= 5000


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((403, {"error": "Invalid API key"}), "HTTP 403.*Invalid API key"),
        ((400, {"error": "kn is not supported"}), "between these languages"),
        ((200, {"translatedText": []}), "one translation for each"),
        ((200, b"<html>"), "one translation for each"),
    ],
)
def test_a_services_faults_are_named(reply, message, waits):
    with tiny.serving(lambda *_: reply) as url, pytest.raises(UserError, match=message):
        Translator(url, "en", "kn").translate(["One."])
    assert not waits


def test_doctor_tells_a_translator_from_a_parrot():
    from sandarbha.translation.evaluation.smoke_test import SENTENCES

    known = dict(zip(SENTENCES["kn"], SENTENCES["en"], strict=True))
    for reply, code, said in ((known.get, 0, "ok +kn-en: chrF.. 100"), (str.upper, 2, "wrong +kn-en")):
        with tiny.serving(shouting([], reply)) as url:
            done = toy.run("doctor", "--model", url, "--from", "kn", "--to", "en")
        assert done.returncode == code and regex.match(said, done.stdout)


def test_indictrans2(tmp_path, private_cache):
    """A tiny network learns one pair, written out here as IndicTrans2's own scripts would prepare it."""
    import torch
    from ctranslate2.converters.transformers import M2M100Loader
    from sentencepiece import SentencePieceProcessor
    from transformers import M2M100Config, M2M100ForConditionalGeneration

    sides = {"SRC": "It 's mine , Ravi .", "TGT": "रवि , इदु नन्नदु ."}
    vocabularies, ids = [], []
    for side, text in sides.items():
        file = tmp_path / "vocab" / f"model.{side}"
        tags = ["eng_Latn", "kan_Knda"] if side == "SRC" else []
        vocabularies.append(list(dict.fromkeys(["<s>", "<pad>", "</s>", *tiny.pieces(file, [text] * 9, 40), *tags])))
        spelt = [*tags, *SentencePieceProcessor(model_file=str(file)).encode(text, out_type=str), "</s>"]
        ids.append(torch.tensor([list(map(vocabularies[-1].index, spelt))]))
    torch.manual_seed(0)
    network = M2M100ForConditionalGeneration(M2M100Config(vocab_size=64, **tiny.BART_SIZE)).eval()
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(60):
        optimizer.zero_grad()
        network(ids[0], labels=ids[1]).loss.backward()
        optimizer.step()
    spec = M2M100Loader().get_model_spec(network.requires_grad_(False))
    for register, own in zip(
        (spec.register_source_vocabulary, spec.register_target_vocabulary), vocabularies, strict=True
    ):
        register(own + [f"unused{n}" for n in range(64 - len(own))])
    spec.config.add_source_eos, spec.config.decoder_start_token = True, "</s>"
    spec.validate()
    spec.optimize()
    spec.save(str(tmp_path))
    (done,) = Translator(str(tmp_path), "en", "kn").translate(["It’s mine, Ravi."])
    assert (done.text, done.flags) == ("ರವಿ, ಇದು ನನ್ನದು.", [])
    with pytest.raises(UserError, match="en-indic model"):
        Translator(tmp_path, "kn", "en")
