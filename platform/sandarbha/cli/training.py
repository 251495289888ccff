"""The `train` and `tune` commands."""

from typing import Annotated

import typer
from typer import Argument

from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import AsJson
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import format_score, text_table, to_json

Config = Annotated[str, Argument(help="A recipe, such as configs/translation/laptop.yaml.")]
Overrides = Annotated[list[str] | None, Argument(help="key=value, such as training.epochs=3.")]


def train(config: Config, overrides: Overrides = None) -> None:
    """Fine-tune a model. Run it again to resume."""
    from sandarbha import workflows
    from sandarbha.training.model_card import dev_measures

    with native_output_logged():
        models = workflows.train(config, overrides or ())
    for model in models:
        manifest = model.manifest
        before, names = manifest["history"][0]["dev"], dev_measures(manifest)
        rows = [
            [
                group,
                best["step"],
                format_score("loss", before[group].get("loss")),
                *(format_score(n, best[n]) for n in names),
            ]
            for group, best in manifest["best"].items()
            if names and (group != "all" or len(before) > 2)
        ]
        if rows:
            print(text_table(["dev", "best step", "loss before", *names], rows))
        print(f"model  {model.folder}")


def tune(config: Config, overrides: Overrides = None, as_json: AsJson = False) -> None:
    """Sweep a recipe's strategy and hyperparameters. Run it again to resume."""
    from sandarbha import workflows

    with native_output_logged():
        results = workflows.tune(config, overrides or ())
    tested = list(dict.fromkeys(name for result in results for name in result.test))
    columns = [("dev", name) for name in dict.fromkeys(name for result in results for name in result.dev)]
    for name in dict.fromkeys([*tested, *(name for result in results for name in result.published)]):
        columns += [(kind, name) for kind in ("test", "published") if any(name in getattr(r, kind) for r in results)]
    rows = [
        [
            own.group,
            own.trial,
            own.state,
            own.step,
            *(format_score(n, getattr(own, kind).get(n)) for kind, n in columns),
        ]
        for own in results
    ]
    table = text_table(["group", "trial", "state", "step", *map(" ".join, columns)], rows, labels=3)
    print(to_json(results) if as_json else table)
    for result in results:
        if result.state == "best":
            typer.echo(f"Best on dev for {result.group}: {result.folder}", err=True)
        elif result.state == "failed":
            typer.echo(f"{result.trial}: {result.note}", err=True)
    if all(result.step is None for result in results):
        raise UserError("No trial finished.")
