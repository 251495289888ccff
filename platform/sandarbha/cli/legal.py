"""The `legal` commands."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from sandarbha import DEFAULT_ENCODER
from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import TRANSLATOR_HELP, AsJson
from sandarbha.errors import UserError
from sandarbha.evaluation.tables import text_table

if TYPE_CHECKING:
    from sandarbha.legal.batch import BatchJob

app = typer.Typer(no_args_is_help=True, help="Label legal orders, and summarise them for each reader.")

Orders = Annotated[str, Argument(help="A PDF, a text file, a CSV with a Sentence column, or a folder of them.")]
Labeller = Annotated[str | None, Option("--model", help="A trained labeller. By default, that of `legal setup`.")]
Language = Annotated[str | None, Option(help="For OCR. By default English, or else the model's.")]
Format = Annotated[
    Literal["markdown", "json", "html"] | None, Option(help="By default, as --out is named, or else Markdown.")
]
Out = Annotated[str | None, Option(help="The file to write or, for a folder of orders, the folder.")]
FolderGpus = Annotated[int | None, Option(min=0, help="GPUs to use for a folder of orders. By default, all.")]
Personas = Annotated[str | None, Option(help="A YAML file of `persona: [label, label]` lines.")]
SummaryModel = Annotated[str | None, Option(help="For abstractive, BART by default. For stas, its encoder.")]


def _format(given: str | None, as_json: bool, out: str | None) -> Literal["markdown", "json", "html"]:
    named = "json" if as_json else given or (out or "").rpartition(".")[2].lower()
    return "json" if named == "json" else "html" if named in ("html", "htm") else "markdown"


def _run(job: "BatchJob", orders: str, out: str | None, gpus: int | None) -> None:
    from sandarbha.files.location import Location
    from sandarbha.legal import Labeller

    place, labeller = Location.of(orders), Labeller(job.model)
    if out and Location.of(out) == place:
        raise UserError(f"{out}: is the input. Give --out another name.")
    if place.is_folder():
        if not out:
            raise UserError(f"{place}: is a folder. Give --out FOLDER for the results.")
        with native_output_logged():
            count, faults = job.run(place, Location.of(out), gpus)
        print(f"{count:,} orders written to {Location.of(out)}.")
        if faults:
            raise UserError("\n".join(faults))
    elif out:
        Location.of(out).write(f"{job.output(labeller, place)}\n".encode())
    else:
        print(job.output(labeller, place))


@app.command()
def label(
    orders: Orders,
    model: Labeller = None,
    language: Language = None,
    format: Format = None,
    out: Out = None,
    as_json: AsJson = False,
    gpus: FolderGpus = None,
) -> None:
    """Give each sentence of an order its role."""
    from sandarbha.legal.batch import BatchJob

    _run(BatchJob(model, language, _format(format, as_json, out), None), orders, out, gpus)


@app.command()
def summarize(
    orders: Orders,
    model: Labeller = None,
    persona: Annotated[
        str | None, Option(help="investor, defence-lawyer, adjudicating-officer or all. By default, each of the three.")
    ] = None,
    method: Literal["lexrank", "textrank", "stas", "lead", "abstractive"] | None = None,
    summary_model: SummaryModel = None,
    words: Annotated[
        int, Option(min=0, help="About how many, after the outcome. 0 keeps every wanted sentence.")
    ] = 350,
    personas: Personas = None,
    language: Language = None,
    format: Format = None,
    out: Out = None,
    as_json: AsJson = False,
    gpus: FolderGpus = None,
) -> None:
    """Summarise an order for a reader, outcome first. Each line names its source."""
    from sandarbha.legal import Summariser
    from sandarbha.legal.batch import BatchJob

    method = method or ("abstractive" if summary_model else "lexrank")
    summariser = Summariser(method, model=summary_model, words=words, personas=personas)
    known = None if persona is None else summariser.check_persona(persona)
    _run(BatchJob(model, language, _format(format, as_json, out), summariser, known), orders, out, gpus)


@app.command()
def setup(
    url: Annotated[str | None, Option(help="A mirror of the orders' archive, or a copy on disk.")] = None,
) -> None:
    """Fetch the labelled SEBI orders, train a labeller on them, and make it the default."""
    from sandarbha.workflows import set_up_labeller

    with native_output_logged():
        folder = set_up_labeller(url).folder
    print(f"The default labeller is {folder}")


@app.command()
def translate(
    data: Annotated[str, Argument(help="Labelled documents.")],
    to: Annotated[str, Option(help="Languages, such as kn,ml,ta,te.")],
    translator: Annotated[str, Option(help=TRANSLATOR_HELP)],
    out: Annotated[str, Option(help="It gets a folder for each language, and a sample for people to rate.")],
    similarity_model: Annotated[str, Option(help="For the cosines with the source.")] = DEFAULT_ENCODER,
) -> None:
    """Translate a labelled set, and print how alike its translations are (the thesis's table 5.1)."""
    from functools import partial

    from sandarbha.files.location import Location
    from sandarbha.legal.datasets.translate import translate_labelled
    from sandarbha.text.languages import get_language
    from sandarbha.workflows.search import open_translator

    codes = list(dict.fromkeys(get_language(own).code for own in to.split(",")))
    with native_output_logged():
        table = translate_labelled(
            data, Location.of(out), codes, translator, similarity_model, partial(open_translator, threads=1)
        )
    names = {"mean": "mean", "sd": "deviation", "min": "low", "max": "high"}
    rows = [[name, *(f"{getattr(own, field):.3f}" for own in table.values())] for name, field in names.items()]
    print(text_table(["cosine", *table], rows))
