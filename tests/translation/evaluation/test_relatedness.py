"""The similarity of languages."""

from xml.etree import ElementTree

from sandarbha.files.parallel import ParallelRow
from sandarbha.translation.evaluation.relatedness import measure_relatedness
from sandarbha.translation.evaluation.smoke_test import SENTENCES
from tests.support import tiny


def test_relatedness_pairs_kannada_with_telugu():
    rows = [ParallelRow(dict(zip(SENTENCES, texts, strict=True))) for texts in zip(*SENTENCES.values(), strict=True)]
    rows = [ParallelRow({code: row.texts[code] for code in tiny.CODES}) for row in rows]
    relatedness = measure_relatedness(rows)
    assert relatedness.families == [["kn", "te"], ["ml", "ta"]]
    shown = {element.text for element in ElementTree.fromstring(relatedness.heat_map()).iter()}
    assert {"LCSR", "kn", f"{relatedness.measures['chrF++']['kn']['te']:.1f}"} <= shown
