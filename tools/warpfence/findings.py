"""Merges what the plugin saw in each instance, architecture and file, so that one cause is one finding.

Two sightings have one cause if they share a key, and causes are the connected components:

- the same two accesses, reached by the same calls from the function where their ways part;
- a fix at the same place;
- where there is no fix, the same kind of fault and variable, and one access in common;
- for what was not checked, the same kernel and reason.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from .architecture import Architecture
from .compiler import Compilation
from .database import Unit
from .empty import issues_of_empty
from .files import Sources, relative_to
from .report import Access, Issue, Kernel, Launch, Place, plain_name

COMMENT = re.compile(r"//.*|/\*.*?\*/")

State = Literal["new", "known", "accepted"]


@dataclass(frozen=True)
class Sighting:
    issue: Issue
    kernel: Kernel = field(hash=False)
    unit: Unit
    architecture: Architecture

    @property
    def launch(self) -> Launch | None:
        """The one that showed it. A launch in the file comes before one of another origin."""
        matching = [launch for launch in self.kernel.launches if launch.block == self.issue.block]
        return min(matching, key=lambda launch: not launch.place, default=None)


@dataclass
class Finding:
    sightings: list[Sighting]  # the first stands for all
    fingerprints: list[str] = field(default_factory=list)  # one for each pair of accesses
    state: State = "new"
    why_left: str | None = None  # by `warpfence fix`

    @property
    def issue(self) -> Issue:
        return self.sightings[0].issue

    @property
    def no_fix(self) -> str | None:
        """An edit must suit every instance, so one that has none speaks for all."""
        unfixed = [each.issue for each in self.sightings if not each.issue.fix]
        if self.why_left or not unfixed:
            return self.why_left
        if len(unfixed) < len(self.sightings):
            return "no edit suits every instance"
        return next((issue.no_fix for issue in unfixed if issue.no_fix), None)

    @property
    def is_fixable(self) -> bool:
        return self.issue.is_fault and not self.why_left and all(each.issue.fix for each in self.sightings)


@dataclass(frozen=True, order=True)
class Site:
    """A pair of accesses in the source, whatever instance runs them."""

    second: tuple[Place, ...]
    first: tuple[Place, ...]
    rule: str
    is_fault: bool
    function: str = field(compare=False)


def site_of(sighting: Sighting) -> Site:
    def way(access: Access | None) -> tuple[Place, ...]:
        return tuple(frame.place.whole_line for frame in access.frames[access.parting :]) if access else ()

    issue = sighting.issue
    function = issue.second.frames[issue.second.parting].function if issue.second else sighting.kernel.name
    second = way(issue.second) or (issue.place.whole_line,)
    return Site(second, way(issue.first), issue.rule, issue.is_fault, plain_name(function))


def places_of_fix(issue: Issue) -> frozenset[tuple[Path, int]]:
    edits = issue.fix.edits if issue.fix else ()
    return frozenset((edit.file, edit.offset) for edit in edits if edit.kind in ("before", "after"))


def keys_of(sighting: Sighting) -> Iterator[Hashable]:
    issue, site = sighting.issue, site_of(sighting)
    yield site
    if issue.fix:
        yield places_of_fix(issue), issue.is_fault
        return
    kind = "race" if "-after-" in issue.rule else issue.rule
    for way in filter(None, (site.first, site.second)):
        yield way, kind, issue.is_fault, issue.variable
    if not issue.is_fault and not issue.first:
        yield sighting.kernel.place, issue.message


def components(sightings: list[Sighting]) -> list[list[Sighting]]:
    parents = list(range(len(sightings)))

    def root(index: int) -> int:
        while parents[index] != index:
            parents[index] = parents[parents[index]]
            index = parents[index]
        return index

    holders: dict[Hashable, int] = {}
    for index, sighting in enumerate(sightings):
        for key in keys_of(sighting):
            parents[root(index)] = root(holders.setdefault(key, index))
    groups = defaultdict(list)
    for index, sighting in enumerate(sightings):
        groups[root(index)].append(sighting)
    return list(groups.values())


def sightings_in(compilations: list[Compilation], sources: Sources) -> Iterator[Sighting]:
    empty = issues_of_empty([kernel for each in compilations for kernel in each.kernels], sources)
    for compilation in compilations:
        for kernel in compilation.kernels:
            for issue in (*kernel.issues, *empty.get((kernel.place, kernel.name), ())):
                yield Sighting(issue, kernel, compilation.unit, compilation.architecture)


def fingerprints(sites: Iterable[Site], sources: Sources, root: Path) -> dict[Site, str]:
    """From the text of the lines and not from their numbers, so that edits elsewhere change nothing."""

    def spell(places: tuple[Place, ...]) -> list[tuple[str, str]]:
        return [
            (
                relative_to(place.file, root) if place.file.is_relative_to(root) else place.file.name,
                re.sub(r"\s+", "", COMMENT.sub("", sources.line(place.file, place.line))),
            )
            for place in places
        ]

    seen: Counter[str] = Counter()
    prints = {}
    for site in sorted(dict.fromkeys(sites)):
        text = ascii((site.rule, site.is_fault, site.function, spell(site.second), spell(site.first)))
        digest = hashlib.sha256(text.encode()).hexdigest()[:16]
        seen[digest] += 1
        prints[site] = f"{digest}:{seen[digest]}"
    return prints


def rank(sighting: Sighting) -> tuple[Place, Site, int, str, Path, str]:
    issue = sighting.issue
    newest = -sighting.architecture.number
    return issue.place, site_of(sighting), newest, sighting.kernel.name, sighting.unit.source, issue.message


def merge(compilations: list[Compilation], sources: Sources, root: Path) -> list[Finding]:
    """Faults first, each kind in the order of the source."""
    sightings = sorted(sightings_in(compilations, sources), key=rank)
    prints = fingerprints(map(site_of, sightings), sources, root)
    findings = [
        Finding(group, list(dict.fromkeys(prints[site_of(sighting)] for sighting in group)))
        for group in components(sightings)
    ]
    return sorted(findings, key=lambda finding: not finding.issue.is_fault)
