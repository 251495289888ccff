"""The legal graph: read, label, and summarise for each persona."""

import asyncio
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from sandarbha.errors import UserError
from sandarbha.files.formats import PAGE_SUFFIXES
from sandarbha.files.location import Location
from sandarbha.legal import LabelledOrder, Labeller, Summariser, Summary
from sandarbha.legal.orders.reader import Order, order_of_pages, order_of_text, read_order
from sandarbha.legal.summaries.personas import Personas, read_personas
from sandarbha.legal.summaries.summariser import SummaryMethod, SummaryWriter
from sandarbha.models.hub import find_model
from sandarbha.models.summariser import Seq2SeqSummariser
from sandarbha.serving.settings import LabellerModel, Model
from sandarbha.serving.steps.calls import Host, shown_name, stop_if_cancelled, wait
from sandarbha.text.languages import get_language


class Wanted(NamedTuple):
    persona: str | None  # by default, each
    method: SummaryMethod
    words: int


class Answer(NamedTuple):
    models: list[str]
    order: LabelledOrder
    summaries: list[Summary]


class Reading:
    """PDFium allows one thread. Uploads take turns at it by the page, so a long one holds up no other."""

    def __init__(self, max_pages: int, host: Host) -> None:
        from sandarbha.documents.reader import get_engine, read_pages

        self._pages = partial(read_pages, engine=get_engine("tesseract"), max_pages=max_pages)
        self._host, self._thread = host, ThreadPoolExecutor(1)

    async def _order(self, file: Location, language: str) -> Order:
        if file.suffix not in PAGE_SUFFIXES:
            return await self._host.in_thread(lambda: read_order(file.uri))
        unread, pages = self._pages(file, get_language(language)), []
        try:
            while page := await asyncio.wrap_future(self._thread.submit(next, unread, None)):
                pages.append(page)
        finally:
            self._thread.submit(unread.close)
        return await self._host.in_thread(lambda: order_of_pages(file, pages, language))

    async def answer(self, suffix: str, content: bytes, language: str) -> Order:
        with tempfile.TemporaryDirectory() as scratch:
            (file := Location.of(scratch) / f"order{suffix}").write(content)
            try:
                return await self._order(file, language)
            except UserError as error:
                raise UserError(str(error).replace(str(file), "The file")) from None


class _Summariser(Summariser):
    """Another deployment holds its model."""

    def __init__(self, wanted: Wanted, personas: Personas, model: str | None, write: SummaryWriter) -> None:
        super().__init__(wanted.method, model=model if wanted.method == "abstractive" else None, words=wanted.words)
        self._personas, self._writer = personas, write


class Labelling:
    """An order's sentences are its batch. Extractive summaries are too quick to be worth a hop."""

    def __init__(self, own: LabellerModel, summariser: str | None, host: Host) -> None:
        self._labeller, self._name = Labeller(own.model, threads=own.threads), shown_name(own.model)
        self._personas, self._summariser, self._host = read_personas(own.personas), summariser, host
        self._labeller.load()

    def _answer(self, given: Order | str, wanted: Wanted | None) -> Answer:
        read = order_of_text(given) if isinstance(given, str) else given
        stop_if_cancelled()
        order, models = self._labeller.label(read), [self._name]
        stop_if_cancelled()
        if wanted is None:
            return Answer(models, order, [])

        def write(chunks: list[str]) -> list[str]:
            model, written = wait(lambda: self._host.ask("summariser", chunks))
            models.append(model)
            return list(written)

        summariser = _Summariser(wanted, self._personas, self._summariser, write)
        personas = [wanted.persona] if wanted.persona else summariser.personas(order)
        return Answer(models, order, [summariser.summarize(order, own) for own in personas])

    async def answer(self, given: Order | str, wanted: Wanted | None) -> Answer:
        return await self._host.in_thread(partial(self._answer, given, wanted))


class Rewriting:
    def __init__(self, own: Model, host: Host) -> None:
        self._write, self._name, self._host = Seq2SeqSummariser(find_model(own.model)), shown_name(own.model), host

    async def answer(self, chunks: list[str]) -> tuple[str, list[Any]]:
        return self._name, await self._host.batched(self._write, chunks)
