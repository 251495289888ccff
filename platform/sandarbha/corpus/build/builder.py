"""Building a corpus from files."""

import json
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import asdict
from typing import Any

from sandarbha import __version__
from sandarbha.corpus.align.rows import AlignedIssue
from sandarbha.corpus.build.cache import Work
from sandarbha.corpus.build.editions import EditionRef
from sandarbha.corpus.build.stages import IssueRef, Models, align_issues, read_editions, refer_to_issue
from sandarbha.corpus.dataset.corrections import Correction, corrections_for
from sandarbha.corpus.dataset.tables import FORMAT_VERSION, KIND, REPORT, Corpus
from sandarbha.corpus.dataset.writer import Publisher
from sandarbha.corpus.inputs.plan import PathLike, plan_build
from sandarbha.corpus.review.report import render_report
from sandarbha.corpus.review.thumbnails import draw_pages
from sandarbha.corpus.settings import Settings
from sandarbha.documents.reader import get_engine
from sandarbha.errors import UserError
from sandarbha.files.location import Location, config_without_credentials
from sandarbha.files.result_folders import MANIFEST, claim_folder, read_manifest, write_manifest
from sandarbha.models.convert import prepare_encoder
from sandarbha.models.encoder import choose_precision
from sandarbha.models.hub import find_model
from sandarbha.models.loading import token_counter
from sandarbha.runtime.cluster import ray_session
from sandarbha.runtime.nodes import require_shared_paths
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.languages import sort_language_codes


def _problems(name: str, refs: Sequence[EditionRef]) -> list[str]:
    problems = [ref.problem for ref in refs if ref.problem]
    for ref in refs:
        failed = [] if ref.problem else [page for page in ref.pages if page.key in ref.failures]
        problems += [f"{page.file}, page {page.number}: was not read: {ref.failures[page.key]}." for page in failed]
    if len(usable := [ref for ref in refs if not ref.problem]) == 1:
        problems.append(f"{usable[0].edition.files[0]}: was skipped, as no other edition of {name!r} could be read.")
    return problems


def _inputs(issues: Sequence[IssueRef]) -> list[dict[str, str]]:
    return [
        {"issue": issue.name, "language": ref.edition.language, "file": str(file), "sha256": sha256}
        for issue in issues
        for ref in issue.editions
        for file, sha256 in zip(ref.edition.files, ref.hashes, strict=True)
    ]


def _publish(
    folder: Location, work: Work, issues: Sequence[IssueRef], corrections: Sequence[Correction], facts: dict[str, Any]
) -> Corpus:
    editions = [ref for issue in issues for ref in issue.editions]
    languages = sort_language_codes(
        {ref.edition.language for ref in editions} | {fix.language or "" for fix in corrections}
    )
    used, problems = set(), list(facts["problems"])
    with closing(Publisher(folder, languages)) as publisher:
        for issue in issues:
            aligned = work.get(issue.key, AlignedIssue)
            publisher.add(issue.name, aligned)
            used.update(aligned.corrections_used)
            if not aligned.rows and not aligned.corrections_used:
                problems.append(
                    f"{issue.editions[0].edition.files[0]}: gave no rows. Check that the editions of {issue.name!r} "
                    "are translations of each other. If they are, try a lower --min-score or another --model."
                )
    problems += [
        f"{folder}/{fix.place}: no paragraph has the id {fix.id!r}. Find it in the report, or remove it."
        for fix in corrections
        if fix.place not in used
    ]
    manifest = {
        "kind": KIND,
        "format_version": FORMAT_VERSION,
        "sandarbha": __version__,
        **facts,
        "problems": problems,
        "languages": languages,
        "inputs": _inputs(issues),
        "pages": dict(sum((Counter(ref.methods) for ref in editions), Counter[str]())),
        "counts": publisher.counts,
        "shards": publisher.shards,
    }
    corpus = Corpus(folder, json.loads(json.dumps(manifest)))
    report = render_report(corpus, draw_pages(work, editions))
    write_manifest(folder, manifest)
    (folder / REPORT).write(report.encode())
    return corpus


def build_corpus(
    inputs: Sequence[PathLike],
    out: PathLike,
    settings: Settings | None = None,
    *,
    listing: PathLike | None = None,
    corrections: PathLike | None = None,
    cpus: int | None = None,
    gpus: int | None = None,
) -> Corpus:
    """Build what can be built; `Corpus.problems` lists the rest. Raises UserError if nothing can."""
    settings, folder, plan = settings or Settings(), Location.of(out), plan_build(inputs, listing)
    get_engine(settings.engine)
    if not plan.issues:
        raise UserError("\n".join(plan.problems or plan.ignored) or "No input was given. Name some files or folders.")
    encoder = find_model(settings.model)
    prepare_encoder(encoder)
    if tokenizer := find_model(settings.tokenizer) if settings.tokenizer else None:
        token_counter(tokenizer)
    with claim_folder(folder, KIND):
        if (folder / MANIFEST).is_file():
            read_manifest(folder, KIND, FORMAT_VERSION)
        fixes, work = corrections_for(folder, Location.of(corrections) if corrections else None), Work(folder / "work")
        work.forget_tries()
        with ray_session(cpus):
            stages = StageRunner.for_cluster(cpus, gpus)
            files = (file.uri for issue in plan.issues for edition in issue.editions for file in edition.files)
            require_shared_paths([*files, *(own.source for own in (encoder, tokenizer) if own)], folder.uri)
            models = Models(encoder, choose_precision(encoder, gpu=stages.gpus > 0), tokenizer)
            issues, problems = [], list(plan.problems)
            for issue, refs in zip(plan.issues, read_editions(stages, work, settings, plan.issues), strict=True):
                problems += _problems(issue.name, refs)
                if len(usable := [ref for ref in refs if not ref.problem]) > 1:
                    issues.append(refer_to_issue(work, settings, models, issue.name, usable, fixes))
            if not issues:
                raise UserError("\n".join(problems))
            align_issues(stages, work, settings, models, issues)
        used = config_without_credentials({"config": asdict(settings), "models": asdict(models)})
        return _publish(folder, work, issues, fixes, used | {"problems": problems, "ignored": plan.ignored})
