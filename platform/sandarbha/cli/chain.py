"""The `chain` command."""

from typing import Annotated

from typer import Argument, Option

from sandarbha import DEFAULT_ENCODER
from sandarbha.cli.evaluate import score_tables
from sandarbha.cli.logs import native_output_logged
from sandarbha.cli.options import Engine, ForceOcr, Model
from sandarbha.cli.training import Overrides


def chain(
    inputs: Annotated[str, Argument(help="A folder of parallel PDFs, or its URI.")],
    config: Annotated[str, Argument(help="A sweep of translators. Its data and output are set for it.")],
    out: Annotated[str, Option(help="It gets the corpus, the sweep and the scores.")],
    overrides: Overrides = None,
    engine: Engine = "tesseract",
    force_ocr: ForceOcr = False,
    model: Model = DEFAULT_ENCODER,
) -> None:
    """Build a corpus, sweep translators on it, and score the best. Run it again, and finished stages are skipped."""
    from sandarbha.corpus import Settings
    from sandarbha.files.location import Location
    from sandarbha.translation import Score
    from sandarbha.workflows.chain import run_chain

    settings = Settings(engine=engine, force_ocr=force_ocr, model=model)
    with native_output_logged():
        scores = run_chain([inputs], Location.of(out), config, overrides or (), settings)
    print(score_tables([Score(**own) for own in scores]))
