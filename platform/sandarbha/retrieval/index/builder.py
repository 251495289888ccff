"""Building an index, or adding to one."""

import logging
import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from sandarbha.errors import UserError
from sandarbha.files.digest import digest
from sandarbha.files.location import Location
from sandarbha.files.result_folders import MANIFEST, claim_folder, read_manifest
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.translators.cached import OpenTranslator, translate_cached
from sandarbha.retrieval.array_store import local_version, new_version, save_arrays
from sandarbha.retrieval.collection.documents import Text, joined, span_starts
from sandarbha.retrieval.collection.reader import Reader, some
from sandarbha.retrieval.collection.scans import read_scans
from sandarbha.retrieval.collection.translations import with_supplied, with_translations
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore, write_document_store
from sandarbha.retrieval.index.plan import IndexPlan, plan_index
from sandarbha.retrieval.index.settings import IndexSettings
from sandarbha.retrieval.scorers.bm25 import write_bm25
from sandarbha.retrieval.scorers.names import write_sounds
from sandarbha.retrieval.scorers.neural import MAX_LATE_CHARACTERS, embedded, write_dense, write_late
from sandarbha.retrieval.scorers.psq import write_psq
from sandarbha.retrieval.scorers.query_likelihood import Layout
from sandarbha.text.languages import get_language
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.scripts import count_letters

log = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000_000


def _merged(earlier: Sequence[Text], given: Sequence[Text]) -> list[Text]:
    """What came from a source before is replaced by what it holds now."""
    sources, by_id = {text.source for text in given}, dict[str, Text]()
    for text in [*(own for own in earlier if own.source not in sources), *given]:
        other = by_id.get(text.id, text)
        if [own.text for own in other.passages] != [own.text for own in text.passages]:
            raise UserError(
                f"{text.source}: has the id {text.id!r}, which a different document from {other.source} has too. "
                "Rename one or, if it is a correction, give that whole source again."
            )
        by_id[text.id] = text
    return list(by_id.values())


def _check(texts: Sequence[Text], plan: IndexPlan) -> None:
    characters = sum(len(own.text) for text in texts for own in text.passages)
    if characters > (limit := MAX_LATE_CHARACTERS if "late" in plan.models else MAX_CHARACTERS):
        raise UserError(f"The collection has {characters:,} characters, and the limit is {limit:,}. Make two indexes.")
    sample = " ".join(text.plain(plan.language)[0] for text in texts[:: len(texts) // 100 + 1])
    language, letters = get_language(plan.language), count_letters(sample)
    if plan.lexicon and not phonetic_key(sample):
        raise UserError(f"The texts are in the {letters.most_common(1)[0][0]} script, not {language.name}.")


def _write(local: Path, texts: Sequence[Text], plan: IndexPlan, kept: Location, cluster: LazyCluster) -> dict[str, int]:
    plain = [text.plain(plan.language) for text in texts]
    keys = [phonetic_key(passage, plan.language == "sa") for own in plain for passage in own]
    owners = (text.id for text in texts for _ in text.passages)
    if plan.lexicon and (unread := [name for name, key in zip(owners, keys, strict=True) if not key]):
        where = some(list(dict.fromkeys(unread)))
        log.warning("%d passages have no Indic text, so the lexicon will not find them. See %s.", len(unread), where)
    layout = Layout(np.cumsum([0, *map(len, plain)]), np.array(list(map(len, keys))))
    read = [[own.translation for own in text.passages] for text in texts] if plan.route == "document" else plain
    starts = [
        first + start
        for first, own in zip(layout.starts[:-1].tolist(), read, strict=True)
        for start in span_starts(own, plan.span_characters)
    ]
    for kind, (model, own) in plan.models.items():
        if kind != "rerank":
            spans = joined([passage for passages in read for passage in passages], starts)
            vectors = embedded(spans, model, own, kept / "vectors", cluster)
            if kind == "dense":
                write_dense(local / kind, vectors, plan.approximate)
            else:
                write_late(local / kind, vectors)
    save_arrays(local, spans=np.array([*starts, len(keys)]))
    write_document_store(local, texts, keys)
    write_sounds(local / "sounds", keys, plan.language)
    if plan.lexicon:
        shutil.copytree(plan.lexicon.folder, local / "lexicon")
        write_psq(local / "psq", keys, layout, plan.lexicon)
    if plan.has_bm25:
        write_bm25(local / "bm25", read, plan.language)
    return {"documents": len(texts), "passages": len(keys), "spans": len(starts)}


def write_index(
    sources: Sequence[str | os.PathLike[str]], folder: Location, settings: IndexSettings, open_: OpenTranslator
) -> dict[str, Any]:
    is_new = settings.fresh or not (folder / MANIFEST).is_file()
    plan_index(settings, folder, None if is_new else read_manifest(folder, INDEX_KIND, INDEX_FORMAT))  # to fail early
    with claim_folder(folder, INDEX_KIND), LazyCluster(settings.cpus, settings.gpus) as cluster:
        earlier = None if settings.fresh or not (folder / MANIFEST).is_file() else (folder / MANIFEST).read_json()
        plan, kept = plan_index(settings, folder, earlier), folder / "kept"
        scans = partial(read_scans, language=plan.language, kept=kept / "pages", on=cluster)
        reading, given = dict(earlier["reading"] if earlier else {}), []
        for source in map(Location.of, sources):
            now = settings.model_dump(include={"scheme", "split", "columns"}, exclude_defaults=True)
            reading[str(source)] = reading.get(str(source), {}) | now
            given += Reader(plan.language, read_pages=scans, **reading[str(source)]).read(source)
        shelf = DocumentStore(local_version(folder, earlier)) if earlier else None
        texts = _merged([shelf.text(own) for own in range(len(shelf.ids))] if shelf else [], given)
        _check(texts, plan)
        if settings.translations:
            columns = {name: own for name, own in settings.columns.items() if name not in ("text", "translation")}
            columns |= {"text": settings.columns["translation"]} if "translation" in settings.columns else {}
            english = Reader("en", split=settings.split, columns=columns, as_translations=True)
            texts = with_supplied(texts, english.read(Location.of(settings.translations)))
        if plan.route == "document":
            ends, name = (plan.language, "en"), plan.translator or ""
            translate = partial(
                translate_cached, translator=name, ends=ends, open_=open_, kept=kept / "english", on=cluster
            )
            texts = with_translations(texts, plan.language, translate if name else None)
        by_source: dict[str, list[str]] = {}
        for text in texts:
            by_source.setdefault(text.source, []).append(digest(text))
        inputs = {source: digest(own) for source, own in by_source.items()}
        manifest = {"kind": INDEX_KIND, "format_version": INDEX_FORMAT, **plan.record()}
        manifest |= {"inputs": inputs, "reading": reading}
        with new_version(folder, manifest) as local:
            manifest["counts"] = _write(local, texts, plan, kept, cluster)
    return manifest
