"""The `evaluate` commands."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from sandarbha.cli.options import AsJson, Beam, Columns, Device, Precision, Several, named_columns
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import format_score, text_table, to_json

if TYPE_CHECKING:
    from sandarbha.retrieval import RunScore
    from sandarbha.translation import Score

app = typer.Typer(no_args_is_help=True, help="Score models, and make the papers' tables.")

_SIGNIFICANT = 0.05


def _cell(own: "Score | RunScore") -> str:
    mark = "*" if own.p_value is not None and own.p_value < _SIGNIFICANT else " "
    return f"{format_score(own.metric, own.value)} ±{format_score(own.metric, (own.high - own.low) / 2)}{mark}"


def _notes(scores: "Sequence[Score | RunScore]", compared: str) -> list[str]:
    notes = ["± is half the 95% bootstrap interval."]
    if any(score.p_value is not None for score in scores):
        notes.append(f"* differs from the first {compared}, p < {_SIGNIFICANT} by paired bootstrap.")
    return notes


def score_tables(scores: "list[Score]") -> str:
    names = list(dict.fromkeys(score.metric for score in scores))
    rows: dict[tuple[str, str, str, int], dict[str, str]] = {}
    directions = list(dict.fromkeys(score.direction for score in scores))
    for own in sorted(scores, key=lambda own: directions.index(own.direction)):
        rows.setdefault((own.direction, own.sentences, own.system, own.segments), {})[own.metric] = _cell(own)
    header = ["direction", "sentences", "system", "segments", *names]
    table = text_table(header, [[*key, *map(cells.get, names)] for key, cells in rows.items()], labels=3)
    notes = _notes(scores, "system")
    return "\n".join([table, "", *notes, *dict.fromkeys(f"{own.metric}: {own.signature}" for own in scores)])


@app.command()
def translation(
    data: Annotated[str | None, Argument(help="Parallel text. By default, a trained model's own test rows.")] = None,
    model: Annotated[Several, Option(help="A translator to score. Repeat it to compare with the first.")] = None,
    hypothesis: Annotated[Several, Option(help="A file of translations, one a line. May be repeated.")] = None,
    reference: Annotated[str | None, Option(help="A file of references, in place of DATA.")] = None,
    source: Annotated[str | None, Option(help="A file of their sources.")] = None,
    sources: Annotated[Several, Option("--from", help="Source languages, such as kn,te.")] = None,
    targets: Annotated[Several, Option("--to", help="Target languages.")] = None,
    split: Annotated[Literal["train", "dev", "test", "all"] | None, Option(help="Which rows of DATA.")] = None,
    metrics: Annotated[str, Option(help="Any of bleu, chrf, comet, bertscore, blonde and dblonde.")] = "bleu,chrf",
    comet_model: Annotated[str | None, Option(help="A name, or a checkpoint such as IndicCOMET's.")] = None,
    bertscore_model: str | None = None,
    bertscore_layer: int | None = None,
    beam: Beam = 4,
    precision: Precision = "auto",
    device: Device = "auto",
    sheet: Annotated[str | None, Option(help="Write a CSV on which people rate the last system.")] = None,
    sheet_size: Annotated[int, Option(min=1, help="Its rows for each direction.")] = 50,
    as_json: AsJson = False,
) -> None:
    """Score translators or translations, by direction and by paragraph length."""
    from sandarbha.files.configs import validate_config
    from sandarbha.translation import Metrics
    from sandarbha.translation.evaluation.comparison import Comparison

    models = {"comet_model": comet_model, "bertscore_model": bertscore_model, "bertscore_layer": bertscore_layer}
    given = {"metrics": metrics} | {name: value for name, value in models.items() if value is not None}
    comparison = Comparison(
        model or [], hypothesis or [], validate_config(Metrics, given, "Options"), beam, precision, device
    )
    if data and (reference or source):
        raise UserError("Give DATA or --reference and --source, not both.")
    tests = comparison.segments(data, reference, source, sources or [], targets or [], split)
    scores = comparison.run(tests, sheet, sheet_size)
    print(to_json(scores) if as_json else score_tables(scores))


@app.command()
def retrieval(
    runs: Annotated[
        list[str], Argument(help="TREC runs, from `search --run`. The others are compared with the first.")
    ],
    qrels: Annotated[str, Option(help="Judgements: BEIR's, TREC's, or a CSV of query, document and label.")],
    corpus: Annotated[str | None, Option(help="The collection or its index, to check the judgements by.")] = None,
    column: Columns = None,
    as_json: AsJson = False,
) -> None:
    """Score search runs by nDCG, MAP, recall and precision at 1, 3, 5 and 10 (Anveshana's tables 3-6)."""
    from sandarbha.retrieval import evaluate_runs
    from sandarbha.retrieval.evaluation.metrics import CUTOFFS, MEASURES

    scores = evaluate_runs(list(dict.fromkeys(runs)), qrels, corpus=corpus, columns=named_columns(column))
    if as_json:
        print(to_json(scores))
        return
    cells = {(own.run, own.metric): _cell(own) for own in scores}
    for cutoff in CUTOFFS:
        names = [f"{measure}@{cutoff}" for measure in MEASURES]
        rows = [[run, *(cells[run, name] for name in names)] for run in dict.fromkeys(own.run for own in scores)]
        print(text_table(["run", *names], rows), end="\n\n")
    print(f"{scores[0].queries:,} queries.", *_notes(scores, "run"))


@app.command()
def relatedness(
    data: Annotated[str, Argument(help="Parallel text in two or more Indic languages.")],
    out: Annotated[str | None, Option(help="Also draw the heat map, as an SVG file.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how alike languages are, and suggest which to train together (the thesis's figure 4.3)."""
    from sandarbha.files.location import Location
    from sandarbha.files.parallel import read_parallel
    from sandarbha.translation.evaluation.relatedness import measure_relatedness

    if out and Location.of(out).suffix != ".svg":
        raise UserError(f"{out}: the heat map is SVG. Give a name that ends in .svg.")
    found = measure_relatedness(list(read_parallel(data)))
    if out:
        Location.of(out).write(found.heat_map().encode())
    if as_json:
        print(to_json(found))
        return
    for name, table in found.measures.items():
        rows = [
            [one, *(format_score(name, table[one].get(other)) for other in found.languages)] for one in found.languages
        ]
        print(text_table([name, *found.languages], rows), end="\n\n")
    print(f"families: [{', '.join('[' + ', '.join(family) + ']' for family in found.families)}]")


@app.command()
def ratings(sheets: Annotated[list[str], Argument(help="Filled-in samples.")], as_json: AsJson = False) -> None:
    """Summarise people's ratings, normalised to 0-1 (the thesis's tables 3.4 and 4.2)."""
    from sandarbha.evaluation.ratings import read_ratings

    header, rows = ["pair", "rated", "unrated", "mean", "sd", "min", "max", "mean of 5"], []
    for pair, rated in read_ratings(sheets).items():
        own = rated.normalised
        figures = (own.mean, own.deviation, own.low, own.high, rated.given.mean)
        rows.append([pair, own.count, rated.unrated, *(value if own.count else None for value in figures)])
    if as_json:
        print(to_json([dict(zip((name.replace(" ", "_") for name in header), row, strict=True)) for row in rows]))
    else:
        print(text_table(header, [[f"{own:.3f}" if isinstance(own, float) else own for own in row] for row in rows]))
