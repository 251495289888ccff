"""The text of PDFs and page images, read once."""

import hashlib
from functools import partial

from sandarbha.files.location import Location
from sandarbha.models.cached_map import LazyCluster
from sandarbha.runtime.nodes import require_shared_paths


def _read(language: str, files: tuple[Location, Location]) -> None:
    from sandarbha.documents import read_document

    paragraphs = read_document(files[0].uri, language).paragraphs
    files[1].write("\n".join(paragraph.text for paragraph in paragraphs).encode())


def read_scans(files: list[Location], language: str, kept: Location, on: LazyCluster) -> list[str]:
    from sandarbha.documents.sources.page_files import MAX_FILE_BYTES

    texts = [kept / f"{hashlib.sha256(file.read(MAX_FILE_BYTES)).hexdigest()}-{language}.txt" for file in files]
    if unread := [both for both in zip(files, texts, strict=True) if not both[1].is_file()]:
        stages = on.stages
        require_shared_paths((file.uri for file, _ in unread), kept.uri)
        stages.map("Reading PDFs", partial(_read, language), unread)
    return [text.read_text() for text in texts]
