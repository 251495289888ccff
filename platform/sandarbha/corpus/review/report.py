"""The report on a corpus: one HTML file that needs no network and runs no script."""

from collections.abc import Sequence

from sandarbha.corpus.dataset.statistics import Statistics
from sandarbha.corpus.dataset.tables import Corpus
from sandarbha.corpus.review.thumbnails import Thumbnail
from sandarbha.files.templates import render_template
from sandarbha.text.languages import LANGUAGES


def render_report(corpus: Corpus, thumbnails: Sequence[Thumbnail]) -> str:
    """Return the report's HTML. The template sees the manifest's fields, the `Statistics` and the thumbnails."""
    filters = {"thousands": lambda number: f"{number:,}", "name": lambda code: LANGUAGES[code].name}
    variables = {**corpus.manifest, "statistics": Statistics(corpus), "thumbnails": thumbnails}
    return render_template("sandarbha.corpus.review", "report.html.jinja", filters, **variables)
