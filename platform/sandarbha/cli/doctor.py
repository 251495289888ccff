"""What this machine has, and lacks; and whether a translator works."""

import os
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, requires, version
from typing import Literal, NamedTuple

import regex

from sandarbha import DEFAULT_ENCODER
from sandarbha.errors import UserError, require_extra

_CORE_LANGUAGES = ("en", "kn", "ml", "ta", "te", "hi", "sa")


class Finding(NamedTuple):
    state: Literal["ok", "missing", "optional", "wrong"]
    text: str


def _packages() -> Iterator[Finding]:
    for requirement in requires("sandarbha") or []:
        if "extra ==" not in requirement:
            try:
                version(regex.split(r"[^\w.-]", requirement)[0])
            except PackageNotFoundError:
                yield Finding("missing", f"A Python package is not installed. Run `pip install '{requirement}'`.")


def _ocr() -> Iterator[Finding]:
    from sandarbha.documents.ocr.cloud_vision import CloudVision
    from sandarbha.documents.ocr.tesseract import Tesseract, find_installation
    from sandarbha.text.languages import LANGUAGES

    try:
        yield Finding("ok", find_installation().version)
    except UserError as error:
        yield Finding("missing", str(error))
    else:
        for code, language in LANGUAGES.items():
            try:
                Tesseract().signature(language)
                yield Finding("ok", f"OCR for {language.name}")
            except UserError as error:
                yield Finding("missing" if code in _CORE_LANGUAGES else "optional", str(error))
    try:
        CloudVision().signature(LANGUAGES["en"])
        yield Finding("ok", "Google Cloud Vision has a key (not tried)")
    except UserError as error:
        yield Finding("optional", str(error))


def _models() -> Iterator[Finding]:
    from sandarbha.models.convert import is_converted
    from sandarbha.models.encoder import has_gpu
    from sandarbha.models.hub import cached_model

    if (model := cached_model(DEFAULT_ENCODER)) and is_converted(model):
        yield Finding("ok", f"{DEFAULT_ENCODER}, converted for the CPU")
    else:
        yield Finding("optional", f"{DEFAULT_ENCODER} is not ready. The first build fetches and converts it (2.4 GB).")
    yield Finding("ok", f"Ray {version('ray')}, {os.cpu_count()} CPUs, {'a GPU' if has_gpu() else 'no GPU'}")


def _extras() -> Iterator[Finding]:
    purposes = {
        "train": "Training",
        "translate": "Scoring translations",
        "legal": "Labelling orders",
        "serve": "Serving",
    }
    for extra, purpose in purposes.items():
        try:
            require_extra(extra)
            yield Finding("ok", purpose)
        except UserError as error:
            yield Finding("optional", f"{purpose}: {error}")


def findings() -> Iterator[Finding]:
    missing = list(_packages())
    yield from missing or (*_ocr(), *_models(), *_extras())


def translator_findings(model: str, source: str | None, target: str | None) -> Iterator[Finding]:
    from sandarbha.translation.evaluation.smoke_test import PASS_CHRF, check_translator

    for check in check_translator(model, source, target):
        verdict = "" if check.passed else f", under {PASS_CHRF}: the model is undertrained or its format is misread"
        said = "".join(f"\n           {text[:200]}" for text in check.translations)
        yield Finding("ok" if check.passed else "wrong", f"{check.direction}: chrF++ {check.chrf:.0f}{verdict}{said}")
