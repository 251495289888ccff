"""Making examples of pairs that are too long for the model."""

from sandarbha.files.parallel import ParallelRow
from sandarbha.models.hub import find_model
from sandarbha.models.seq2seq.checkpoint import open_checkpoint
from sandarbha.models.seq2seq.codec import Codec
from sandarbha.text.languages import get_direction
from sandarbha.translation.training.pairs import PairMaker
from tests.support import tiny


def test_long_pairs_are_split_at_aligned_sentences_or_dropped_and_counted(base):
    direction = get_direction("en-kn")
    codec = Codec(open_checkpoint(find_model(base)), direction)
    maker, sentences = PairMaker(codec, direction, 40, splits_long=True), tiny.rows(12)
    texts = {code: " ".join(row[code] for row in sentences) for code in ("en", "kn")}
    examples = maker.examples(ParallelRow(texts, "dev"))
    assert " ".join(example["reference"] for example in examples) == texts["kn"]
    for example in examples:
        assert max(len(example["source"]), len(example["target"])) <= 40
        assert codec.text(example["source"]).count(".") == example["reference"].count(".")
    unequal = texts | {"kn": texts["kn"].replace(".", ",", 1)}
    assert maker.examples(ParallelRow(unequal, "dev")) == []
    assert +maker.counts == {"over-long pairs split": 1, "over-long pairs dropped": 1, "dev": len(examples)}
    with_gaps = maker.examples(ParallelRow(texts, "dev", None, sentences[::5]))
    assert [example["reference"] for example in with_gaps] == [row["kn"] for row in sentences[::5]]
    assert maker.counts["split pairs that lost unaligned sentences"] == 1
