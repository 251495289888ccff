"""`evaluate roles` and `evaluate summaries`."""

import json
from dataclasses import asdict
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from sandarbha.cli.legal import Labeller, Personas, SummaryModel
from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import AsJson
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import text_table, to_json

if TYPE_CHECKING:
    from sandarbha.legal import RoleScores


def _tables(scores: "RoleScores", runs: "list[RoleScores]", by_seed: bool) -> str:
    def row(name: str, own: "RoleScores") -> list[object]:
        return [name, own.sentences, *(f"{value:.3f}" for value in (*own.headline().values(), own.kappa))]

    rows = [row(f"{'seed' if by_seed else 'fold'} {number}", own) for number, own in enumerate(runs)]
    for name, measure in (("mean", fmean), ("sd", stdev)) if len(runs) > 1 else ():
        rows.append(
            [name, "", *(f"{measure(run.headline()[key] for run in runs):.3f}" for key in scores.headline()), ""]
        )
    headline = text_table(
        ["", "sentences", "accuracy", "macro F1", "weighted F1", "kappa"], [*rows, row("all", scores)]
    )
    by_label = [
        [f"{number} {label}", *(f"{own[key]:.3f}" for key in ("precision", "recall", "f1")), own["support"], *counts]
        for number, ((label, own), counts) in enumerate(zip(scores.by_label.items(), scores.confusion, strict=True), 1)
    ]
    header = ["gold", "precision", "recall", "F1", "count", *(f"as {n + 1}" for n in range(len(by_label)))]
    return f"{headline}\n\n{text_table(header, by_label)}"


def roles(
    data: Annotated[str, Argument(help="Labelled documents: a file, or a folder of them.")],
    overrides: Annotated[list[str] | None, Argument(help="With --recipe: key=value, such as context=none.")] = None,
    model: Labeller = None,
    recipe: Annotated[str | None, Option(help="Train this on each fold, and score it on the rest.")] = None,
    folds: Annotated[int, Option(min=2, help="With --recipe: how many, by document.")] = 5,
    seeds: Annotated[int | None, Option(min=1, help="Use this many 75/10/15 splits by sentence instead.")] = None,
    against: Annotated[str | None, Option(help="Another labelling of the same sentences, for Cohen's kappa.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score a labeller, a recipe over folds, or a second labelling."""
    from sandarbha import legal
    from sandarbha.legal.datasets.labelled import read_labelled, unify_label_spellings
    from sandarbha.legal.evaluation.roles import compare_labellings
    from sandarbha.legal.training.experiment import label_documents
    from sandarbha.workflows.legal import cross_validate

    if sum(map(bool, (model, recipe, against))) > 1 or ((overrides or seeds) and not recipe):
        raise UserError("Give one of --model, --recipe and --against. Overrides and --seeds go with --recipe.")
    runs = []
    if recipe:
        given = [*(overrides or ()), f"data.train={json.dumps(data)}"]
        with native_output_logged():
            each = list(cross_validate(recipe, given, "sentences" if seeds else "documents", seeds or folds))
        runs = [legal.score_roles(*own) for own in each]
        scores = legal.score_roles(*([label for own in side for label in own] for side in zip(*each, strict=True)))
    elif against:
        first = read_labelled([data])
        both = unify_label_spellings([*first, *read_labelled([against])])
        scores = compare_labellings(both[: len(first)], both[len(first) :])
    else:
        scores = legal.score_roles(*label_documents(legal.Labeller(model), read_labelled([data])))
    record = asdict(scores) | {"runs": [own.headline() for own in runs]}
    print(to_json(record) if as_json else _tables(scores, runs, bool(seeds)))


def summaries(
    gold: Annotated[str, Argument(help="A table with order, summary and perhaps persona columns.")],
    orders: Annotated[str, Option(help="The folder of the orders that it names.")],
    model: Labeller = None,
    method: Annotated[str, Option(help="Any of lexrank, textrank, stas, lead and abstractive.")] = "lexrank,lead",
    metrics: Annotated[str, Option(help="Any of rouge, bertscore and intrinsic.")] = "rouge",
    words: Annotated[int | None, Option(min=0, help="By default, as many as each gold summary has.")] = None,
    personas: Personas = None,
    summary_model: SummaryModel = None,
    bertscore_model: str | None = None,
    bertscore_layer: int | None = None,
    encoder: Annotated[str | None, Option(help="For similarity and redundancy.")] = None,
    coherence_model: Annotated[str | None, Option(help="A BERT with its next-sentence head.")] = None,
    as_json: AsJson = False,
) -> None:
    """Score summaries for each persona against your gold ones (the thesis's tables 5.7-5.9)."""
    from typing import get_args

    from sandarbha import legal
    from sandarbha.files.location import Location
    from sandarbha.legal.evaluation.summaries import MetricModels, evaluate_summaries
    from sandarbha.legal.summaries.summariser import SummaryMethod

    names, wanted = (own.lower().replace(",", " ").split() for own in (method, metrics))
    if not names or set(names) - set(get_args(SummaryMethod)):
        raise UserError(f"--method {method!r}: use some of {', '.join(get_args(SummaryMethod))}.")
    summarisers = {
        own: legal.Summariser(own, model=summary_model if own == "abstractive" else None, personas=personas)
        for own in get_args(SummaryMethod)
        if own in names
    }
    models = MetricModels(bertscore_model, bertscore_layer, encoder, coherence_model)
    scores = evaluate_summaries(
        Location.of(gold), Location.of(orders), legal.Labeller(model), summarisers, wanted, models, words
    )
    rows = [
        [own.persona, own.method, own.summaries, *(f"{value:.3f}" for value in own.values.values())] for own in scores
    ]
    table = text_table(["persona", "method", "summaries", *scores[0].values], rows, labels=2)
    print(to_json(scores) if as_json else table)
