"""Slow work on texts, done through Ray Data and kept, so that none of it is done twice."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import cached_property, partial
from typing import Any

import pyarrow as pa

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import parquet_bytes, read_parquet
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.nodes import require_shared_paths
from sandarbha.runtime.stages import StageRunner

TextFunction = Callable[[list[str]], Sequence[Any]]  # a string or bytes for each text


class LazyCluster(ExitStack):
    """Ray starts only if there is work for it."""

    def __init__(self, cpus: int | None = None, gpus: int | None = None) -> None:
        super().__init__()
        self._cpus, self._gpus = cpus, gpus

    @cached_property
    def stages(self) -> StageRunner:
        self.enter_context(ray_session(self._cpus))
        return StageRunner.for_cluster(self._cpus, self._gpus)


def text_batches(texts: Sequence[str], characters: int, count: int) -> Iterator[list[str]]:
    batch: list[str] = []
    length = 0
    for text in texts:
        if batch and (length + len(text) > characters or len(batch) == count):
            yield batch
            batch, length = [], 0
        batch.append(text)
        length += len(text) + 1
    if batch:
        yield batch


class _Worker:
    """After a fault it only reports it, so that the other workers can finish and keep what they have begun."""

    def __init__(self, load: Callable[[], TextFunction], folder: Location) -> None:
        self._work, self._folder, self._fault = load(), folder, ""

    def __call__(self, texts: list[str]) -> str:
        try:
            if not self._fault:
                keys = [digest(text) for text in texts]
                table = pa.table({"key": keys, "value": self._work(texts)})
                (self._folder / f"{digest(keys)}.parquet").write(parquet_bytes(table))
        except UserError as error:
            self._fault = str(error)
        return self._fault


class CachedMap:
    def __init__(self, folder: Location) -> None:
        self._folder = folder

    def _tables(self) -> Iterator[pa.Table]:
        return (read_parquet(file) for file in self._folder.files() if file.suffix == ".parquet")

    def missing(self, texts: Sequence[str]) -> list[str]:
        done = {key for table in self._tables() for key in table["key"].to_pylist()}
        return [text for text in dict.fromkeys(texts) if digest(text) not in done]

    def make(
        self, label: str, stages: StageRunner, model: str, load: Callable[[], TextFunction], parts: list[list[str]]
    ) -> None:
        """`model` is the one that `load` opens."""
        require_shared_paths([model], self._folder.uri)
        if fault := next(filter(None, stages.map_with_model(label, partial(_Worker, load, self._folder), parts)), None):
            raise UserError(f"{fault} What was finished is kept: run the command again to go on.")

    def read(self, texts: Sequence[str]) -> list[Any]:
        keys = [digest(text) for text in texts]
        wanted, found = set(keys), {}
        for table in self._tables():
            pairs = zip(table["key"].to_pylist(), table["value"].to_pylist(), strict=True)
            found.update({key: value for key, value in pairs if key in wanted})
        return [found[key] for key in keys]
