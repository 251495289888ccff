"""The build's stages on Ray Data: files, pages, editions, sentences, issues."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sandarbha.corpus.align.issue_aligner import IssueAligner
from sandarbha.corpus.align.passages import Passage
from sandarbha.corpus.align.units import EditionText
from sandarbha.corpus.build.cache import Work
from sandarbha.corpus.build.editions import EditionRef, inspect, store_page, store_text
from sandarbha.corpus.dataset.corrections import Correction
from sandarbha.corpus.inputs.plan import Issue
from sandarbha.corpus.settings import Settings
from sandarbha.files.digest import digest, record_text
from sandarbha.models.encoder import Encoder, Precision
from sandarbha.models.hub import ModelRef
from sandarbha.models.loading import token_counter
from sandarbha.runtime.stages import StageRunner
from sandarbha.text.sentences import split_sentences

ALIGNER_VERSION = 1  # raise it when alignment gives other results, so that stored issues are aligned again


@dataclass(frozen=True)
class Models:
    encoder: ModelRef
    precision: Precision
    tokenizer: ModelRef | None

    @property
    def key(self) -> str:
        return digest(self.encoder, self.precision)

    def key_text(self) -> str:
        """Spell this record for `digest`."""
        return record_text("Models", encoder=self.encoder, precision=self.precision, tokenizer=self.tokenizer)


@dataclass(frozen=True)
class IssueRef:
    name: str
    editions: list[EditionRef]
    corrections: list[tuple[Correction, list[str]]]  # each with the chunks of its text
    key: str


def read_editions(
    stages: StageRunner, work: Work, settings: Settings, issues: Sequence[Issue]
) -> list[list[EditionRef]]:
    editions = [edition for issue in issues for edition in issue.editions]
    refs = stages.map("Opening files", partial(inspect, work, settings), editions)
    pages = list({page.key: page for ref in refs for page in ref.unread}.values())
    outcomes = stages.map("Reading pages", partial(store_page, work, settings), pages)
    failed = {page.key: outcome for page, outcome in zip(pages, outcomes, strict=True) if outcome}
    waiting = [
        replace(ref, failures={page.key: failed[page.key] for page in ref.unread if page.key in failed})
        for ref in refs
        if ref.unread
    ]
    finished = {ref.edition: ref for ref in refs + stages.map("Joining pages", partial(store_text, work), waiting)}
    return [[finished[edition] for edition in issue.editions] for issue in issues]


def _load_embedder(work: Work, models: Models) -> Callable[[str], None]:
    encoder = Encoder(models.encoder.on_this_node(), models.precision)
    return lambda chunk: work.put_vectors(models.key, chunk, *encoder.encode(work.get(f"sentences/{chunk}", list)))


def _align(work: Work, settings: Settings, models: Models, issue: IssueRef) -> None:
    def passage(sentences: list[str], chunks: Sequence[str]) -> Passage:
        return Passage.of(sentences, *work.get_vectors(models.key, chunks))

    texts = [work.get(edition.key, EditionText) for edition in issue.editions]
    aligner = IssueAligner(
        [(text, passage(text.sentences(), text.chunks)) for text in texts],
        [(fix, passage(split_sentences(fix.text), chunks) if fix.text else None) for fix, chunks in issue.corrections],
        settings,
        token_counter(models.tokenizer.on_this_node()) if models.tokenizer else None,
    )
    work.put(issue.key, aligner.align(is_aligned=issue.editions[0].edition.is_table))


def refer_to_issue(
    work: Work, settings: Settings, models: Models, name: str, editions: list[EditionRef], fixes: Sequence[Correction]
) -> IssueRef:
    prefixes = {f"{ref.edition.language}-{sha256[:10]}" for ref in editions for sha256 in ref.hashes}
    own = [fix for fix in fixes if fix.anchor.rpartition("-")[0] in prefixes]
    key = digest([ref.key for ref in editions], own, settings, models, ALIGNER_VERSION)
    return IssueRef(
        name, editions, [(fix, work.put_chunks(split_sentences(fix.text or ""))) for fix in own], f"issues/{key}"
    )


def align_issues(
    stages: StageRunner, work: Work, settings: Settings, models: Models, issues: Sequence[IssueRef]
) -> None:
    waiting = [issue for issue in issues if not work.has(issue.key)]
    editions = [edition for issue in waiting for edition in issue.editions]
    # An edition's last chunk is its smallest. With those at the end, the workers finish together.
    chunks = [chunk for edition in editions for chunk in edition.chunks[:-1]]
    chunks += [chunk for edition in editions for chunk in edition.chunks[-1:]]
    chunks += [chunk for issue in waiting for _, own in issue.corrections for chunk in own]
    missing = work.without_vectors(models.key, chunks)
    stages.map_with_model("Embedding sentences", partial(_load_embedder, work, models), missing)
    stages.map("Aligning issues", partial(_align, work, settings, models), waiting)
