"""Recognition by Google Cloud Vision's document text detection, the engine of the thesis."""

import base64
import os
from collections.abc import Iterator, Sequence
from typing import Any

import cv2
import httpx
import numpy as np

from sandarbha.documents.image.line_detection import Strip
from sandarbha.documents.image.preprocess import Pixels
from sandarbha.documents.ocr.engine import Reading
from sandarbha.documents.records import Box, PageError
from sandarbha.errors import UserError
from sandarbha.runtime.retries import TransientError, describe_failure, is_transient, response_excerpt, with_retries
from sandarbha.text.languages import Language

KEY_VARIABLE = "GOOGLE_VISION_API_KEY"
ENDPOINT_VARIABLE = "GOOGLE_VISION_ENDPOINT"
# A JSON request holds at most 10 MB, and base64 adds a third. Drawn pages are always under the 75 MP limit.
_MAX_IMAGE_BYTES = 7_000_000
_TRANSIENT_CODES = {4, 8, 13, 14}  # deadline exceeded, resource exhausted, internal, unavailable
_MARGIN = 30


def _encoded(image: Pixels) -> str:
    for suffix, options in ((".png", []), *((".jpg", [cv2.IMWRITE_JPEG_QUALITY, quality]) for quality in (85, 50))):
        data = cv2.imencode(suffix, image, options)[1]
        if len(data) <= _MAX_IMAGE_BYTES:
            return base64.b64encode(data.tobytes()).decode()
    raise PageError("the page is over Vision's limit of 10 MB a request")


def _words(answer: dict[str, Any], left: float, top: float) -> Iterator[tuple[Reading, float]]:
    """Each word with the height of its middle. Vision gives punctuation as words; only its breaks are spaces."""
    pages = answer.get("fullTextAnnotation", {}).get("pages", [])
    for paragraph in (p for page in pages for block in page.get("blocks", []) for p in block.get("paragraphs", [])):
        pending: list[dict[str, Any]] = []
        for word in paragraph["words"]:
            pending.append(word)
            if "detectedBreak" in word["symbols"][-1].get("property", {}) or word is paragraph["words"][-1]:
                corners = [corner for part in pending for corner in part["boundingBox"]["vertices"]]
                xs, ys = ([corner.get(axis, 0) for corner in corners] for axis in "xy")  # a zero is left out
                text = "".join(symbol["text"] for part in pending for symbol in part["symbols"])
                confidence = 100 * max(part.get("confidence", 0) for part in pending)
                yield Reading(text, left + min(xs), left + max(xs), confidence), top + (min(ys) + max(ys)) / 2
                pending = []


class CloudVision:
    def signature(self, language: Language) -> str:
        if not os.environ.get(KEY_VARIABLE):
            raise UserError(f"Google Cloud Vision needs an API key. Set {KEY_VARIABLE}, on every node.")
        return "vision v1 builtin/stable"

    def recognise(self, strips: Sequence[Strip], language: Language, *, is_probe: bool = False) -> list[list[Reading]]:
        if not strips:
            return []
        self.signature(language)
        whole = Box.around(strip.box for strip in strips)
        left, top = whole.left - _MARGIN, whole.top - _MARGIN
        image = np.full((int(whole.height) + 2 * _MARGIN, int(whole.width) + 2 * _MARGIN), 255, np.uint8)
        for strip in strips:
            x, y, (height, width) = int(strip.box.left - left), int(strip.box.top - top), strip.pixels.shape
            window = image[y : y + height, x : x + width]
            np.minimum(window, strip.pixels, out=window)
        lines: list[list[Reading]] = [[] for _ in strips]
        lefts, rights, middles = np.array([(s.box.left, s.box.right, s.baseline - 0.3 * s.size) for s in strips]).T
        for reading, down in _words(self._annotate(image, language), left, top):
            across = (reading.left + reading.right) / 2
            distance = np.abs(middles - down) + np.maximum(np.maximum(lefts - across, across - rights), 0)
            lines[int(distance.argmin())].append(reading)
        return [sorted(line, key=lambda reading: reading.left) for line in lines]

    def _annotate(self, image: Pixels, language: Language) -> dict[str, Any]:
        url = os.environ.get(ENDPOINT_VARIABLE, "https://vision.googleapis.com").rstrip("/") + "/v1/images:annotate"
        request = {
            "image": {"content": _encoded(image)},
            "features": [{"type": "DOCUMENT_TEXT_DETECTION"}],
            "imageContext": {"languageHints": list(dict.fromkeys([language.code, "en"]))},
        }
        headers = {"X-Goog-Api-Key": os.environ[KEY_VARIABLE].strip()}

        def post() -> dict[str, Any]:
            response = httpx.post(url, json={"requests": [request]}, headers=headers, timeout=120).raise_for_status()
            answer: dict[str, Any] = response.json()["responses"][0]
            if "error" not in answer:
                return answer
            message = answer["error"].get("message", "an unnamed error")
            if answer["error"].get("code") in _TRANSIENT_CODES:
                raise TransientError(message)
            raise PageError(f"Vision failed: {message}")

        try:
            return with_retries(post)
        except (httpx.HTTPError, TransientError) as error:
            if isinstance(error, httpx.HTTPStatusError) and not is_transient(error):
                raise UserError(
                    f"Vision refused the request ({describe_failure(error)}: {response_excerpt(error.response)}). "
                    f"Check {KEY_VARIABLE}, and that the project has the API and billing turned on."
                ) from None
            raise PageError(f"Vision failed: {describe_failure(error)}") from None
