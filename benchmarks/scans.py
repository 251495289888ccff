"""Character error rate on real Kannada scans, against Tesseract with its own page layout."""

import argparse
import subprocess
import unicodedata
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from measuring import SANDARBHA


def letters(text):
    """The characters that are scored, as in the paragraph scorer: no spaces or joiners, and straight quotes."""
    plain = str.maketrans("‘’“”", "''\"\"", "\u200b\u200c\u200d")
    return "".join(unicodedata.normalize("NFC", text).translate(plain).split())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", type=Path, help="a folder of .jpg pages, each with its .txt")
    truths = {
        page: letters(page.with_suffix(".txt").read_text("utf-8-sig"))
        for page in parser.parse_args().scans.glob("*.jpg")
    }
    for name, program, options in (
        ("sandarbha", [*SANDARBHA, "ocr"], ["--language", "kn"]),
        ("tesseract", ["env", "OMP_THREAD_LIMIT=1", "tesseract"], ["-", "-l", "kan+eng"]),
    ):
        texts = {
            page: subprocess.check_output([*program, page, *options], stderr=subprocess.DEVNULL).decode()
            for page in truths
        }
        errors = sum(Levenshtein.distance(truths[page], letters(texts[page])) for page in truths)
        print(f"{name}: {len(truths)} pages, character error rate {errors / sum(map(len, truths.values())):.4f}")
