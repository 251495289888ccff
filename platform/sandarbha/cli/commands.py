"""The tree of all commands, and the small ones that belong to no group: `ocr`, `align` and `doctor`."""

from collections import Counter
from typing import Annotated

from typer import Argument, Exit, Option, Typer, echo

from sandarbha import DEFAULT_ENCODER, __version__
from sandarbha.cli import chain, corpus, data, evaluate, evaluate_legal, legal, retrieval, serve, training, translate
from sandarbha.cli.ask import ask
from sandarbha.cli.options import Engine, ForceOcr, Model, Text
from sandarbha.cli.read import read

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
evaluate.app.command()(evaluate_legal.roles)
evaluate.app.command()(evaluate_legal.summaries)
for group in (corpus.app, retrieval.lexicon_app, retrieval.index_app, legal.app, evaluate.app, data.app):
    app.add_typer(group)
_COMMANDS = (training.train, training.tune, chain.chain, translate.translate, retrieval.search, read, ask, serve.serve)
for command in _COMMANDS:
    app.command()(command)


def _show_version(requested: bool) -> None:
    if requested:
        print(__version__)
        raise Exit


@app.callback()
def sandarbha(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Indian-language text beyond the sentence."""


@app.command()
def ocr(
    file: Annotated[str, Argument(help="A PDF, a page image, or a Word, HTML, Markdown or text file.")],
    language: Annotated[str, Option(help="The file's language, such as kn or Kannada.")],
    engine: Engine = "tesseract",
    force_ocr: ForceOcr = False,
) -> None:
    """Print a file's text in reading order, with a blank line between paragraphs."""
    from sandarbha.documents import read_document

    document = read_document(file, language, engine=engine, force_ocr=force_ocr)
    print("\n\n".join(paragraph.text for paragraph in document.paragraphs))
    for reason, count in Counter(reason for _, reason in document.set_aside).items():
        echo(f"Blocks left out ({reason}): {count}", err=True)


@app.command()
def align(
    source: Annotated[str, Argument(help="A text file with one sentence or paragraph on each line.")],
    target: Annotated[str, Argument(help="Its translation, in the same form.")],
    model: Model = DEFAULT_ENCODER,
) -> None:
    """Find which lines of two files translate each other.

    Each link is printed as its source lines, its target lines and its score. Lines count from 0.
    """
    from sandarbha.corpus.align.segments.segment_aligner import align_segments, read_segments

    for link in align_segments(read_segments(source), read_segments(target), model):
        print(f"{link.source}:{link.target}:{link.score:.4f}")


@app.command()
def doctor(
    model: Annotated[Text, Option(help="Skip the usual checks, and test this translator on a few texts.")] = None,
    source: Annotated[Text, Option("--from", help="With --model: test only from this language.")] = None,
    target: Annotated[Text, Option("--to", help="With --model: test only into this language.")] = None,
) -> None:
    """Check the installation, and say how to install what is missing.

    The exit code is 2 if something that is required is missing, or if the translator fails its test.
    """
    from sandarbha.cli.doctor import check_installation, missing_packages, smoke_test

    findings = smoke_test(model, source, target) if model else (list(missing_packages()) or check_installation())
    states = set()
    for state, message in findings:
        print(f"{state:<8} {message}", flush=True)
        states.add(state)
    raise Exit(2 if states & {"missing", "wrong"} else 0)
