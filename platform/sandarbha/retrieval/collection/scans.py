"""Extract the text of PDFs and page images on Ray, and cache it by each file's content."""

from functools import partial

from sandarbha.files.cache import Cache
from sandarbha.files.digest import sha256_hex
from sandarbha.files.location import Location
from sandarbha.retrieval.workspace import Workspace
from sandarbha.runtime.nodes import require_shared_paths


def _extract_text(language: str, cache: Cache, scan: tuple[Location, str]) -> None:
    """Read one file, given with its cache key, into the cache."""
    from sandarbha.documents import read_document

    file, key = scan
    paragraphs = read_document(file.uri, language).paragraphs
    cache.file(key).write("\n".join(paragraph.text for paragraph in paragraphs).encode())


def read_scans(language: str, workspace: Workspace, files: list[Location]) -> list[str]:
    """The text of each file, with a paragraph on each line. Ray starts only if one is not in the cache."""
    from sandarbha.documents.sources.page_files import MAX_FILE_BYTES

    cache = Cache(workspace.caches / "pages", f"-{language}.txt")
    keys = [sha256_hex(file.read(MAX_FILE_BYTES)) for file in files]
    if unread := [(file, key) for file, key in zip(files, keys, strict=True) if key not in cache]:
        stages = workspace.cluster.stages  # the check below asks the running cluster
        require_shared_paths((file.uri for file, _ in unread), cache.folder.uri)
        stages.map("Reading PDFs", partial(_extract_text, language, cache), unread)
    return [cache.file(key).read_text() for key in keys]
