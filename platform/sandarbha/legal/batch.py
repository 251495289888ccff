"""A folder of orders, through Ray Data."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from sandarbha.errors import UserError
from sandarbha.files.location import Location
from sandarbha.files.result_folders import claim_folder
from sandarbha.legal.labelling.labeller import Labeller, default_labeller
from sandarbha.legal.orders.reader import ORDER_SUFFIXES
from sandarbha.legal.render import SUFFIXES, Format, render
from sandarbha.legal.summaries.summariser import Summariser
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.nodes import require_shared_paths
from sandarbha.runtime.stages import StageRunner


@dataclass(frozen=True)
class BatchJob:
    """What is wanted of each order."""

    model: str | None
    language: str | None
    format: Format
    summariser: Summariser | None  # with none, the labels
    persona: str | None = None

    def output(self, labeller: Labeller, file: Location) -> str:
        order, summaries = labeller.label_file(file.uri, self.language), None
        summariser = self.summariser or (Summariser() if self.format == "html" else None)
        if summariser:
            personas = summariser.personas(order)
            if self.persona:
                asked = summariser.check_persona(self.persona)
                personas = list(dict.fromkeys([asked, *(personas if self.format == "html" else ())]))
            summaries = [summariser.summarize(order, own) for own in personas]
        return render(order, summaries, self.format, as_list=not self.persona)

    def _worker(self) -> Callable[[tuple[Location, Location]], str | None]:
        return partial(self._write, Labeller(self.model, threads=1))

    def _write(self, labeller: Labeller, files: tuple[Location, Location]) -> str | None:
        try:
            files[1].write(f"{self.output(labeller, files[0])}\n".encode())
        except UserError as error:
            return str(error)
        return None

    def run(self, folder: Location, out: Location, gpus: int | None = None) -> tuple[int, list[str]]:
        """How many orders were written, and why the others were not."""
        names = [own.relative_to(folder) for own in folder.visible_files() if not own.path.startswith(f"{out.path}/")]
        if not (orders := [name for name in names if (folder / name).suffix in ORDER_SUFFIXES]):
            raise UserError(f"{folder}: holds no orders. Give PDFs, text files or CSVs.")
        files = [(folder / name, out / f"{name}{SUFFIXES[self.format]}") for name in orders]
        with claim_folder(out, "set of labelled orders"), ray_session():
            require_shared_paths([folder.uri, self.model or str(default_labeller())], out.uri)
            outcomes = StageRunner.for_cluster(gpus=gpus).map_with_model("Labelling orders", self._worker, files)
        faults = [own for own in outcomes if own]
        others = [f"{folder / name}: is not a PDF, text or a table." for name in sorted(set(names) - set(orders))]
        return len(orders) - len(faults), faults + others
