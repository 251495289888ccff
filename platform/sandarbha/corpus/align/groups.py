"""From the sentence links between every two editions to the smallest groups of paragraphs that match."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sandarbha.corpus.align.links import Array, Link
from sandarbha.corpus.align.units import Unit

Member = tuple[str, int]  # a language, and the index of a unit in its edition
Group = dict[str, list[int]]


class _Groups:
    def __init__(self, members: Sequence[Member]) -> None:
        self.of = {member: number for number, member in enumerate(members)}
        self.members = {number: [member] for number, member in enumerate(members)}

    def languages(self, group: int) -> set[str]:
        return {language for language, _ in self.members[group]}

    def merge(self, one: int, other: int) -> None:
        small, large = sorted((one, other), key=lambda group: len(self.members[group]))
        for member in self.members.pop(small):
            self.of[member] = large
            self.members[large].append(member)


def _close_seams(groups: _Groups, seams: set[Member]) -> None:
    """A seam stays open only where most other editions have a paragraph on each side of it, and a real break."""
    closing = []
    for language, unit in sorted(seams):
        before, after = groups.of[language, unit], groups.of[language, unit + 1]
        others = (groups.languages(before) | groups.languages(after)) - {language}
        parted = {
            code
            for code, index in groups.members[after]
            if code in groups.languages(before)
            and (code, index - 1) not in seams
            and groups.of.get((code, index - 1)) != after
        }
        if 2 * len(parted) <= len(others):
            closing.append(((language, unit), (language, unit + 1)))
    for one, other in closing:
        if groups.of[one] != groups.of[other]:
            groups.merge(groups.of[one], groups.of[other])


def find_groups(
    owners: Mapping[str, Array], links: Mapping[tuple[str, str], Sequence[Link]], seams: Iterable[Member] = ()
) -> list[Group]:
    """One false link would fuse two groups, so the editions vote.

    `owners` gives each sentence's unit. `seams` names the units that run on into the next, by the layout.
    """
    groups = _Groups([(language, unit) for language, units in owners.items() for unit in range(units[-1] + 1)])
    strength: dict[tuple[Member, Member], float] = defaultdict(float)
    partners: dict[tuple[str, int], dict[str, set[Member]]] = defaultdict(dict)
    for (first, second), found in links.items():
        for link in found:
            ones = {(first, int(unit)) for unit in owners[first][link.source]}
            others = {(second, int(unit)) for unit in owners[second][link.target]}
            for pair in ((one, other) for one in ones for other in others):
                strength[pair] += link.similarity / (len(ones) * len(others))
            for sentence in link.source:
                partners[first, sentence][second] = others
            for sentence in link.target:
                partners[second, sentence][first] = ones
    # First, groups with one unit from each edition, strongest links first.
    for one, other in sorted(strength, key=lambda pair: (-strength[pair], pair)):
        if not groups.languages(groups.of[one]) & groups.languages(groups.of[other]):
            groups.merge(groups.of[one], groups.of[other])
    # Then a sentence draws in another group if most of the editions that could say so link it there.
    merged = True
    while merged:
        merged = False
        for (language, sentence), by_language in partners.items():
            home = groups.of[language, int(owners[language][sentence])]
            votes = Counter(
                group for members in by_language.values() for group in sorted({groups.of[m] for m in members})
            )
            # Where editions break a passage at different places, all of them link it away, but not to one group.
            is_astray = home not in votes and 2 * len(by_language) > len(owners)
            for group, count in votes.most_common():
                voters = (groups.languages(group) | by_language.keys()) - {language}
                if group != home and (count > len(voters) / 2 or is_astray):
                    groups.merge(home, group)
                    merged = True
                    break
    _close_seams(groups, set(seams))
    found_groups = []
    for members in groups.members.values():
        group_units: Group = {language: [] for language in owners}
        for language, unit in sorted(members):
            group_units[language].append(unit)
        found_groups.append({language: units for language, units in group_units.items() if units})
    return found_groups


def in_reading_order(groups: Sequence[Group], languages: Sequence[str]) -> list[Group]:
    """The first edition's order. A group that it lacks follows what it follows in the next edition that has it."""
    places: dict[int, tuple[int, ...]] = {}
    for rank, language in enumerate(languages):
        previous: tuple[int, ...] = (-1,)
        for unit, number in sorted((group[language][0], n) for n, group in enumerate(groups) if language in group):
            if number in places:
                previous = places[number]
            else:
                places[number] = (*previous, rank, unit)
    return [groups[number] for number in sorted(places, key=places.__getitem__)]


def find_articles(groups: Sequence[Group], units: Mapping[str, Sequence[Unit]]) -> list[int]:
    """For each group, the number of the group that opens its article, as most editions have it. -1 is front matter."""
    opens = [
        len(group) > 1
        and 2 * sum(units[language][own[0]].opens_article for language, own in group.items()) >= len(group)
        for group in groups
    ]
    votes: list[Counter[int]] = [Counter() for _ in groups]
    for language in units:
        article = -1
        for _, number in sorted((group[language][0], n) for n, group in enumerate(groups) if language in group):
            article = number if opens[number] else article
            votes[number][article] += 1
    return [counted.most_common(1)[0][0] for counted in votes]
