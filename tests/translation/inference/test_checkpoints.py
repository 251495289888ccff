"""Translating with each family of local model, on tiny checkpoints."""

import shutil

import pytest

from sandarbha import UserError
from sandarbha.models.hub import find_model
from sandarbha.models.loading import load_tokenizer
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.models.translators import open_engine
from sandarbha.models.translators.engine import Decoding, EngineInput
from sandarbha.text.languages import get_direction
from sandarbha.translation import Translator
from tests.support import tiny

ROWS = tiny.rows(200)


def open_codec(model, direction):
    return Codec(open_checkpoint(find_model(model)), get_direction(direction))


def test_indicbarts_format_is_its_publishers(tmp_path, private_cache):
    """The strings are the example on the model card of ai4bharat/IndicBART-XXEN."""
    model = tiny.indicbart(tmp_path / "IndicBART-XXEN", [*tiny.texts(ROWS), "मैं एक लड़का हूँ यहाँ यह", "I am a boy"])
    tokenizer, codec = load_tokenizer(find_model(model)), open_codec(model, "hi-en")
    source, target = tokenizer(["मैं  एक लड़का हूँ </s> <2hi>", "<2en> I am a boy </s>"], add_special_tokens=False).input_ids
    assert (codec.source_ids("मैं  एक लड़का हूँ"), codec.target_ids("I am a boy")) == (source, target)
    assert codec.source_ids("यहाँ") != codec.source_ids("यह")
    assert codec.source_ids("a <2ta> </s>").count(codec.end) == 1
    assert not codec.unify_scripts
    with pytest.raises(UserError, match="translates any-en, not en-kn"):
        Translator(model, "en", "kn")


@pytest.mark.parametrize("code", ["kn", "ml", "ta", "te"])
def test_a_devanagari_vocabulary_gets_unified_scripts(base, code):
    codec = open_codec(base, f"en-{code}")
    ids = codec.target_ids(ROWS[0][code])
    assert codec.unknown not in ids and codec.text(ids[1:]) == ROWS[0][code]


@pytest.mark.parametrize("family", ["indicbart", "mbart50", "nllb", "marian", "t5"])
def test_each_family_gives_what_transformers_does(tmp_path, private_cache, family):
    import torch
    from transformers import AutoModelForSeq2SeqLM

    folder, lines = tmp_path / "tuned", [*tiny.texts(ROWS), "translate English to Telugu:"]
    model = (
        tiny.indicbart(folder, lines, 0.3) if family == "indicbart" else tiny.other_family(folder, family, lines, 0.3)
    )
    tokenizer, network = load_tokenizer(find_model(model)), AutoModelForSeq2SeqLM.from_pretrained(model)
    codec, text, reference = open_codec(model, "en-te"), ROWS[0]["en"], ROWS[0]["te"]
    if family != "indicbart":
        tokenizer.src_lang, tokenizer.tgt_lang = ("en_XX", "te_IN") if family == "mbart50" else ("eng_Latn", "tel_Telu")
        prompt = {"t5": "translate English to Telugu: ", "marian": ">>tel<< "}.get(family, "")
        encoding = tokenizer(prompt + text, text_target=reference)
        assert (codec.source_ids(text), codec.target_ids(reference)[1:]) == (encoding.input_ids, encoding.labels)
    source = codec.source_ids(text)
    ids = network.generate(
        torch.tensor([source]),
        decoder_input_ids=torch.tensor([codec.start]),
        decoder_start_token_id=codec.start[0],
        attention_mask=torch.ones(1, len(source)),
        max_new_tokens=12,
        suppress_tokens=[codec.pad] if family == "marian" else None,
    )[0, len(codec.start) :]
    expected = " ".join(tokenizer.decode(ids, skip_special_tokens=True).split())
    (output,) = open_engine(model, get_direction("en-te"), Decoding(beam=1)).translate([EngineInput(text)])
    assert output.text.startswith(expected) and (expected or not output.text)


