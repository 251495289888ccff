"""`align_segments`, which also runs `boundaries`, with a tiny model and made-up languages."""

import pytest

from sandarbha import UserError
from sandarbha.corpus import align_segments
from tests.corpus.helpers import index_pairs, random_translation
from tests.support import toy


@pytest.mark.parametrize("seed", range(3))
def test_segments_are_each_in_one_link_and_nearly_all_right(model, seed):
    *texts, expected = random_translation(seed, 200)
    (words,) = toy.paragraphs(1, seed, sentences=600)  # for each meaning
    source, target = (
        [toy.sentence([word for meaning in meanings for word in words[meaning]], code) for meanings in sentences]
        for sentences, code in zip(texts, ("en", "kn"), strict=True)
    )
    (untranslated,) = toy.paragraphs(1, 99, sentences=40)
    target += [toy.sentence(sentence, "kn") for sentence in untranslated] + ["", "\u200d"]
    links = align_segments(source, target, model)
    assert sorted(index for link in links for index in link.source) == list(range(len(source)))
    assert sorted(index for link in links for index in link.target) == list(range(len(target)))
    pairs = index_pairs(links)
    assert sum(pair in pairs for pair in expected) > 0.95 * len(expected)


@pytest.mark.parametrize(("source", "cause"), [(["", " "], "holds no text"), (["a", "b" * 20_001], "line 2: has over")])
def test_unusable_segments_are_refused(source, cause):
    with pytest.raises(UserError, match=cause):
        align_segments(source, ["a"])
