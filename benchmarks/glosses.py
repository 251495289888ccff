"""How often glosses agree with a translation that the lexicon was not trained on, and how much they cover.

A gloss counts as right if its stem is in the verse's translation. A translator may have chosen a synonym, so this is
a lower bound. A gloss on the wrong letters counts too, so it says little about where words are parted. The particles
and pronouns are stop words, and count only towards the letters that are glossed.
"""

import argparse
import time
from collections import Counter, defaultdict
from pathlib import Path

import pyarrow.parquet as pq

from sandarbha.files.location import Location
from sandarbha.files.result_folders import read_manifest
from sandarbha.retrieval.glosses.function_words import FUNCTION_WORDS
from sandarbha.retrieval.glosses.glosser import Glosser
from sandarbha.retrieval.lexicon.table import LEXICON_FORMAT, LEXICON_KIND, Lexicon
from sandarbha.retrieval.versions import local_version
from sandarbha.text.english import stem, stems
from sandarbha.text.phonetic_keys import phonetic_key

TABLE_ENGLISH = {english for _, english in FUNCTION_WORDS.values()}
VERSES_AT_ONCE = 20
MIN_DICE = 0.1  # the baseline leaves a word unglossed below this


def word_by_word(train, rows):
    """The baseline: each whole written word gets the stem that best shares its train rows, by Dice's measure."""
    words_by_row = [phonetic_key(row["sa"]).split() for row in rows]
    needed = {word for words in words_by_row for word in words}
    word_rows, term_rows, shared = Counter(), Counter(), defaultdict(Counter)
    for row in train:
        term_rows.update(terms := sorted(set(stems(row["en"]))))
        for word in needed.intersection(phonetic_key(row["sa"]).split()):
            word_rows[word] += 1
            shared[word].update(terms)
    best = {word: english for word, (_, english) in FUNCTION_WORDS.items()}
    for word in shared.keys() - best.keys():
        scores = (
            (2 * count / (word_rows[word] + term_rows[term]), term) for term, count in shared[word].items() if count > 1
        )
        dice, term = max(scores, default=(0, ""))
        best[word] = term if dice >= MIN_DICE else ""
    return [[(word, best.get(word, "")) for word in words] for words in words_by_row]


def by_glosser(glosser, rows):
    """The product's glosses, as the text and English of each part of each row."""
    glossed = []
    for start in range(0, len(rows), VERSES_AT_ONCE):
        verses = [row["sa"].replace("।", " ").split() for row in rows[start : start + VERSES_AT_ONCE]]
        words = iter(glosser.gloss([word for verse in verses for word in verse]))
        glossed += [[(part.text, part.english) for _ in verse for part in next(words)] for verse in verses]
    return glossed


def score(glossed, rows, as_stem=stem):
    """The share of glosses that are right, right ones for each verse, and the share of letters that have a gloss."""
    right = given = letters = glossed_letters = 0
    for parts, row in zip(glossed, rows, strict=True):
        terms = [as_stem(english) for _, english in parts if english and english not in TABLE_ENGLISH]
        reference = set(stems(row["en"]))
        given, right = given + len(terms), right + sum(term in reference for term in terms)
        letters += sum(len(text) for text, _ in parts)
        glossed_letters += sum(len(text) for text, english in parts if english)
    return 100 * right / given, right / len(rows), 100 * glossed_letters / letters


def main():
    """Print the figures of the glosser and of the baseline, and the glosser's speed."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that has sanskrit/itihasa.parquet")
    parser.add_argument("lexicon", help="from `lexicon train` on that file")
    parser.add_argument("--split", default="test", help="settings were chosen on dev")
    arguments = parser.parse_args()
    table = pq.read_table(arguments.data / "sanskrit" / "itihasa.parquet").to_pylist()
    train, rows = ([row for row in table if row["split"] == split] for split in ("train", arguments.split))
    manifest = read_manifest(folder := Location.of(arguments.lexicon), LEXICON_KIND, LEXICON_FORMAT)
    lexicon = Lexicon(local_version(folder, manifest), manifest["format_version"])

    start = time.process_time()
    glosser = Glosser(lexicon, "sa")
    opened = time.process_time()
    by_glosser(glosser, rows[: 5 * VERSES_AT_ONCE])
    print(f"{len(rows):,} rows. Opening takes {1000 * (opened - start):.0f} ms of CPU,", end=" ")
    print(f"and {VERSES_AT_ONCE} new verses {1000 * (time.process_time() - opened) / 5:.0f} ms.")
    line = "{:<12}{:.1f}% right  {:.1f} right for each verse  {:.1f}% of letters glossed"
    glossed = by_glosser(glosser, rows)
    print(line.format("glosser", *score(glossed, rows)))
    print(line.format("whole words", *score(word_by_word(train, rows), rows, str)))
    print(line.format("chance", *score(glossed, rows[len(rows) // 2 :] + rows[: len(rows) // 2])))


if __name__ == "__main__":
    main()