@pytest.mark.parametrize("family", ["marian", "nllb", "mbart50", "chat"])
def test_a_vocabulary_rules_out_every_other_token(tmp_path, private_cache, family):
    folder, lines = tmp_path / "tuned", tiny.texts(ROWS)
    model = tiny.chat_model(folder, lines) if family == "chat" else tiny.other_family(folder, family, lines, 0.3)
    words = tuple(ROWS[0]["te"].strip(".").split()[:2])

    def other_letters(vocabulary):
        engine = open_engine(model, get_direction("en-te"), Decoding(beam=1, threads=1, vocabulary=vocabulary))
        outputs = engine.translate([EngineInput(row["en"].split()[1]) for row in ROWS[:3]])
        return {letter for output in outputs for letter in output.text if letter.isalpha()} - set("".join(words))

    assert other_letters(None) and not other_letters(words)


@pytest.mark.parametrize(
    ("name", "source", "target", "message"),
    [
        ("IndicBART", "kn", "en", "base model.*sandarbha train"),
        ("tuned", "sa", "en", "no tag for Sanskrit"),
        ("tuned", "kn", "Klingon", "Unknown language"),
        ("tuned", "kn", "kn", "one language at both ends"),
    ],
)
def test_a_direction_that_the_model_lacks_is_refused(base, tmp_path, name, source, target, message):
    with pytest.raises(UserError, match=message):
        Translator(shutil.copytree(base, tmp_path / name), source, target)


def test_models_that_are_no_translators_are_refused(model, tmp_path):
    for name, message in (
        (model, "not a known translator"),
        (tmp_path, "no finished model"),
        (None, "Name a model"),
    ):
        with pytest.raises(UserError, match=message):
            Translator(name, "en", "kn")


def test_indictrans2(tmp_path, private_cache):
    """A tiny network learns one pair, written out here as IndicTrans2's vocabulary scripts would prepare it."""
    import torch
    from ctranslate2.converters.transformers import M2M100Loader
    from sentencepiece import SentencePieceProcessor
    from transformers import M2M100Config, M2M100ForConditionalGeneration

    sides = {"SRC": "It 's mine , < ID1 > .", "TGT": "रवि < ID1 > , इदु नन्नदु गोत्ता ."}
    vocabularies, ids = [], []
    for side, text in sides.items():
        file = tmp_path / "vocab" / f"model.{side}"
        tags = ["eng_Latn", "kan_Knda"] if side == "SRC" else []
        vocabularies.append(list(dict.fromkeys(["<s>", "<pad>", "</s>", *tiny.pieces(file, [text] * 9, 40), *tags])))
        tokens = [*tags, *SentencePieceProcessor(model_file=str(file)).encode(text, out_type=str), "</s>"]
        ids.append(torch.tensor([list(map(vocabularies[-1].index, tokens))]))
    torch.manual_seed(0)
    network = M2M100ForConditionalGeneration(M2M100Config(vocab_size=64, **tiny.BART_SIZE)).eval()
    optimizer = torch.optim.Adam(network.parameters(), 0.01)
    for _ in range(150):
        optimizer.zero_grad()
        network(ids[0], labels=ids[1]).loss.backward()
        optimizer.step()
    spec = M2M100Loader().get_model_spec(network.requires_grad_(False))
    for register, vocabulary in zip(
        (spec.register_source_vocabulary, spec.register_target_vocabulary), vocabularies, strict=True
    ):
        register(vocabulary + [f"unused{n}" for n in range(64 - len(vocabulary))])
    spec.config.add_source_eos, spec.config.decoder_start_token = True, "</s>"
    spec.validate()
    spec.optimize()
    spec.save(str(tmp_path))
    (translation,) = Translator(str(tmp_path), "en", "kn").translate(["It’s mine, ravi@example.com."])
    assert (translation.text, translation.flags) == ("ರವಿ ravi@example.com, ಇದು ನನ್ನದು ಗೋತ್ತಾ.", [])
    for words, expected in ((("ರವಿ", "ಇದು", "ನನ್ನದು", "ಗೋತ್ತಾ"), True), (("ರವಿ", "ಇದು", "ನನ್ನದು"), False)):
        engine = open_engine(str(tmp_path), get_direction("en-kn"), Decoding(vocabulary=words))
        (output,) = engine.translate([EngineInput("It’s mine, ravi@example.com.")])
        assert output.text.startswith("ರವಿ ravi@example.com") and ("ಗ" in output.text) == expected
    with pytest.raises(UserError, match="en-indic model"):
        Translator(tmp_path, "kn", "en")
