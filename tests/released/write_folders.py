"""Write one release's stored folders, and record what that release reads from them. See README.md."""

import argparse
import hashlib
import io
import json
import os
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import chdir, contextmanager
from pathlib import Path

import filelock

from sandarbha.corpus import Corpus, Settings, build_corpus, export_corpus
from sandarbha.legal import Labeller, Summariser
from sandarbha.retrieval import IndexSettings, train_lexicon
from sandarbha.translation import Translator
from sandarbha.workflows import build_index, open_index, train

# Stored keys hold absolute paths, and a local model's revision holds its files' times. Both are therefore fixed.
BUILD_FOLDER = Path("/tmp/sandarbha-release")
MODIFIED_SECONDS = 1_700_000_000

EDITIONS = {"text": ("en", "kn", "te"), "pdf": ("en", "te")}
PARAGRAPH_NOT_IN_TELUGU = 7
CORRECTED_TEXT = "ನಮ್ಮ ಹಳ್ಳಿಯ ಕೆರೆ ಏಳು ವರ್ಷಗಳ ಕಾಲ ಒಣಗಿತ್ತು."
QUERIES = ("Who cut the net?", "The lion saw his own reflection in the well", "a thirsty crow")
RECIPES = {
    "labeller": {"task": "legal", "features": ["tfidf", "position"], "data": {"train": "inputs/legal/labelled.csv"}},
    "neural-labeller": {
        "task": "legal",
        "classifier": "transformer",
        "model": "inputs/encoder",
        "data": {"train": "inputs/legal/labelled.csv", "max_tokens": 64},
        "training": {"max_steps": 40, "learning_rate": 0.01, "device": "cpu", "workers": 1},
    },
    "retriever": {
        "task": "retrieval",
        "zero_shot": True,
        "model": "inputs/encoder",
        "data": {"train": "inputs/sanskrit/pairs.tsv", "max_tokens": 64},
        "training": {"device": "cpu", "workers": 1},
    },
    "translator": {
        "task": "translation",
        "model": "inputs/marian",
        "directions": ["en-de"],
        "data": {"train": "inputs/parallel/en-de.tsv", "dev": "inputs/dev.tsv", "near_duplicates": "ignore"},
        "dev_metric": "loss",
        "dropout": 0,
        "training": {"max_steps": 400, "evaluate_every_steps": 400, "learning_rate": 0.01, "batch_tokens": 1024}
        | {"device": "cpu", "workers": 1},
    },
}


@contextmanager
def build_folder():
    """Work in an empty BUILD_FOLDER, which one process holds at a time."""
    with filelock.FileLock(f"{BUILD_FOLDER}.lock", mode=0o666):
        shutil.rmtree(BUILD_FOLDER, ignore_errors=True)
        BUILD_FOLDER.mkdir()
        try:
            with chdir(BUILD_FOLDER):
                yield BUILD_FOLDER
        finally:
            shutil.rmtree(BUILD_FOLDER)


def set_times(folder):
    for file in folder.rglob("*"):
        os.utime(file, (MODIFIED_SECONDS, MODIFIED_SECONDS))


# Builds. Each runs in BUILD_FOLDER, and the tests run them again over what is stored.


def build_example_corpus(kind):
    return build_corpus([f"inputs/{kind}"], f"corpus-{kind}", Settings(model="inputs/encoder"), gpus=0)


def build_example_index(name):
    settings = {"index": {"lexicon": "lexicon"}, "dense-index": {"models": ["inputs/encoder"]}}[name]
    return build_index("inputs/sanskrit/fables", name, IndexSettings(**settings, gpus=0))


def translate_folder():
    options = "--from en --to de --model translator --precision float32 --device cpu --out translations"
    subprocess.run([sys.executable, "-m", "sandarbha", "translate", "inputs/english.txt", *options.split()], check=True)


# Readings. Each gives plain values, for results.json.


def fields(record, names):
    return {name: getattr(record, name) for name in names.split()}


def corpus_rows(corpus):
    names = ("id", "split", "corrected", "duplicate_of", "reason", "score", *corpus.languages)
    return {
        table: [{name: row[name] for name in names if name in row} for row in corpus.rows(table)]
        for table in ("paragraphs", "articles", "sentences", "rejected")
    }


