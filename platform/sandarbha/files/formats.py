"""The kinds of file that can be read."""

from sandarbha.files.location import Location

TEXT_SUFFIXES = frozenset({".txt", ".text"})
IMAGE_SUFFIXES = frozenset({".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp"})
PAGE_SUFFIXES = IMAGE_SUFFIXES | {".pdf"}


def unsupported_format_message(file: Location) -> str:
    return f"{file}: is not of a kind that can be read. Use one of: {' '.join(sorted(PAGE_SUFFIXES | TEXT_SUFFIXES))}"
