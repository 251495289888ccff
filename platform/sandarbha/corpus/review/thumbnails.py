"""A few small pictures of pages, for the report."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

import cv2

from sandarbha.corpus.build.cache import Work
from sandarbha.corpus.build.editions import EditionRef, opened
from sandarbha.documents.records import Page

MAX_PICTURES = 12
_WIDTH = 480


@dataclass(frozen=True)
class Picture:
    file: str
    page: Page
    jpeg: str  # base64


def draw_pages(work: Work, editions: Sequence[EditionRef]) -> list[Picture]:
    """Spread evenly over the pages that were read."""
    pages = [page for ref in editions for page in ref.pages if page.key not in ref.failures]
    count = min(MAX_PICTURES, len(pages))
    pictures = []
    for page in (pages[index * len(pages) // count] for index in range(count)):
        image = opened(page.file, page.sha256).draw(page.number, dpi=72)
        height = min(max(1, round(_WIDTH * image.shape[0] / image.shape[1])), 4 * _WIDTH)
        small = cv2.resize(image, (_WIDTH, height), interpolation=cv2.INTER_AREA)
        jpeg = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()
        pictures.append(Picture(page.file.name, work.get(page.key, Page), base64.b64encode(jpeg).decode()))
    return pictures
