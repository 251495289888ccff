"""What a file's name and folders say of its language and its issue."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import regex

from sandarbha.files.formats import IMAGE_SUFFIXES
from sandarbha.files.location import Location
from sandarbha.text.languages import find_language

_TOKEN = regex.compile(r"\p{Lu}?\p{Ll}+|\p{Lu}+(?!\p{Ll})")
_PAGE_NUMBER = regex.compile(r"(?i)(?:(?<!\p{L})(?:p|pg|page)[\W_]*)?\(?\d+\)?$")
_ISSUE_NUMBER = regex.compile(r"(?i)(?:(?<!\p{L})(?:issue|vol|volume|episode)[\W_]*\d+|(?<!\d)(?:19|20)\d\d)$")


class Reading(NamedTuple):
    """One way to take a path: the language, and what is left as the issue's name."""

    issue: str
    language: str


class _Mention(NamedTuple):
    language: str
    depth: int  # which part of the path
    start: int
    end: int


def issue_key(name: str) -> str:
    return name.casefold().replace("-", "_")


def _tidy(name: str) -> str:
    return regex.sub(r"[\s_.()\[\]-]+", lambda found: "-" if found[0] == "-" else "_", name).strip("_-")


def _without(parts: list[str], mentions: list[_Mention]) -> str:
    parts = list(parts)
    for depth, cut in {mention.depth: mention for mention in reversed(mentions)}.items():
        parts[depth] = _tidy(parts[depth][: cut.start] + "_" + parts[depth][cut.end :])
    return "/".join(filter(None, [*parts[:-1], _tidy(parts[-1])]))


def readings(file: Location, root: Location) -> list[Reading]:
    """Likeliest first: the name before its folders, and a name's end before its start. `root` is the last folder."""
    *folders, stem = posixpath.splitext(file.path)[0].split("/")
    is_page = file.suffix in IMAGE_SUFFIXES and not _ISSUE_NUMBER.search(stem)
    parts = [*folders, _PAGE_NUMBER.sub("", stem) if is_page else stem]
    mentions = [
        _Mention(language.code, depth, *token.span())
        for depth in range(len(parts) - 1, root.path.count("/") - 1, -1)
        for token in reversed(list(_TOKEN.finditer(parts[depth])))
        if (language := find_language(token[0]))
    ]
    # Three-letter codes come last: "mar" is more often March than Marathi.
    mentions.sort(key=lambda mention: mention.end - mention.start == 3)
    found = []
    for index, mention in enumerate(mentions):
        repeats = [other for other in mentions[:index] if other.language == mention.language]
        found += [Reading(_without(parts, cuts), mention.language) for cuts in ([mention], [*repeats, mention])]
    return found


def best_readings(options: Mapping[Location, list[Reading]]) -> Iterator[tuple[str, str, Location]]:
    """A name may mention a language as its subject. So take the reading that finds editions in the most languages."""
    languages = defaultdict(set)
    for own in options.values():
        for reading in own:
            languages[issue_key(reading.issue)].add(reading.language)
    for file, own in options.items():
        yield *max(own, key=lambda reading: len(languages[issue_key(reading.issue)])), file
