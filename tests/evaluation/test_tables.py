"""Results as text."""

from sandarbha.evaluation.tables import format_score, text_table


def test_labels_are_set_left_and_figures_right():
    rows = [["{mine}", format_score("bleu", 7.126), format_score("comet", 0.5), ""], ["b", 100, None, None]]
    assert text_table(["system", "bleu", "comet", ""], rows).splitlines() == [
        "system  bleu  comet",
        "{mine}  7.13  0.500",
        "b        100",
    ]
