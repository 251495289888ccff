"""Build an index, or add to one.

Adding reads the stored documents back and writes a whole new version. Slow results (the text of PDFs, translations and
vectors) are cached in the index's `kept` folder, so only those of new text are computed.
"""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from sandarbha.errors import UserError
from sandarbha.files.arrays import save_arrays, start_offsets
from sandarbha.files.digest import digest
from sandarbha.files.location import Location, StrPath
from sandarbha.files.result_folders import MANIFEST, claim_folder, read_manifest
from sandarbha.models.cached_map import LazyCluster
from sandarbha.models.translators.cached import OpenTranslator
from sandarbha.retrieval.collection import reader, scans, translations
from sandarbha.retrieval.collection.documents import SAMPLE_SIZE, Document, brief_list, join_spans, span_starts
from sandarbha.retrieval.index.document_store import INDEX_FORMAT, INDEX_KIND, DocumentStore, write_document_store
from sandarbha.retrieval.index.plan import IndexPlan, plan_index
from sandarbha.retrieval.index.settings import IndexSettings
from sandarbha.retrieval.lexicon.ngrams import count_grams
from sandarbha.retrieval.scorers import bm25, names, neural, psq, query_likelihood, subjects
from sandarbha.retrieval.versions import Manifest, local_version, new_version
from sandarbha.retrieval.workspace import Workspace
from sandarbha.text.languages import get_language
from sandarbha.text.phonetic_keys import phonetic_key
from sandarbha.text.scripts import count_letters

log = logging.getLogger(__name__)

MAX_CHARACTERS = 100_000_000  # in a collection, all of which is in memory during a build
_CHUNK_PASSAGES = 4096  # bounds the memory that counting grams takes
_SOURCE_GONE = "That source is no longer there. If it was moved or renamed, give --fresh with all your sources."


def _replaced_sources(stored: Sequence[Document], sources: Sequence[Location], read: Sequence[Location]) -> set[str]:
    """The sources whose stored documents go: those that are given again, and some that are inside a given folder.

    One inside it stays if it is still there but none of its files was `read`, as happens to a built corpus.
    """
    replaced, read_names = set(map(str, sources)), set(map(str, read))
    for name in {document.source for document in stored} - replaced:
        if folder := next((source for source in sources if name.startswith(f"{source}/")), None):
            inner = folder / name.removeprefix(f"{folder}/")  # with the folder's credentials, which a name lacks
            files = [inner] if inner.is_file() else inner.files()
            if not files or not read_names.isdisjoint(map(str, files)):
                replaced.add(name)
    return replaced


def _merge(stored: Sequence[Document], added: Sequence[Document], replaced_sources: set[str]) -> list[Document]:
    """Combine the two, without the stored documents of `replaced_sources`."""
    by_id = {document.id: document for document in stored if document.source not in replaced_sources}
    for document in added:
        if (namesake := by_id.get(document.id, document)).texts() != document.texts():
            old_source = Location.of(namesake.source)
            is_gone = not (old_source.bucket or old_source.is_file() or old_source.is_folder())
            raise UserError(
                f"{document.source}: has the id {document.id!r}, which a different document from {old_source} has too. "
                + (_SOURCE_GONE if is_gone else f"Rename one or, if it is a correction, give {old_source} again.")
            )
        by_id[document.id] = document
    return list(by_id.values())


def _max_characters(plan: IndexPlan) -> int:
    return neural.MAX_LATE_CHARACTERS if "late" in plan.models else MAX_CHARACTERS


def _check_raw_size(readers: Mapping[Location, reader.CollectionReader], limit: int) -> None:
    """Refuse sources with too much text before any is parsed, which would take minutes."""
    seen, characters = set(), 0
    for source, collection in readers.items():
        for text in collection.raw_texts(source):
            characters += 0 if hash(text) in seen else len(text)  # a table of pairs repeats its documents
            seen.add(hash(text))
            if characters > limit:
                raise UserError(f"{source}: takes the index over its limit of {limit:,} characters. Make two indexes.")


def _check_size_and_script(documents: Sequence[Document], plan: IndexPlan) -> None:
    characters = sum(len(text) for document in documents for text in document.texts())
    if characters > (limit := _max_characters(plan)):
        raise UserError(f"The collection has {characters:,} characters, and the limit is {limit:,}. Make two indexes.")
    step = len(documents) // SAMPLE_SIZE + 1
    sample = " ".join(document.plain_texts(plan.language)[0] for document in documents[::step])
    if plan.lexicon and not phonetic_key(sample):
        script = count_letters(sample).most_common(1)[0][0]
        raise UserError(f"The texts are in the {script} script, not {get_language(plan.language).name}.")


def _read_translations(path: str, settings: IndexSettings) -> list[Document]:
    """Read the user's English, whose text is in the column that they named for `translation`."""
    columns = {"text" if key == "translation" else key: name for key, name in settings.columns.items() if key != "text"}
    english = reader.CollectionReader("en", split=settings.split, columns=columns, as_translations=True)
    return english.read(Location.of(path))


