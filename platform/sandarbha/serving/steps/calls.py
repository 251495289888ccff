"""What passes between the gateway and the deployments. Ray is on neither side of this."""

import asyncio
import logging
import traceback
from collections.abc import Awaitable, Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

from sandarbha.errors import UserError
from sandarbha.models.hub import find_model
from sandarbha.models.translators.services import is_service

log = logging.getLogger(__name__)

Result = TypeVar("Result")
Ask = Callable[..., Awaitable[Any]]  # a deployment's name, and then the arguments of its `answer`


class Refusal(Exception):
    """An HTTP status, and what the client is told."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(status, message)
        self.status, self.message = status, message


def refusal_for(error: Exception) -> Refusal:
    """An unforeseen error is logged without its message, which could quote a user's text."""
    if isinstance(error, Refusal | UserError):
        return error if isinstance(error, Refusal) else Refusal(400, str(error))
    log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
    return Refusal(500, f"The server failed on this request ({type(error).__name__}).")


def each_alone_if_need_be(work: Callable[[list[Any]], Sequence[Any]], items: list[Any]) -> list[Any]:
    """One bad item does not fail its batch: it gets a `Refusal` as its result."""
    try:
        return list(work(items))
    except Exception as error:
        if len(items) == 1:
            return [refusal_for(error)]
    return [each_alone_if_need_be(work, [item])[0] for item in items]


def shown_name(name: str) -> str:
    """With its revision, and with no keys or server paths."""
    if is_service(name):
        return urlsplit(name).hostname or name
    model = find_model(name)
    return f"{model.name if model.hub_revision else Path(model.name).name}@{model.revision[:8]}"


@dataclass(frozen=True)
class Host:
    """What a replica lends its step."""

    ask: Ask
    batched: Callable[[Callable[[list[Any]], Sequence[Any]], Sequence[Any]], Awaitable[list[Any]]]
    threads: ThreadPoolExecutor  # one for each request that it takes at once

    async def in_thread(self, work: Callable[[], Result]) -> Result:
        """Plain code runs here, and may `wait` for a batch or another deployment. A cancelled request stops there."""
        request = _Request(asyncio.get_running_loop())

        def run() -> Result:
            _request.set(request)
            return work()

        running = request.loop.run_in_executor(self.threads, run)
        try:
            return await asyncio.shield(running)
        finally:
            request.end()
            await asyncio.gather(running, return_exceptions=True)  # it keeps its place until its thread is free


class _Request:
    def __init__(self, loop: asyncio.AbstractEventLoop) -> None:
        self.loop, self.has_ended, self._waiting = loop, False, list[asyncio.Future[Any]]()

    def end(self) -> None:
        self.has_ended = True
        for own in self._waiting:
            own.cancel()

    async def awaited(self, start: Callable[[], Awaitable[Result]]) -> Result:
        if self.has_ended:
            raise asyncio.CancelledError
        self._waiting = [asyncio.ensure_future(start())]
        return await self._waiting[0]  # type: ignore[no-any-return]


_request: ContextVar[_Request] = ContextVar("request")


def stop_if_cancelled() -> None:
    if _request.get().has_ended:
        raise asyncio.CancelledError


def wait(start: Callable[[], Awaitable[Result]]) -> Result:
    """From inside `Host.in_thread`."""
    request = _request.get()
    return asyncio.run_coroutine_threadsafe(request.awaited(start), request.loop).result()
