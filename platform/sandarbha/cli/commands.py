"""The top-level commands."""

from typing import Annotated

import typer
from typer import Argument, Option

from sandarbha import DEFAULT_ENCODER, __version__
from sandarbha.cli import chain, corpus, data, evaluate, evaluate_legal, legal, retrieval, serve, training, translate
from sandarbha.cli.options import Engine, ForceOcr, Model

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(corpus.app, name="corpus")
app.add_typer(retrieval.lexicon_app, name="lexicon")
app.add_typer(retrieval.index_app, name="index")
app.add_typer(legal.app, name="legal")
evaluate.app.command()(evaluate_legal.roles)
evaluate.app.command()(evaluate_legal.summaries)
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(data.app, name="data")
for command in (training.train, training.tune, chain.chain, translate.translate, retrieval.search, serve.serve):
    app.command()(command)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def sandarbha(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    """Indian-language text beyond the sentence."""


@app.command()
def ocr(
    file: Annotated[str, Argument(help="A PDF or a page image.")],
    language: Annotated[str, Option(help="Its language, such as kn or Kannada.")],
    engine: Engine = "tesseract",
    force_ocr: ForceOcr = False,
) -> None:
    """Print a file's text in reading order, with a blank line between paragraphs."""
    from collections import Counter

    from sandarbha.documents import read_document

    document = read_document(file, language, engine=engine, force_ocr=force_ocr)
    print("\n\n".join(paragraph.text for paragraph in document.paragraphs))
    for reason, count in Counter(reason for _, reason in document.set_aside).items():
        typer.echo(f"Blocks left out ({reason}): {count}", err=True)


@app.command()
def align(
    source: Annotated[str, Argument(help="A text file with one segment a line.")],
    target: Annotated[str, Argument(help="Its translation, likewise.")],
    model: Model = DEFAULT_ENCODER,
) -> None:
    """Link the lines of two files. Prints source lines, target lines and score, counting lines from 0."""
    from sandarbha.corpus.align.segments import align_segments, read_segments

    for link in align_segments(read_segments(source), read_segments(target), model):
        print(f"{link.source}:{link.target}:{link.score:.4f}")


@app.command()
def doctor(
    model: Annotated[str | None, Option(help="Check this translator on a few known sentences instead.")] = None,
    source: Annotated[str | None, Option("--from", help="With --model: only from this language.")] = None,
    target: Annotated[str | None, Option("--to", help="With --model: only into this language.")] = None,
) -> None:
    """Say what is missing, and how to install it."""
    from sandarbha.cli.doctor import findings, translator_findings

    states = set()
    for finding in translator_findings(model, source, target) if model else findings():
        print(f"{finding.state:<8} {finding.text}", flush=True)
        states.add(finding.state)
    raise typer.Exit(2 if states & {"missing", "wrong"} else 0)
