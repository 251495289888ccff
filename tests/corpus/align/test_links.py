"""Alignment, on random vectors whose right links are known."""

import random
from functools import cache

import numpy as np
import pytest

from sandarbha.corpus import align_segments
from sandarbha.corpus.align.groups import find_groups
from sandarbha.corpus.align.links import SHAPES, Link, Scale, Side, align_in_order, align_with_moves, measure
from sandarbha.errors import UserError
from sandarbha.models.encoder import unit_vectors
from tests.support import toy


def side(parts, meanings, chance, noise=0.3):
    """Each sentence holds the meanings that its part lists."""
    vectors = np.stack([meanings[part].sum(axis=0) for part in parts])
    vectors = unit_vectors(unit_vectors(vectors) + noise * unit_vectors(chance.normal(size=vectors.shape)))
    return Side(vectors, np.array([60.0 * len(part) for part in parts]), np.zeros(len(parts)))


def pairs(links):
    return [(list(link.source), list(link.target)) for link in links]


def translation(seed, count):
    """Two editions' parts, and their links. Either may merge or lack sentences."""
    chance, one, other, links, meaning = random.Random(seed), [], [], [], 0
    for _ in range(count):
        a, b = chance.choice([(1, 1)] * 8 + [(1, 2), (2, 1), (1, 3), (1, 0), (0, 1)])
        own = list(range(meaning, meaning := meaning + max(a, b)))
        if a and b:
            links.append((list(range(len(one), len(one) + a)), list(range(len(other), len(other) + b))))
        for parts, size in ((one, a), (other, b)):
            parts += [own] * size if size < 2 else [[index] for index in own]
    return one, other, links


@pytest.mark.parametrize("seed", range(30))
def test_the_path_is_as_good_as_an_exhaustive_search(seed):
    chance = np.random.default_rng(seed)
    one, other = (
        Side(unit_vectors(chance.normal(0.4, size=(n, 6))), chance.uniform(10, 200, n), chance.choice([0, 0.2], n))
        for n in chance.integers(1, 7, 2)
    )
    scale = Scale(0.2, 1.1)

    def gain(rows, columns):
        lengths = one.lengths[rows].sum(), other.lengths[columns].sum()
        breaks = one.breaks[rows[1:]].sum() + other.breaks[columns[1:]].sum()
        return scale.gain(one.mean(rows) @ other.mean(columns), *lengths, len(rows), len(columns)) - breaks

    @cache
    def best(i, j):
        linked = [best(i - a, j - b) + gain(range(i - a, i), range(j - b, j)) for a, b in SHAPES if a <= i and b <= j]
        return max(best(i - 1, j), best(i, j - 1), *linked) if i and j else 0

    found = sum(gain(link.source, link.target) for link in align_in_order(one, other, scale))
    assert found == pytest.approx(best(len(one), len(other)), abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
def test_merged_and_missing_sentences(seed):
    chance, (*parts, expected) = np.random.default_rng(seed), translation(seed, 300)
    meanings = chance.normal(size=(900, 512))
    one, other = (side(own, meanings, chance) for own in parts)
    assert pairs(align_in_order(one, other, measure(one, other))) == expected


@pytest.mark.parametrize(
    "order",
    [
        [*range(20), *range(60, 70), *range(20, 60)],
        [*range(700, 1400), *range(70)],
        [index for start in range(63, -1, -7) for index in range(start, start + 7)],
    ],
    ids=["a moved passage", "a long preface", "passages in reverse"],
)
def test_sentences_are_found_wherever_they_are(order):
    chance = np.random.default_rng(0)
    meanings = chance.normal(size=(1400, 512))
    one, other = (side([[index] for index in own], meanings, chance) for own in (range(70), order))
    found = sorted(pairs(align_with_moves(one, other, measure(one, other))))
    assert found == [([index], [order.index(index)]) for index in range(70)]


def level_links(codes, count):
    level = [Link(range(n, n + 1), range(n, n + 1), 0.9) for n in range(count)]
    return {(one, other): list(level) for index, one in enumerate(codes) for other in codes[index + 1 :]}


def test_groups_are_the_smallest_that_every_edition_allows():
    owners = {"en": np.array([0, 0, 1, 2]), "kn": np.array([0, 1, 1, 2]), "ta": np.array([0, 1, 2, 3])}
    groups = sorted(find_groups(owners, level_links(list(owners), 4)), key=lambda group: group["en"])
    assert groups == [{"en": [0, 1], "kn": [0, 1], "ta": [0, 1, 2]}, {"en": [2], "kn": [2], "ta": [3]}]


def test_one_false_link_does_not_fuse_groups():
    owners = {code: np.arange(2) for code in ("en", "kn", "ml", "ta")}
    links = level_links(list(owners), 2) | {("en", "kn"): [Link(range(2), range(2), 0.9)]}
    assert len(find_groups(owners, links)) == 2


@pytest.mark.parametrize(("seamed", "count"), [(["en"], 2), (["en", "kn", "ta"], 1)])
def test_a_seam_opens_where_other_editions_have_a_real_break(seamed, count):
    owners = {code: np.arange(2) for code in ("en", "kn", "ta")}
    assert len(find_groups(owners, level_links(list(owners), 2), [(code, 0) for code in seamed])) == count


@pytest.mark.parametrize("seed", range(3))
def test_segments_are_each_in_one_link_and_nearly_all_right(model, seed):
    *parts, expected = translation(seed, 200)
    meanings = toy.paragraphs(1, seed, sentences=600)[0]
    one, other = (
        [toy.sentence([word for index in part for word in meanings[index]], code) for part in own]
        for own, code in zip(parts, ("en", "kn"), strict=True)
    )
    other += [toy.sentence(own, "kn") for own in toy.paragraphs(1, 99, sentences=40)[0]] + ["", "\u200d"]
    links = align_segments(one, other, str(model))
    assert sorted(index for link in links for index in link.source) == list(range(len(one)))
    assert sorted(index for link in links for index in link.target) == list(range(len(other)))
    assert sum(link in pairs(links) for link in expected) > 0.95 * len(expected)


@pytest.mark.parametrize(("source", "cause"), [(["", " "], "holds no text"), (["a", "b" * 20_001], "line 2: has over")])
def test_unusable_segments_are_refused(source, cause):
    with pytest.raises(UserError, match=cause):
        align_segments(source, ["a"])