def export_hashes(corpus, out):
    """The SHA-256 of each exported text file. TMX's header is left out, as it names the release."""
    for name in ("jsonl", "tmx", "copara", "moses"):
        export_corpus(corpus, name, out / name)
    contents = {str(file.relative_to(out)): file.read_bytes() for file in sorted(out.rglob("[!.]*")) if file.is_file()}
    contents["tmx"] = contents["tmx"].partition(b"<body>")[2]
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def search_results(index):
    return {
        query: [
            fields(hit, "id score") | {"verses": [fields(verse, "reference text") for verse in hit.verses]}
            for hit in index.search(query, top=3)
        ]
        for query in QUERIES
    }


def labelled_order(model, inputs):
    order = Labeller(model, threads=1).label_file(inputs / "legal/order.txt")
    summary = Summariser().summarize(order, "investor")
    return {
        "sentences": [fields(sentence, "label confidence start end") for sentence in order.sentences],
        "summary": summary.text,
    }


def translations(model, inputs):
    translator = Translator(str(model), "en", "de", precision="float32", device="cpu", threads=1)
    return [result.text for result in translator.translate((inputs / "english.txt").read_text("utf-8").splitlines())]


def run_keys(model):
    """The folders in which an unfinished run would look for its prepared data and its checkpoints."""
    folders = [*model.glob("run/data/*"), *model.glob("run/checkpoints-*")]
    return sorted(str(folder.relative_to(model)) for folder in folders)


def tesseract_release():
    """What a stored page's key holds about Tesseract: its version, and the size of each language's data."""
    version, listing = (
        subprocess.check_output(["tesseract", flag], text=True) for flag in ("--version", "--list-langs")
    )
    data = Path(listing.split('"')[1])
    return [version.splitlines()[0], *((data / f"{name}.traineddata").stat().st_size for name in ("eng", "tel"))]


# Inputs.


def read_rows(file):
    return [line.split("\t") for line in file.read_text("utf-8").splitlines()[1:]]


def parallel_texts(inputs):
    """Groups of texts that mean the same: the gazette's paragraphs, and the Sanskrit pairs."""
    editions = {}
    for code in EDITIONS["text"]:
        lines = (inputs / f"text/gazette_{code}.txt").read_text("utf-8").splitlines()
        editions[code] = [line[4:] for line in lines if line]
    editions["te"].insert(PARAGRAPH_NOT_IN_TELUGU, "")
    return [*zip(*editions.values(), strict=True), *read_rows(inputs / "sanskrit/pairs.tsv")]


