"""Finished work, kept under the output folder so that a rerun does only the rest."""

import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location

Record = TypeVar("Record")

MAX_TRIES = 3
CHUNK_SENTENCES = 96


class WorkerDeathError(Exception):
    pass


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


@dataclass(frozen=True)
class Work:
    folder: Location

    def _file(self, key: str) -> Location:
        return self.folder / f"{key}.json"

    def has(self, key: str) -> bool:
        return self._file(key).is_file()

    def put(self, key: str, record: object) -> None:
        self._file(key).write(_adapter(type(record)).dump_json(record))  # type: ignore[arg-type]

    def get(self, key: str, kind: type[Record]) -> Record:
        try:
            record: Record = _adapter(kind).validate_json(self._file(key).read())  # type: ignore[arg-type]
        except ValueError:
            raise UserError(f"{self._file(key)}: is damaged. Delete it and build again.") from None
        return record

    def put_chunks(self, sentences: Sequence[str]) -> list[str]:
        """Store sentences to be embedded, in chunks named by what they hold."""
        names = []
        for start in range(0, len(sentences), CHUNK_SENTENCES):
            chunk = list(sentences[start : start + CHUNK_SENTENCES])
            names.append(digest(chunk))
            if not self.has(f"sentences/{names[-1]}"):
                self.put(f"sentences/{names[-1]}", chunk)
        return names

    def _vectors_file(self, encoder: str, chunk: str) -> Location:
        return self.folder / f"vectors/{encoder}/{chunk}.npz"

    def without_vectors(self, encoder: str, chunks: Sequence[str]) -> list[str]:
        """From one listing, since a request for each chunk would take an object store an hour on a large build."""
        kept = {file.name for file in (self.folder / f"vectors/{encoder}").files()}
        return [chunk for chunk in dict.fromkeys(chunks) if self._vectors_file(encoder, chunk).name not in kept]

    def put_vectors(self, encoder: str, chunk: str, vectors: NDArray[Any], tokens: NDArray[Any]) -> None:
        buffer = io.BytesIO()
        np.savez(buffer, vectors=vectors.astype(np.float16), tokens=tokens)
        self._vectors_file(encoder, chunk).write(buffer.getvalue())

    def get_vectors(self, encoder: str, chunks: Sequence[str]) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
        parts = [np.load(io.BytesIO(self._vectors_file(encoder, chunk).read())) for chunk in chunks]
        vectors = np.concatenate([part["vectors"] for part in parts], dtype=np.float32)
        return vectors, np.concatenate([part["tokens"] for part in parts])

    def forget_tries(self) -> None:
        for file in (self.folder / "tries").files():
            file.delete()

    def guarded(self, key: str, attempt: Callable[[], Record]) -> Record:
        """Ray retries for ever what kills its worker. A count that only a death leaves behind puts an end to that."""
        counter = self.folder / "tries" / digest(key)
        deaths = int(counter.read()) if counter.is_file() else 0
        if deaths >= MAX_TRIES:
            raise WorkerDeathError(f"it killed its worker {MAX_TRIES} times; export or scan it again")
        counter.write(str(deaths + 1).encode())
        try:
            return attempt()
        finally:
            if counter.is_file():
                counter.delete()
