"""Result folders: an ownership marker first, each shard once, and the manifest last."""

import json
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.parquet as pq

from sandarbha.errors import UserError
from sandarbha.files.location import Location

MARKER = ".sandarbha"
MANIFEST = "manifest.json"
LEASE_SECONDS = 60


@contextmanager
def claim_folder(folder: Location, kind: str) -> Iterator[None]:
    """Hold `folder` for writing. It must be new, empty, or an earlier result of the same kind."""
    marker = folder / MARKER
    if marker.is_file():
        if (owner := marker.read_text().strip()) != kind:
            raise UserError(f"{folder}: holds a {owner}, not a {kind}. Choose another folder.")
    elif folder.is_file() or any(file.suffix != ".partial" for file in folder.files()):
        raise UserError(f"{folder}: is not empty, and Sandarbha did not make it. Choose a new or empty folder.")
    else:
        marker.write(kind.encode())
    with (_lease if folder.bucket else _lock)(folder):
        yield


@contextmanager
def _lock(folder: Location) -> Iterator[None]:
    lock = filelock.FileLock((folder / ".lock").path)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(f"{folder}: another run is writing it. Wait for that run, or choose another folder.") from None
    try:
        yield
    finally:
        lock.release()


@contextmanager
def _lease(folder: Location) -> Iterator[None]:
    """An object store has no locks, so the writer renews a lease, which lapses if it is killed."""
    lease, holder, done = folder / ".lease", uuid.uuid4().hex, threading.Event()
    busy = UserError(
        f"{folder}: another run is writing it. Wait for that run; if it was killed, wait {LEASE_SECONDS} seconds."
    )

    def renew() -> None:
        lease.write(json.dumps({"holder": holder, "until": time.time() + LEASE_SECONDS}).encode())

    def keep_renewing() -> None:
        while not done.wait(LEASE_SECONDS / 4):
            renew()

    if lease.is_file() and json.loads(lease.read())["until"] > time.time():
        raise busy
    renew()
    if json.loads(lease.read())["holder"] != holder:
        raise busy
    renewer = threading.Thread(target=keep_renewing, daemon=True)
    renewer.start()
    try:
        yield
    finally:
        done.set()
        renewer.join()
        lease.delete()


def read_manifest(folder: Location, kind: str, newest_format: int) -> dict[str, Any]:
    file = folder / MANIFEST
    if not file.is_file():
        raise UserError(f"{folder}: holds no finished {kind}. Build one there first.")
    try:
        manifest: dict[str, Any] = json.loads(file.read())
        found, version = manifest["kind"], manifest["format_version"]
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{file}: is damaged, or is not Sandarbha's. Delete it and build again.") from None
    if found != kind:
        raise UserError(f"{folder}: holds a {found}, not a {kind}.")
    if version > newest_format:
        raise UserError(f"{folder}: has format {version}, which is newer than this Sandarbha. Upgrade Sandarbha.")
    return manifest


def write_manifest(folder: Location, manifest: dict[str, Any]) -> None:
    """Publish the shards that `manifest` lists by table, then remove the tables' other shards."""
    (folder / MANIFEST).write_json(manifest)
    for table, shards in manifest["shards"].items():
        listed = {folder / shard for shard in shards}
        for file in (folder / table).files():
            if file not in listed and file.suffix in (".parquet", ".partial"):
                file.delete()


def parquet_bytes(table: pa.Table) -> bytes:
    buffer = pa.BufferOutputStream()
    pq.write_table(table, buffer, compression="zstd")
    return bytes(buffer.getvalue())


def read_parquet(file: Location) -> pa.Table:
    try:
        return pq.ParquetFile(pa.BufferReader(file.read())).read()
    except (pa.ArrowException, OSError) as error:
        raise UserError(f"{file}: is damaged ({error}). Delete it and build again.") from error
