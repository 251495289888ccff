"""The `corpus` commands."""

from typing import Annotated, Literal

import typer
from typer import Argument, Option

from sandarbha import DEFAULT_ENCODER
from sandarbha.cli.evaluate import ratings
from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import Cpus, Engine, ForceOcr, Gpus, Model
from sandarbha.errors import UserError

app = typer.Typer(no_args_is_help=True, help="Build, export and rate aligned corpora.")

Folder = Annotated[str, Argument(help="A built corpus.")]


def _show_plan(inputs: list[str], listing: str | None) -> list[str]:
    from sandarbha.corpus import plan_build

    plan = plan_build(inputs, listing)
    for issue in plan.issues:
        print(issue.name)
        for edition in issue.editions:
            more = f" and {len(edition.files) - 1} more pages" if edition.files[1:] else ""
            print(f"  {edition.language}  {edition.files[0]}{more}")
    for note in plan.ignored:
        typer.echo(f"Passed over {note}", err=True)
    return plan.problems


@app.command()
def build(
    inputs: Annotated[list[str] | None, Argument(help="Files, folders or object-store URIs.")] = None,
    out: Annotated[str | None, Option(help="The corpus folder. Build there again to resume or add issues.")] = None,
    listing: Annotated[str | None, Option(help="A CSV that groups files: columns issue, language, file.")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show how files are grouped, and stop.")] = False,
    corrections: Annotated[str | None, Option(help="A CSV of fixes: columns id, action, language, text.")] = None,
    engine: Engine = "tesseract",
    force_ocr: ForceOcr = False,
    model: Model = DEFAULT_ENCODER,
    min_score: Annotated[float, Option(help="Reject texts and sentence pairs under this cosine.")] = 0.5,
    strict_sentences: Annotated[
        bool, Option("--strict-sentences", help="Keep only one-to-one sentence pairs above cosine 0.8.")
    ] = False,
    max_tokens: Annotated[int | None, Option(help="Reject groups with a longer text, such as 512.")] = None,
    tokenizer: Annotated[str | None, Option(help="The tokenizer that counts. By default, the model's.")] = None,
    cpus: Cpus = None,
    gpus: Gpus = None,
) -> None:
    """Turn parallel PDFs, page images or text files into an aligned corpus."""
    from sandarbha.corpus import Settings, build_corpus

    if not (inputs or listing):
        raise UserError("No input was given. Name some files or folders, or give --listing.")
    if dry_run:
        problems = _show_plan(inputs or [], listing)
    elif out is None:
        raise UserError("Name the corpus folder with --out.")
    else:
        settings = Settings(
            engine=engine,
            force_ocr=force_ocr,
            model=model,
            min_score=min_score,
            strict_sentences=strict_sentences,
            max_tokens=max_tokens,
            tokenizer=tokenizer,
        )
        with native_output_logged():
            corpus = build_corpus(
                inputs or [], out, settings, listing=listing, corrections=corrections, cpus=cpus, gpus=gpus
            )
        for table, count in corpus.manifest["counts"].items():
            print(f"{table:<11}{count:>8,}")
        print(f"report     {corpus.report}")
        if ignored := corpus.manifest["ignored"]:
            typer.echo(f"Files and columns that were passed over: {len(ignored)}. The report lists them.", err=True)
        problems = corpus.problems
    if problems:
        raise UserError("\n".join(problems))


@app.command()
def export(
    folder: Folder,
    format: Annotated[Literal["jsonl", "tmx", "moses", "copara", "datasets"], Option()],
    out: Annotated[str, Option(help="A file; for moses and datasets, a folder.")],
    table: Annotated[Literal["paragraphs", "articles", "sentences"], Option()] = "paragraphs",
) -> None:
    """Write a corpus in another format."""
    from sandarbha.corpus import Corpus, export_corpus

    export_corpus(Corpus.open(folder), format, out, table)


@app.command()
def sample(
    folder: Folder,
    out: Annotated[str, Option(help="The CSV to write.")],
    size: Annotated[int | None, Option(min=1, help="Groups to draw. By default, 5% of them.")] = None,
    seed: int = 0,
) -> None:
    """Draw a length-balanced sample for people to rate from 0 to 5."""
    from sandarbha.corpus import Corpus, draw_sample

    print(f"Groups drawn into {out}: {draw_sample(Corpus.open(folder), out, size, seed)}")


app.command()(ratings)
