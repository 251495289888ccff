"""A labelled set in other languages (the thesis's 5.3)."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import regex

from sandarbha.errors import UserError
from sandarbha.evaluation.ratings import write_sheet
from sandarbha.evaluation.spread import Spread
from sandarbha.files.location import Location, without_credentials
from sandarbha.files.result_folders import MANIFEST, claim_folder
from sandarbha.files.tables import csv_bytes, csv_header
from sandarbha.legal.datasets.labelled import Document, read_labelled, unify_label_spellings
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.convert import prepare_encoder
from sandarbha.models.encoder import Encoder, choose_precision
from sandarbha.models.hub import ModelRef, find_model
from sandarbha.models.translators.cached import OpenTranslator, translate_cached

KIND = "translated labelled set"
_RATED_FOR_A_LABEL = 5
_BATCH_PAIRS = 256
_GARBAGE = r"[\s\ufffd\p{Cc}\p{Co}*#|_~^=+<>•,-]+"
_ENDS = regex.compile(rf"^{_GARBAGE}|(?<![\d/]){_GARBAGE}$")
_REPEATED = regex.compile(r"([^\w\s.])(?: ?\1)+|(\.)(?: ?\.){3,}")


def cleaned(text: str) -> str:
    """As in the thesis's 5.6.1: no stray symbols at the ends, extra spaces or repeated symbols."""
    return _ENDS.sub("", _REPEATED.sub(lambda found: found[1] or found[2], " ".join(text.split())))


def _cosines(model: ModelRef, gpu: bool) -> Callable[[list[tuple[str, str]]], list[float]]:
    encoder = Encoder(model := model.on_this_node(), choose_precision(model, gpu))
    return lambda pairs: np.einsum("ij,ij->i", *(encoder.encode(side)[0] for side in zip(*pairs, strict=True))).tolist()


def _sample(documents: Sequence[Document]) -> list[tuple[Document, int]]:
    by_label = defaultdict(list)
    for document in documents:
        for place, label in enumerate(document.labels):
            if label:
                by_label[label].append((document, place))
    chance = random.Random(0)
    return [own for each in by_label.values() for own in chance.sample(each, min(len(each), _RATED_FOR_A_LABEL))]


def translate_labelled(
    source: str, out: Location, languages: Sequence[str], translator: str, similarity_model: str, open_: OpenTranslator
) -> dict[str, Spread]:
    """Documents keep their names and rows, and so their splits. Returns table 5.1: cosines with the source."""
    documents = unify_label_spellings(read_labelled([source]))
    if len(given := {own.language for own in documents}) > 1 or given & set(languages):
        raise UserError(
            f"{without_credentials(source)}: is in {', '.join(sorted(given))}. Give one language, and others --to."
        )
    texts, table, rated = list(dict.fromkeys(text for own in documents for text in own.sentences)), {}, []
    prepare_encoder(encoder := find_model(similarity_model))
    with claim_folder(out, KIND), LazyCluster() as cluster:
        for code in languages:
            ends = (documents[0].language, code)
            written = dict(
                zip(
                    texts,
                    map(cleaned, translate_cached(texts, translator, ends, open_, out / ".kept", cluster)),
                    strict=True,
                )
            )
            if lost := next((text for text, own in written.items() if not own and regex.search(r"\p{L}", text)), None):
                raise UserError(f"The translator gave nothing in {code} for {lost[:80]!r}. Use another.")
            for own in documents:
                rows = (
                    (written[text] or text, label or "") for text, label in zip(own.sentences, own.labels, strict=True)
                )
                (out / code / f"{own.name}.csv").write(csv_header(["Sentence", "Label"]) + csv_bytes(rows))
            pairs, table[code] = [(text, written[text]) for own in documents for text in own.sentences], Spread()
            parts = [pairs[start : start + _BATCH_PAIRS] for start in range(0, len(pairs), _BATCH_PAIRS)]
            load = partial(_cosines, encoder, cluster.stages.gpus > 0)
            for cosine in (own for part in cluster.stages.map_with_model("Comparing", load, parts) for own in part):
                table[code].add(cosine)
            rated += [
                (f"{own.name}/{n + 1}/{own.labels[n]}", "-".join(ends), own.sentences[n], written[own.sentences[n]])
                for own, n in _sample(documents)
            ]
        if not (out / "ratings.csv").is_file():  # it may hold someone's ratings
            write_sheet(out / "ratings.csv", rated)
        made = {
            "source": without_credentials(source),
            "translator": without_credentials(translator),
            "languages": list(languages),
        }
        (out / MANIFEST).write_json({"kind": KIND, "format_version": 1, **made})
    return table