def _write_files(folder: Path, documents: Sequence[Document], plan: IndexPlan, workspace: Workspace) -> dict[str, int]:
    """Write the documents and every scorer's files. Returns the counts for the manifest."""
    texts = [document.plain_texts(plan.language) for document in documents]
    keep_doubled = plan.lexicon is not None and plan.lexicon.keeps_doubled
    keys = [phonetic_key(passage, plan.language == "sa", keep_doubled=keep_doubled) for passage in chain(*texts)]
    passage_ids = (document.id for document in documents for _ in document.passages)
    if plan.lexicon and (keyless := [name for name, key in zip(passage_ids, keys, strict=True) if not key]):
        ids = brief_list(list(dict.fromkeys(keyless)))
        log.warning("%d passages have no Indic text, so the lexicon will not find them. See %s.", len(keyless), ids)
    if plan.route == "document":  # BM25 and the models read the English. The keys stay those of the original
        texts = [document.translations() for document in documents]
    document_starts = start_offsets(texts)
    first_passages = []  # of each span
    for offset, passages in zip(document_starts[:-1].tolist(), texts, strict=True):
        first_passages += [offset + start for start in span_starts(passages, plan.span_characters)]
    for kind, (model, conventions) in plan.models.items():
        if kind != "rerank":
            spans = join_spans(list(chain(*texts)), first_passages)
            vectors = neural.embed_spans(spans, model, conventions, workspace)
            if kind == "dense":
                neural.write_dense(folder / kind, vectors, plan.approximate)
            else:
                neural.write_late(folder / kind, vectors)
    save_arrays(folder, spans=np.array([*first_passages, len(keys)]))
    write_document_store(folder, documents, keys)
    names.write_sound_index(folder / "sounds", keys, plan.language)
    if plan.lexicon:
        Location.of(plan.lexicon.folder).copy_folder_to(Location.of(folder / "lexicon"))
        likelihood = query_likelihood.QueryLikelihood(document_starts, np.array(list(map(len, keys))))
        passage_grams = count_grams(keys, plan.lexicon.grams, _CHUNK_PASSAGES)
        if plan.lexicon.vectors:
            subjects.write_subjects(folder / "subjects", passage_grams, likelihood, plan.lexicon.vectors)
        psq.write_psq(folder / "psq", passage_grams, likelihood, plan.lexicon)
    if plan.has_bm25:
        bm25.Bm25Index(texts, plan.language).engine.save(str(folder / "bm25"), show_progress=False)
    return {"documents": len(documents), "passages": len(keys), "spans": len(first_passages)}


def _previous_manifest(folder: Location, settings: IndexSettings) -> Manifest:
    """The manifest of the index that is being added to. It is empty for a new one."""
    is_new = settings.fresh or not (folder / MANIFEST).is_file()
    return {} if is_new else read_manifest(folder, INDEX_KIND, INDEX_FORMAT)


def write_index(
    paths: Sequence[StrPath], folder: Location, settings: IndexSettings, open_translator: OpenTranslator
) -> Manifest:
    """Index the files and folders at `paths`, with any documents that `folder` has already. Returns the manifest."""
    plan_index(settings, folder, _previous_manifest(folder, settings))  # to fail before the folder is made
    with claim_folder(folder, INDEX_KIND), LazyCluster(settings.cpus, settings.gpus) as cluster:
        previous = _previous_manifest(folder, settings)  # another build may have ended since
        plan, workspace = plan_index(settings, folder, previous), Workspace(folder / "kept", cluster, open_translator)
        read_scans, problems = partial(scans.read_scans, plan.language, workspace), list[str]()
        collection = reader.CollectionReader(plan.language, read_scans=read_scans, problems=problems)
        # On the document route, the English is what the user named: --translations or --translator.
        collection = replace(collection, with_translations=plan.route != "document" and plan.language != "en")
        options_by_source, readers = dict(previous.get("reading", {})), {}  # how each source was read
        for source in map(Location.of, paths):
            options = options_by_source.setdefault(str(source), {})
            options |= settings.model_dump(include={"scheme", "split", "columns"}, exclude_defaults=True)
            readers[source] = replace(collection, **options)
        _check_raw_size(readers, _max_characters(plan))
        added = [document for source in readers for document in readers[source].read(source)]
        store = DocumentStore(local_version(folder, previous)) if previous else None
        stored = [store.document(number) for number in range(len(store.ids))] if store else []
        documents = _merge(stored, added, _replaced_sources(stored, list(readers), collection.files_read))
        _check_size_and_script(documents, plan)
        if settings.translations:
            documents = translations.attach_translations(documents, _read_translations(settings.translations, settings))
        if plan.route == "document":
            translate = partial(workspace.translate, "english", plan.translator) if plan.translator else None
            documents = translations.translate_documents(documents, plan.language, translate)
        digests: dict[str, list[str]] = {}
        for document in documents:
            digests.setdefault(document.source, []).append(digest(document))
        manifest = {"kind": INDEX_KIND, "format_version": INDEX_FORMAT, **plan.record()}
        manifest |= {"inputs": {source: digest(digests[source]) for source in digests}, "reading": options_by_source}
        manifest["problems"] = problems
        with new_version(folder, manifest) as local:
            manifest["counts"] = _write_files(local, documents, plan, workspace)
    return manifest