def save_encoder(folder, groups, other_text):
    """A tiny BERT in which a word's vector is the mean of a random vector for each group that has the word."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    splitter = BertTokenizer(do_lower_case=False).backend_tokenizer

    def words(text):
        return [word for word, _ in splitter.pre_tokenizer.pre_tokenize_str(splitter.normalizer.normalize_str(text))]

    groups_by_word = defaultdict(list)
    for number, group in enumerate(groups):
        for word in words(" ".join(group)):
            groups_by_word[word].append(number)
    tokens = list(dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *groups_by_word, *words(other_text)]))
    torch.manual_seed(0)
    size = dict(hidden_size=32, num_hidden_layers=1, num_attention_heads=2, intermediate_size=32)
    network = BertModel(BertConfig(vocab_size=len(tokens), max_position_embeddings=128, **size))
    meanings = torch.randn(len(groups), size["hidden_size"])
    with torch.no_grad():
        for word, numbers in groups_by_word.items():
            network.embeddings.word_embeddings.weight[tokens.index(word)] = meanings[numbers].mean(dim=0)
    network.save_pretrained(folder)
    vocabulary = {token: number for number, token in enumerate(tokens)}
    BertTokenizer(vocab=vocabulary, do_lower_case=False, model_max_length=128).save_pretrained(folder)


def save_marian(folder, lines):
    import sentencepiece
    import torch
    from transformers import MarianConfig, MarianMTModel, MarianTokenizer

    folder.mkdir()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines),
        model_writer=(model := io.BytesIO()),
        vocab_size=400,
        character_coverage=1,
        normalization_rule_name="identity",  # the usual rules are a table of 240 kB
        minloglevel=2,
    )
    pieces = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    tokens = list(dict.fromkeys(["</s>", "<unk>", *map(pieces.id_to_piece, range(len(pieces))), "<pad>"]))
    source, target, vocabulary = (folder / name for name in ("source.spm", "target.spm", "vocab.json"))
    source.write_bytes(model.getvalue())
    target.write_bytes(model.getvalue())
    vocabulary.write_text(json.dumps({token: number for number, token in enumerate(tokens)}))
    tokenizer = MarianTokenizer(str(source), str(target), str(vocabulary), source_lang="en", target_lang="de")
    tokenizer.save_pretrained(folder)
    size = dict(layers=1, attention_heads=4, ffn_dim=64)
    size = {f"{side}_{name}": value for side in ("encoder", "decoder") for name, value in size.items()}
    pad = len(tokens) - 1
    ids = dict(pad_token_id=pad, decoder_start_token_id=pad, eos_token_id=0, forced_eos_token_id=None)
    config = MarianConfig(vocab_size=len(tokens), d_model=32, max_position_embeddings=512, **ids, **size)
    config.scale_embedding = True
    torch.manual_seed(0)
    MarianMTModel(config).save_pretrained(folder)


def write_inputs(examples, inputs):
    for name in ("legal", "parallel", "sanskrit"):
        shutil.copytree(examples / name, inputs / name)
    for kind, suffix in (("text", "txt"), ("pdf", "pdf")):
        (inputs / kind).mkdir()
        for code in EDITIONS[kind]:
            shutil.copy(examples / kind / f"gazette_{code}.{suffix}", inputs / kind)
    pairs = [row[:2] for row in read_rows(inputs / "parallel/en-de.tsv")]
    (inputs / "dev.tsv").write_text("".join("\t".join(row) + "\n" for row in [("en", "de"), *pairs[-2:]]), "utf-8")
    (inputs / "english.txt").write_text("".join(f"{english}\n" for english, _ in pairs[:3]), "utf-8")
    save_encoder(inputs / "encoder", parallel_texts(inputs), (inputs / "legal/labelled.csv").read_text("utf-8"))
    save_marian(inputs / "marian", [text for pair in pairs for text in pair])
    for name, recipe in RECIPES.items():
        (inputs / f"{name}.yaml").write_text(json.dumps(recipe | {"output": name}, indent=1) + "\n")
    set_times(inputs)


def write_results(root):
    """Build everything from root/inputs, and return the readings."""
    inputs, results = root / "inputs", {"tesseract": tesseract_release()}
    ids = [row["id"] for row in build_example_corpus("text").rows()]
    corrections = ["id,action,language,text", f"{ids[1]},fix,kn,{CORRECTED_TEXT}", f"{ids[4]},drop,,"]
    (root / "corpus-text/corrections.csv").write_text("\n".join(corrections) + "\n", "utf-8")
    for kind in EDITIONS:
        build_example_corpus(kind)
        corpus = Corpus.open(f"corpus-{kind}")
        results[f"corpus-{kind}"] = {"rows": corpus_rows(corpus), "exports": export_hashes(corpus, root / "exports")}
        shutil.rmtree(root / "exports")
    train_lexicon("inputs/sanskrit/pairs.tsv", "lexicon")
    for name in ("index", "dense-index"):
        build_example_index(name)
        results[name] = search_results(open_index(name))
    results["run keys"] = {}
    for name in RECIPES:
        train(inputs / f"{name}.yaml")
        results["run keys"][name] = run_keys(root / name)
        shutil.rmtree(root / name / "run")  # large, and its logs name the machine
    for name in ("labeller", "neural-labeller"):
        results[name] = labelled_order(root / name, inputs)
    set_times(root / "translator")
    results["translator"] = translations(root / "translator", inputs)
    translate_folder()
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("examples", type=Path, help="The release's examples/ folder.")
    parser.add_argument("out", type=Path, help="A folder that does not exist yet.")
    arguments = parser.parse_args()
    examples, out = arguments.examples.resolve(), arguments.out.resolve()
    if out.exists():
        parser.error(f"{out} exists, and a release's folders are never written again.")
    with build_folder() as root:
        write_inputs(examples, root / "inputs")
        results = write_results(root)
        (root / "results.json").write_text(json.dumps(results, ensure_ascii=False, indent=1) + "\n", "utf-8")
        shutil.copytree(root, out, ignore=shutil.ignore_patterns(".lock"))


if __name__ == "__main__":
    main()
