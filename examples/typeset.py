"""Set the texts in `text/` as the PDFs in `pdf/`. Needs Chromium and the Noto fonts (`make test-tools`).

Tests and benchmarks make their own pages with these functions.
"""

import io
import os
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path

import numpy as np
import pypdfium2 as pdfium
from PIL import Image, ImageFilter

HERE = Path(__file__).parent
SCRIPTS = ("Kannada", "Malayalam", "Tamil", "Telugu", "Devanagari")
BOX_PLACES = {"en": 4, "kn": 4, "ml": 2, "ta": 4, "te": 4}  # the index of the paragraph that is set in a box


def browser() -> str:
    """The path of Chromium or Chrome."""
    for name in ("chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    raise FileNotFoundError("Chromium is not installed. Run `make test-tools`.")


def fonts(style: str = "Sans") -> str:
    """A CSS list of the Noto fonts for every script, in the style "Sans" or "Serif"."""
    return ", ".join(f"'Noto {style} {script}'".replace(" '", "'") for script in ("", *SCRIPTS))


STYLE = f"""
@page {{ size: A5; margin: 20mm 12mm;
  @top-left {{ content: "The Village Gazette"; font: 8pt 'Noto Sans' }}
  @bottom-right {{ content: counter(page); font: 8pt 'Noto Sans' }} }}
body {{ font: 10.5pt/1.6 {fonts()}; margin: 0; columns: 2; column-gap: 7mm; print-color-adjust: exact }}
h1 {{ column-span: all; font-size: 16pt; line-height: 1.4; margin: 8pt 0; break-after: avoid }}
p {{ margin: 0 0 8pt }}
aside {{ background: #e4ecdf; padding: 8pt; margin: 0 0 8pt; break-inside: avoid }}
"""


def print_pdf(body: str, style: str = "") -> bytes:
    """Typeset the HTML `body` as a PDF, in a browser that has no network. `style` is CSS to add to `STYLE`."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        page, pdf = Path(scratch, "page.html"), Path(scratch, "page.pdf")
        page.write_text(f"<!doctype html><meta charset=utf-8><style>{STYLE}{style}</style>{body}", "utf-8")
        quiet = "disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
        flags = ["headless", *quiet.split(), "disable-sync", "no-pdf-header-footer", f"user-data-dir={scratch}/profile"]
        flags += ["host-resolver-rules=MAP * ~NOTFOUND", f"print-to-pdf={pdf}", *["no-sandbox"] * (os.geteuid() == 0)]
        subprocess.run([browser(), *(f"--{flag}" for flag in flags), page.as_uri()], check=True, capture_output=True)
        return pdf.read_bytes()


def scan(pdf: bytes, degrees: float = 0.7, dpi: int = 200) -> list[Image.Image]:
    """Each page as a scanner would give it: grey, askew, soft and grainy."""
    rng, images = np.random.default_rng(0), []
    for page in pdfium.PdfDocument(pdf):
        image = page.render(scale=dpi / 72).to_pil().convert("L")
        image = image.rotate(degrees, Image.Resampling.BICUBIC, expand=abs(degrees) > 10, fillcolor=255)
        grey = np.asarray(image.filter(ImageFilter.GaussianBlur(0.6))) * 0.88 + 18
        images.append(Image.fromarray((grey + rng.normal(0, 4, grey.shape)).clip(0, 255).astype(np.uint8)))
    return images


def bind(images: list[Image.Image], dpi: int = 200) -> bytes:
    """A PDF with one page for each image, and no text layer."""
    pdf = io.BytesIO()
    images[0].save(pdf, "PDF", save_all=True, append_images=images[1:], resolution=dpi, quality=60)
    return pdf.getvalue()


def marked_lines(language: str) -> list[tuple[str, str]]:
    """The marker and text of each paragraph of the gazette: "$A$" for an article's title, and "#P#" otherwise."""
    lines = (HERE / "text" / f"gazette_{language}.txt").read_text("utf-8").splitlines()
    return [(line[:3], line[4:]) for line in lines if line]


def gazette(language: str, style: str = "") -> bytes:
    """The gazette in one language, as a PDF of two columns with a text layer."""
    body = ""
    for index, (marker, text) in enumerate(marked_lines(language)):
        tag = "h1" if marker == "$A$" else "aside" if index == BOX_PLACES[language] else "p"
        body += f"<{tag}>{escape(text)}</{tag}>"
    return print_pdf(body, style)


if __name__ == "__main__":
    for code in BOX_PLACES:
        digital = gazette(code)
        (HERE / "pdf" / f"gazette_{code}.pdf").write_bytes(bind(scan(digital)) if code == "kn" else digital)
