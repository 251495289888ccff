"""Made-up languages that share their meanings, a tiny BERT that knows them, and running the command line.

A meaning is a number, and each language has one word for it. So the same list of meanings gives a sentence and its
translations, and a test knows the true alignment.
"""

import itertools
import random
import subprocess
import sys

# Each language's consonants and vowels.
LETTERS = {
    "en": ("bdfgklmnprst", ("a", "e", "i", "o", "u")),
    "kn": ("ಕಗಚಜತದನಪಬಮರಲ", ("", "ಾ", "ಿ", "ು", "ೆ")),
    "ta": ("கசடதநபமயரலவள", ("", "ா", "ி", "ு", "ெ")),
}
MEANINGS = 1500


def _lexicon(consonants, vowels):
    syllables = [consonant + vowel for consonant in consonants for vowel in vowels]
    return ["".join(parts) + consonants[7] for parts in itertools.product(syllables, repeat=2)][:MEANINGS]


# By language, the word for each meaning.
WORDS = {code: _lexicon(*letters) for code, letters in LETTERS.items()}


def paragraphs(count, seed=0, sentences=3):
    """Draw `count` paragraphs at random. Each is a list of sentences, and each sentence a list of meanings."""
    rng = random.Random(seed)
    return [[rng.sample(range(MEANINGS), rng.randint(6, 12)) for _ in range(sentences)] for _ in range(count)]


def sentence(meanings, code):
    """Write a list of meanings as a sentence of one language."""
    return ("The " if code == "en" else "") + " ".join(WORDS[code][meaning] for meaning in meanings) + "."


def text(paragraph, code):
    """Write a paragraph's sentences in one language."""
    return " ".join(sentence(meanings, code) for meanings in paragraph)


def write_issue(folder, name, content, codes=("en", "kn", "ta"), article_length=3):
    """Write a magazine issue as a text file for each language, with a new article every `article_length` paragraphs.

    `content` is the paragraphs of every edition, or a dict of paragraphs by language. Returns `folder`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    for code in codes:
        edition = content[code] if isinstance(content, dict) else content
        markers = itertools.cycle(["$A$"] + ["#P#"] * (article_length - 1))
        marked = [f"{next(markers)} {text(paragraph, code)}" for paragraph in edition]
        (folder / f"{name}_{code}.txt").write_text("\n".join(marked), "utf-8")
    return folder


def save_model(folder):
    """Save a sentence-transformers model whose vectors for the same meanings nearly agree in all the languages."""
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
        embeddings = network.embeddings.word_embeddings.weight
        embeddings[len(special) :] = meanings + 0.2 * torch.randn_like(meanings)
        # Layer norm would blow these up into something that every sentence shares, so they cancel in pairs.
        embeddings[2], embeddings[5] = torch.randn(width), torch.randn(width)
        embeddings[3], embeddings[6] = -embeddings[2], -embeddings[5]
    network.save_pretrained(folder / "bert")
    BertTokenizer(vocab=vocabulary, do_lower_case=False, model_max_length=64).save_pretrained(folder / "bert")
    dense = Dense(width, width, bias=False, init_weight=torch.eye(width))
    SentenceTransformer(modules=[Transformer(str(folder / "bert")), Pooling(width, "mean"), dense]).save(str(folder))
    return folder


def command(*arguments):
    """The argument list that runs `sandarbha` in this Python."""
    return [sys.executable, "-m", "sandarbha", *map(str, arguments)]


def run(*arguments, timeout=600, **options):
    """Run `sandarbha` in a process of its own, capturing its output as text."""
    return subprocess.run(command(*arguments), capture_output=True, encoding="utf-8", timeout=timeout, **options)
