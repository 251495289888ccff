"""Opening PDFs and page images, within limits, and drawing their pages."""

import io
import math
from functools import cached_property

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageOps

from sandarbha.documents.image.preprocess import Pixels
from sandarbha.documents.records import PageError
from sandarbha.documents.text_layer.glyphs import Layer, TextLayer
from sandarbha.errors import UserError
from sandarbha.files.location import Location

MAX_FILE_BYTES = 2 << 30
MAX_PAGES = 5000
MAX_IMAGE_PIXELS = 160_000_000
MAX_DRAWN_PIXELS = 36_000_000
_MAX_DRAWN_SIDE = 30_000
DPI = 300


def _capped(scale: float, width: float, height: float) -> float:
    return min(scale, math.sqrt(MAX_DRAWN_PIXELS / (width * height)), _MAX_DRAWN_SIDE / max(width, height))


class PdfFile:
    def __init__(self, file: Location, data: bytes) -> None:
        self._data = data
        try:
            self._pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise UserError(f"{file}: needs a password. Save a copy without one (`qpdf --decrypt`).") from None
            raise UserError(f"{file}: is damaged, or is not a PDF. Fetch or export it again.") from None
        self.page_count = len(self._pdf)

    def draw(self, number: int, dpi: int = DPI) -> Pixels:
        try:
            page = self._pdf[number - 1]
        except pdfium.PdfiumError:
            raise PageError("it is damaged; fetch or export the file again") from None
        try:
            bitmap = page.render(scale=_capped(dpi / 72, *page.get_size()), grayscale=True)
            return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
        finally:
            page.close()

    @cached_property
    def _text_layer(self) -> TextLayer:
        return TextLayer(self._data)

    def layer(self, number: int, drawn_width: int) -> Layer:
        return self._text_layer.read(number, drawn_width)

    def close(self) -> None:
        self._pdf.close()


class ImageFile:
    def __init__(self, file: Location, data: bytes) -> None:
        too_large = UserError(f"{file}: is over the limit of {MAX_IMAGE_PIXELS:,} pixels. Save it at {DPI} dpi.")
        try:
            self._image = Image.open(io.BytesIO(data))
            # The further frames of a phone's JPEG are previews.
            self.page_count = getattr(self._image, "n_frames", 1) if self._image.format == "TIFF" else 1
        except Image.DecompressionBombError:
            raise too_large from None
        except (OSError, ValueError, TypeError, SyntaxError):
            raise UserError(f"{file}: is damaged, or is not an image. Fetch or scan it again.") from None
        if math.prod(self._image.size) > MAX_IMAGE_PIXELS:
            raise too_large

    def draw(self, number: int, dpi: int = DPI) -> Pixels:
        try:
            self._image.seek(number - 1)
            image = ImageOps.exif_transpose(self._image)
        except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
            raise PageError(f"it is damaged ({error}); fetch or scan it again") from None
        if image.mode.startswith("I"):
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        elif image.has_transparency_data:
            image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
        # Stated resolutions are often wrong, so go by size: a page is about as large as A5 to A3.
        longest = max(image.size)
        scale = _capped(min(max(longest, 2400), 5000, 2 * longest) / longest * dpi / DPI, *image.size)
        size = [max(1, round(side * scale)) for side in image.size]
        return np.array(image.convert("L").resize((size[0], size[1]), Image.Resampling.BICUBIC))

    def layer(self, number: int, drawn_width: int) -> Layer:
        return Layer([], "it is an image")

    def close(self) -> None:
        self._image.close()


PageFile = PdfFile | ImageFile


def open_pages(file: Location, data: bytes, max_pages: int = MAX_PAGES) -> PageFile:
    if not data:
        raise UserError(f"{file}: is empty. Fetch or export it again.")
    pages = PdfFile(file, data) if file.suffix == ".pdf" else ImageFile(file, data)
    if pages.page_count > max_pages:
        pages.close()
        raise UserError(f"{file}: has {pages.page_count:,} pages; the limit is {max_pages:,}. Split it into parts.")
    return pages
