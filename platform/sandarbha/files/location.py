"""A file or folder, on disk or in an object store."""

import json
import os
import posixpath
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, BinaryIO
from urllib.parse import urlsplit

import pyarrow as pa
import webencodings
from pyarrow import fs

from sandarbha.errors import UserError
from sandarbha.runtime.ray_compat import is_submitted_job

# Dot files and folders, the metadata in a zip made by macOS, and the lock files of Microsoft Office.
_HIDDEN_PATH = re.compile(r"(?:^|/)(?:\.|__MACOSX/|~\$)")


@lru_cache
def _bucket_store(bucket_uri: str) -> fs.FileSystem:
    try:
        return fs.FileSystem.from_uri(bucket_uri)[0]
    except (pa.ArrowException, OSError) as error:
        shown = f"{(uri := urlsplit(bucket_uri)).scheme}://{uri.netloc.rpartition('@')[2]}"  # without its keys
        cause = str(error).replace(bucket_uri, shown)
        raise UserError(f"{shown}: cannot be opened ({cause}). Use a path, s3:// or gs://.") from None


def ray_job_hint(place: object) -> str:
    """What to add when a path is not found, since in a Ray job it may be on the disk of whoever submitted it."""
    if "://" in str(place) or not is_submitted_job():
        return ""
    return " A job has only its working directory, less what .gitignore names. Give an s3:// or gs:// URI."


def decode_utf8(data: bytes, origin: object) -> str:
    refusal = UserError(f"{origin}: is not UTF-8 text. Save it again with UTF-8 as its encoding.")
    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise refusal from None
    if "\0" in text:
        raise refusal
    return text


@dataclass(frozen=True, order=True)
class Location:
    """`bucket` is empty on disk. In a store it is a URI, which may carry PyArrow's options as a query."""

    path: str
    bucket: str = ""

    @classmethod
    def of(cls, place: str | os.PathLike[str]) -> "Location":
        spelt = os.fspath(place).removeprefix("file://")
        if "://" not in spelt:
            return cls(os.path.abspath(os.path.expanduser(spelt)))
        uri = urlsplit(spelt, allow_fragments=False)
        if uri.scheme in ("s3", "gs") and ":" in uri.netloc and "@" not in uri.netloc and "@" in spelt:
            raise UserError(f"An {uri.scheme}:// URI has a key with / or ? in it. Write those as %2F and %3F.")
        bucket = f"{uri.scheme}://{uri.netloc}" + (f"?{uri.query}" if uri.query else "")
        return cls((uri.netloc.rpartition("@")[2] + uri.path).rstrip("/"), bucket)

    def __str__(self) -> str:
        """Without the keys or options that the URI held, so that it is safe to store and print."""
        return f"{urlsplit(self.bucket).scheme}://{self.path}" if self.bucket else self.path

    @property
    def uri(self) -> str:
        """With its keys and options, so that `of` gives this place again."""
        bucket = urlsplit(self.bucket)
        inner = self.path.partition("/")[2]
        return bucket._replace(path=f"/{inner}").geturl() if self.bucket else self.path

    def __truediv__(self, name: str) -> "Location":
        return Location(posixpath.normpath(posixpath.join(self.path, name)), self.bucket)

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.path)[1].lower()

    @property
    def parent(self) -> "Location":
        return Location(posixpath.dirname(self.path), self.bucket)

    @property
    def filesystem(self) -> fs.FileSystem:
        return _bucket_store(self.bucket) if self.bucket else fs.LocalFileSystem()

    def _info(self) -> fs.FileInfo:
        try:
            return self.filesystem.get_file_info(self.path)
        except OSError as error:
            raise UserError(f"{self}: cannot be reached ({error}). Check the name and your access to it.") from error

    def is_file(self) -> bool:
        return bool(self._info().is_file)

    def is_folder(self) -> bool:
        return bool(self._info().type == fs.FileType.Directory)

    def size(self) -> int:
        return int(self._info().size or 0)

    def modified(self) -> int:
        return int(self._info().mtime_ns or 0)

    def relative_to(self, folder: "Location") -> str:
        return posixpath.relpath(f"/{self.path}", f"/{folder.path}")

    def files(self, recursive: bool = True) -> list["Location"]:
        """Every file under this folder, in name order."""
        found = self.filesystem.get_file_info(fs.FileSelector(self.path, recursive=recursive, allow_not_found=True))
        return sorted(Location(info.path, self.bucket) for info in found if info.is_file)

    def visible_files(self) -> list["Location"]:
        """Every file under this folder but those that systems and editors leave behind, in name order."""
        return [file for file in self.files() if not _HIDDEN_PATH.search(file.relative_to(self))]

    def read(self, limit_bytes: int | None = None) -> bytes:
        if limit_bytes is not None and self.size() > limit_bytes:
            raise UserError(f"{self}: is over the limit of {limit_bytes >> 20} MiB. Split it into smaller files.")
        try:
            with self.filesystem.open_input_stream(self.path, compression=None) as stream:
                return bytes(stream.read())
        except FileNotFoundError:
            raise UserError(f"{self}: no such file. Check the path.{ray_job_hint(self)}") from None
        except OSError as error:
            raise UserError(f"{self}: cannot be read ({error}). Check the path and your access to it.") from error

    def read_text(self, limit_bytes: int | None = None) -> str:
        return decode_utf8(self.read(limit_bytes), self)

    @contextmanager
    def writer(self) -> Iterator[BinaryIO]:
        """The file appears only when it is complete. An object store sees to that by itself."""
        target = self.path if self.bucket else f"{self.parent.path}/.{uuid.uuid4().hex}.partial"
        try:
            if not self.bucket:
                os.makedirs(self.parent.path, exist_ok=True)
            with self.filesystem.open_output_stream(target, compression=None) as stream:
                yield stream
            if not self.bucket:
                os.replace(target, self.path)
        except OSError as error:
            raise UserError(f"{self}: cannot be written ({error}). Check the free space and your access.") from error
        finally:
            if not self.bucket and os.path.exists(target):
                os.remove(target)

    def write(self, data: bytes) -> None:
        with self.writer() as stream:
            stream.write(data)

    def read_json(self) -> Any:
        """For the product's own files."""
        return json.loads(self.read())

    def write_json(self, value: object) -> None:
        self.write(json.dumps(value, ensure_ascii=False, indent=1).encode())

    def copy_to(self, target: "Location") -> None:
        with self.filesystem.open_input_stream(self.path, compression=None) as source, target.writer() as stream:
            shutil.copyfileobj(source, stream, 1 << 22)

    def copy_folder_to(self, target: "Location") -> None:
        for file in self.files():
            file.copy_to(target / file.relative_to(self))

    def delete(self) -> None:
        self.filesystem.delete_file(self.path)

    def delete_folder(self) -> None:
        if self.is_folder():
            self.filesystem.delete_dir(self.path)


def without_credentials(name: str) -> str:
    """A URI as it is safe to store and print. Any other name stays as it was typed."""
    return str(Location.of(name)) if "://" in name else name


def config_without_credentials(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: config_without_credentials(own) for key, own in value.items()}
    if isinstance(value, list):
        return list(map(config_without_credentials, value))
    return without_credentials(value) if isinstance(value, str) else value
