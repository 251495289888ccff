"""Checking a model's sentences against their sources."""

import pytest

from sandarbha.legal.summaries.faithfulness import find_unsupported


@pytest.mark.parametrize(
    ("written", "unsupported"),
    [
        ("Varma bought 40,000 shares for Rs. 5 lakh on April 12, 2021.", None),
        ("He did not disclose the purchase.", None),
        ("Varma bought 4,000 shares.", "amount"),
        ("Varma bought shares for Rs. 5 crore.", "amount"),
        ("Varma bought shares on May 12, 2021.", "date"),
        ("Sharma bought 40,000 shares.", "name"),
        ("He did disclose the purchase.", "negation"),
        ("Varma bought shares for Rs. 40,000.", "amount"),
        ("He made the purchase and chose to disclose it.", "negation"),
        ("Varma never bought shares.", "negation"),
    ],
)
def test_what_a_source_does_not_support(written, unsupported):
    chunk = ["Mr. Varma bought 40,000 shares for Rs. 5 lakh on April 12, 2021.", "He did not disclose the purchase."]
    assert find_unsupported(written, chunk) == unsupported
