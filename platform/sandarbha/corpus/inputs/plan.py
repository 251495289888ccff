"""Grouping the user's files into issues, each with an edition for each language."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import regex

from sandarbha.corpus.inputs.aligned_tables import table_languages, unread_columns
from sandarbha.corpus.inputs.file_names import best_readings, issue_key, readings
from sandarbha.errors import UserError
from sandarbha.files.formats import IMAGE_SUFFIXES, PAGE_SUFFIXES, TEXT_SUFFIXES, unsupported_format_message
from sandarbha.files.location import Location, ray_job_hint
from sandarbha.files.result_folders import MARKER
from sandarbha.files.tables import HeaderError, read_table
from sandarbha.text.languages import LANGUAGES, find_language, sort_language_codes

PathLike = str | os.PathLike[str]
TABLE_SUFFIXES = frozenset({".csv", ".tsv"})
_READABLE = PAGE_SUFFIXES | TEXT_SUFFIXES
_OFFICE_SUFFIXES = frozenset({".doc", ".docx", ".odt", ".rtf", ".epub"})


@dataclass(frozen=True)
class Edition:
    language: str
    files: tuple[Location, ...]  # one, or the images of its pages in order

    @property
    def is_table(self) -> bool:
        return self.files[0].suffix in TABLE_SUFFIXES


@dataclass(frozen=True)
class Issue:
    name: str
    editions: tuple[Edition, ...]


@dataclass
class BuildPlan:
    """The issues to build, a message for each file that cannot be used, and one for what is passed over."""

    issues: list[Issue] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


def _page_order(file: Location) -> list[object]:
    return [int(part) if part.isdecimal() else part for part in regex.split(r"(\d+)", file.path)]


def _given_files(inputs: Sequence[PathLike], plan: BuildPlan) -> Iterator[tuple[Location, Location, bool]]:
    """Each file, the folder whose name still counts towards it, and whether the user named the file itself."""
    for place in map(Location.of, inputs):
        if place.is_file():
            yield place, place.parent, True
        elif files := place.files():
            results = tuple(f"{file.parent.path}/" for file in files if file.name == MARKER)
            yield from ((file, place, False) for file in place.visible_files() if not file.path.startswith(results))
        else:
            plan.problems.append(f"{place}: no such file, or an empty folder. Check the path.{ray_job_hint(place)}")


def _by_name(inputs: Sequence[PathLike], plan: BuildPlan) -> list[tuple[str, str, Location]]:
    found, options = [], {}
    for file, root, is_named in _given_files(inputs, plan):
        if file.suffix in TABLE_SUFFIXES:
            try:
                found += [(file.path.lstrip("/"), language, file) for language in table_languages(file)]
                plan.ignored += unread_columns(file)
            except UserError as error:
                # A spreadsheet of something else that happens to lie among the editions is no fault.
                is_other = isinstance(error, HeaderError) and not is_named
                (plan.ignored if is_other else plan.problems).append(str(error))
        elif file.suffix not in _READABLE:
            is_edition = is_named or (file.suffix in _OFFICE_SUFFIXES and readings(file, root))
            (plan.problems if is_edition else plan.ignored).append(unsupported_format_message(file))
        elif own := readings(file, root):
            options[file] = own
        else:
            plan.problems.append(
                f"{file}: its name gives no language. Name it like digest_kn{file.suffix} or "
                f"Kannada/digest{file.suffix}, or give a listing. The languages are {', '.join(LANGUAGES)}."
            )
    found += best_readings(options)
    shared = posixpath.commonpath([posixpath.dirname(path) for path, _, _ in found]) if found else ""
    return [(path[len(shared) :].lstrip("/") or "issue", language, file) for path, language, file in found]


def _by_listing(listing: Location, plan: BuildPlan) -> list[tuple[str, str, Location]]:
    found = []
    for row in read_table(listing, {"issue", "language", "file"}.issubset, "issue, language and file"):
        spelt = row["file"].replace("\\", "/")
        file = Location.of(spelt) if "://" in spelt or spelt.startswith(("/", "~")) else listing.parent / spelt
        where = f"{listing}, row {row.number}"
        if not (row["issue"] and spelt):
            plan.problems.append(f"{where}: lacks its issue or its file. Fill it in.")
        elif not (language := find_language(row["language"])):
            plan.problems.append(f"{where}: unknown language {row['language']!r}. Use one of: {', '.join(LANGUAGES)}.")
        elif not file.is_file():
            plan.problems.append(f"{where}: there is no file {file}. Give its path from the listing's folder.")
        elif file.suffix not in _READABLE:
            plan.problems.append(unsupported_format_message(file))
        else:
            found.append((row["issue"], language.code, file))
    return found


def plan_build(inputs: Sequence[PathLike], listing: PathLike | None = None) -> BuildPlan:
    """Group files by their names, and add those of a listing: a CSV with columns issue, language and file."""
    plan = BuildPlan()
    found = _by_name(inputs, plan) + (_by_listing(Location.of(listing), plan) if listing else [])
    names: dict[str, str] = {}
    grouped: dict[str, dict[str, set[Location]]] = defaultdict(lambda: defaultdict(set))
    for name, language, file in sorted(found):
        key = issue_key(name)
        names.setdefault(key, name)
        grouped[key][language].add(file)
    for key, by_language in sorted(grouped.items()):
        editions = []
        for language in sort_language_codes(by_language):
            files = sorted(by_language[language], key=_page_order)
            if len(files) > 1 and any(file.suffix not in IMAGE_SUFFIXES for file in files):
                plan.problems.append(
                    f"{' and '.join(map(str, files))}: are each the {LANGUAGES[language].name} edition of "
                    f"{names[key]!r}. Remove or rename all but one."
                )
            else:
                editions.append(Edition(language, tuple(files)))
        if len(editions) > 1:
            plan.issues.append(Issue(names[key], tuple(editions)))
        elif editions:
            plan.problems.append(
                f"{editions[0].files[0]}: has no edition in another language. Name the editions of an issue alike, "
                "as digest_en.pdf and digest_kn.pdf, or give a listing."
            )
    return plan
