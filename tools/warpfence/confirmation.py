"""Decides whether edits may stay, from what the plugin says of the sources before and after. They may if

- every unit that reads an edited file still compiles,
- no kernel has a new finding,
- each kernel that runs a new barrier asked for it, or is proved to reach it with all threads, and
- the sightings that asked for the edits are gone.
"""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate
from pathlib import Path

from .compiler import Compilation
from .findings import Sighting
from .layout import LINE_END, Insertion, insert
from .report import Access, Barrier, Kernel, Place, plain_name


class Change:
    """A file with insertions, and the way back from a place in it."""

    def __init__(self, old: bytes, insertions: list[Insertion]) -> None:
        self.content = insert(old, insertions)
        self._insertions = insertions
        self._line_starts = list(accumulate(map(len, self.content.splitlines(keepends=True)), initial=0))
        # For each new line, the old one that it comes from or stands beside.
        self.old_lines, line, done = [1], 1, 0
        for insertion in [*insertions, Insertion(len(old), b"")]:
            for _ in LINE_END.finditer(old, done, insertion.offset):
                line += 1
                self.old_lines.append(line)
            self.old_lines += [line] * len(LINE_END.findall(insertion.text))
            done = insertion.offset

    def inserted_at(self, place: Place) -> tuple[Insertion, int] | None:
        """The insertion that holds the place, and the offset in its text."""
        if place.line > len(self._line_starts):
            return None
        offset = self._line_starts[place.line - 1] + max(place.column - 1, 0)
        for insertion in self._insertions:
            if 0 <= offset - insertion.offset < len(insertion.text):
                return insertion, offset - insertion.offset
            offset -= len(insertion.text)
            if offset < insertion.offset:
                break
        return None


@dataclass
class Draft:
    """The sources with some edits made, and what the plugin says of them."""

    compilations: list[Compilation]
    edited: dict[Path, bytes] = field(default_factory=dict)
    changes: dict[Path, Change] = field(default_factory=dict)  # since the draft that the round began with

    def old_line(self, place: Place) -> Place:
        lines = self.changes[place.file].old_lines if place.file in self.changes else []
        return Place(place.file, lines[place.line - 1] if place.line <= len(lines) else place.line)

    def inserted_at(self, place: Place) -> tuple[Insertion, int] | None:
        return self.changes[place.file].inserted_at(place) if place.file in self.changes else None

    def identity(self, sighting: Sighting) -> Hashable:
        """What a sighting keeps when lines are inserted."""

        def way(access: Access | None) -> tuple[Place, ...]:
            return tuple(self.old_line(frame.place) for frame in access.frames) if access else ()

        issue = sighting.issue
        where = (sighting.unit, sighting.architecture, sighting.kernel.name)
        return where, issue.rule, issue.is_fault, way(issue.first), way(issue.second)

    def sightings(self) -> dict[Hashable, Sighting]:
        sightings = (
            Sighting(issue, kernel, compilation.unit, compilation.architecture)
            for compilation, kernel in self.kernels()
            for issue in kernel.issues
        )
        return {self.identity(sighting): sighting for sighting in sightings}

    def kernels(self) -> Iterator[tuple[Compilation, Kernel]]:
        return ((compilation, kernel) for compilation in self.compilations for kernel in compilation.kernels)


def name_in(compilation: Compilation, kernel: Kernel) -> str:
    return f"kernel '{plain_name(kernel.name)}' of {compilation.unit.source.name}"


def asked_for(kernel: Kernel, file: Path, insertion: Insertion, offset: int) -> bool:
    """Whether the statement at this offset of the insertion is one that the plugin proved for the kernel."""
    for edit in (edit for issue in kernel.issues if issue.fix for edit in issue.fix.edits):
        start = insertion.text.find(edit.text.encode())
        if (edit.file, edit.offset) == (file, insertion.anchor) and 0 <= start <= offset < start + len(
            edit.text
        ):
            return True
    return False


def unproved_barrier(start: Draft, after: Draft) -> str | None:
    old = {(each.unit, each.architecture, kernel.name): kernel for each, kernel in start.kernels()}
    added: list[tuple[Kernel, Barrier]] = []
    for compilation, kernel in after.kernels():
        asker = old.get((compilation.unit, compilation.architecture, kernel.name))
        for barrier in kernel.barriers or ():
            if not (inserted := after.inserted_at(barrier.place)):
                continue
            added.append((kernel, barrier))
            if not barrier.proved and not (asker and asked_for(asker, barrier.place.file, *inserted)):
                return f"is not proved safe in {name_in(compilation, kernel)}"
    for compilation, unknown in after.kernels():
        for kernel, barrier in added if unknown.barriers is None else ():
            if barrier.place.file in compilation.inputs and (
                barrier.in_callee or kernel.place == unknown.place
            ):
                return f"may also run in {name_in(compilation, unknown)}, which was not analysed"
    return None


def object_to(start: Draft, before: Draft, after: Draft, askers: list[Sighting]) -> str | None:
    """Why `after` is no better than `before`. Both come from `start`, where the askers were seen."""
    for old, new in zip(before.compilations, after.compilations, strict=True):
        if old.error and new is not old:
            return f"cannot be confirmed, since clang rejects {old.unit.source.name} for {old.architecture}"
        if new.error and not old.error:
            return f"does not compile: {new.error}"
    if reason := unproved_barrier(start, after):
        return reason
    known, seen = before.sightings(), after.sightings()
    for key, sighting in seen.items():
        if key not in known:
            return f"brings a new finding in {sighting.unit.source.name}: {sighting.issue.message}"
    asking = set(map(start.identity, askers))
    if asking & seen.keys():
        return "does not remove the finding"
    return None if asking & known.keys() else "is no longer needed"
