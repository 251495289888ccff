"""Made-up languages that share their meanings, and a tiny BERT that knows them."""

import itertools
import random
import subprocess
import sys

LETTERS = {
    "en": ("bdfgklmnprst", ("a", "e", "i", "o", "u")),
    "kn": ("ಕಗಚಜತದನಪಬಮರಲ", ("", "ಾ", "ಿ", "ು", "ೆ")),
    "ta": ("கசடதநபமயரலவள", ("", "ா", "ி", "ு", "ெ")),
}
MEANINGS = 1500


def _lexicon(consonants, vowels):
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    return ["".join(parts) + consonants[7] for parts in itertools.product(syllables, repeat=2)][:MEANINGS]


WORDS = {code: _lexicon(*letters) for code, letters in LETTERS.items()}


def paragraphs(count, seed=0, sentences=3):
    """Each is a list of sentences, and each sentence a list of meanings."""
    chance = random.Random(seed)
    return [[chance.sample(range(MEANINGS), chance.randint(6, 12)) for _ in range(sentences)] for _ in range(count)]


def sentence(meanings, code):
    return ("The " if code == "en" else "") + " ".join(WORDS[code][meaning] for meaning in meanings) + "."


def text(paragraph, code):
    return " ".join(sentence(meanings, code) for meanings in paragraph)


def write_issue(folder, name, content, codes=("en", "kn", "ta"), article_length=3):
    """`content` is the paragraphs of every edition, or a dict of each edition's own."""
    folder.mkdir(parents=True, exist_ok=True)
    for code in codes:
        own = content[code] if isinstance(content, dict) else content
        marked = [("#P# " if index % article_length else "$A$ ") + text(p, code) for index, p in enumerate(own)]
        (folder / f"{name}_{code}.txt").write_text("\n".join(marked), "utf-8")
    return folder


def save_model(folder):
    import torch
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Dense, Pooling, Transformer
    from transformers import BertConfig, BertModel, BertTokenizer

    special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "The"]
    vocabulary = {token: index for index, token in enumerate(special + list(itertools.chain(*WORDS.values())))}
    torch.manual_seed(0)
    width = 128
    config = BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=width,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=64,
    )
    network = BertModel(config)
    with torch.no_grad():
        meanings = torch.randn(MEANINGS, width).repeat(len(WORDS), 1)
        table = network.embeddings.word_embeddings.weight
        table[len(special) :] = meanings + 0.2 * torch.randn_like(meanings)
        # Layer norm would blow these up into something that every sentence shares, so they cancel in pairs.
        table[2], table[5] = torch.randn(width), torch.randn(width)
        table[3], table[6] = -table[2], -table[5]
    network.save_pretrained(folder / "bert")
    BertTokenizer(vocab=vocabulary, do_lower_case=False, model_max_length=64).save_pretrained(folder / "bert")
    dense = Dense(width, width, bias=False, init_weight=torch.eye(width))
    SentenceTransformer(modules=[Transformer(str(folder / "bert")), Pooling(width, "mean"), dense]).save(str(folder))
    return folder


def command(*arguments):
    return [sys.executable, "-m", "sandarbha", *map(str, arguments)]


def run(*arguments, timeout=600, **options):
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", timeout=timeout, **options)
