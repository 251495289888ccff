"""PDF files. PDFium draws their pages, and PLAYA parses their text layers."""

from functools import cache

import numpy as np
import playa
import pypdfium2 as pdfium

from sandarbha.documents.records import PageError, Pixels, TextLayer
from sandarbha.documents.sources.resolution import DPI, cap_scale
from sandarbha.documents.text_layer.glyphs import build_words, read_glyphs
from sandarbha.errors import UserError
from sandarbha.files.location import Location


class PdfFile:
    """A PDF as a `PageFile`."""

    def __init__(self, file: Location, data: bytes) -> None:
        self._parse_once = cache(lambda: playa.parse(data))  # only if a text layer is asked for
        try:
            self._pdf = pdfium.PdfDocument(data)
        except pdfium.PdfiumError as error:
            if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                raise UserError(f"{file}: needs a password. Save a copy without one (`qpdf --decrypt`).") from None
            raise UserError(f"{file}: is damaged, or is not a PDF. Fetch or export it again.") from None
        self.page_count = len(self._pdf)

    def draw(self, number: int, dpi: int = DPI) -> Pixels:
        """Render a page in grey."""
        try:
            page = self._pdf[number - 1]
        except pdfium.PdfiumError:
            raise PageError("it is damaged; fetch or export the file again") from None
        try:
            bitmap = page.render(scale=cap_scale(dpi / 72, *page.get_size()), grayscale=True)  # 72 points to the inch
            return np.array(bitmap.to_numpy()).reshape(bitmap.height, bitmap.width)
        finally:
            page.close()

    def text_layer(self, number: int, drawn_width: int) -> TextLayer:
        """A page's embedded words, not yet validated; or none, with the reason."""
        try:
            runs, page_width = read_glyphs(self._parse_once().pages[number - 1])
        except Exception as error:  # a malformed file can raise anything, and its drawing may still be good
            return TextLayer([], f"its text layer cannot be parsed ({type(error).__name__})")
        return build_words(runs, page_width, drawn_width)

    def close(self) -> None:
        """Free PDFium's memory."""
        self._pdf.close()
