"""The report: one HTML file that needs no network and runs no script."""

from collections.abc import Sequence
from typing import Any

from sandarbha.corpus.dataset.statistics import Statistics
from sandarbha.corpus.dataset.tables import Corpus
from sandarbha.corpus.review.thumbnails import Picture
from sandarbha.files.templates import render_template
from sandarbha.text.languages import LANGUAGES


def render_report(corpus: Corpus, pictures: Sequence[Picture]) -> str:
    filters: dict[str, Any] = {"thousands": "{:,}".format, "name": lambda code: LANGUAGES[code].name}
    values = {**corpus.manifest, "statistics": Statistics(corpus), "pictures": pictures}
    return render_template("sandarbha.corpus.review", "report.html.jinja", filters, **values)
