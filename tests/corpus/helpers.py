"""What several of the corpus tests share."""

import csv
import random

from tests.support import toy

CODES = ("en", "kn", "ta")
MARKUP = "<script>document.title='run'</script> & <b>"


def table_texts(corpus, table="paragraphs"):
    """Each row's texts, in the order of the corpus's languages."""
    return [tuple(row[code] for code in corpus.languages) for row in corpus.rows(table)]


def expected_texts(paragraph, codes=CODES):
    """The row that a toy paragraph should give, if only these languages have it."""
    return tuple(toy.text(paragraph, code) if code in codes else None for code in CODES)


def read_csv(file):
    with open(file, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def index_pairs(links):
    return [(list(link.source), list(link.target)) for link in links]


def random_translation(seed, move_count):
    """A source, a target and their right links. A sentence is a list of meanings. Some are merged or missing."""
    rng = random.Random(seed)
    source, target, links = [], [], []
    next_meaning = 0
    for _ in range(move_count):
        height, width = rng.choice([(1, 1)] * 8 + [(1, 2), (2, 1), (1, 3), (1, 0), (0, 1)])
        meanings = list(range(next_meaning, next_meaning + max(height, width)))
        next_meaning += len(meanings)
        if height and width:
            rows, columns = range(len(source), len(source) + height), range(len(target), len(target) + width)
            links.append((list(rows), list(columns)))
        for sentences, count in ((source, height), (target, width)):
            sentences += [meanings] * count if count < 2 else [[meaning] for meaning in meanings]
    return source, target, links
