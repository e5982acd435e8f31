"""`warpfence fix`: tries the proposed edits in memory, and keeps those that a new compilation confirms.

Edits are confirmed if every unit that reads an edited file still compiles, the sightings that asked for them
are gone, and no kernel has a new one. If a set is not confirmed, each half is tried by itself.
"""

import difflib
import io
import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .checker import Checker, toolchain_folders
from .compiler import Compilation
from .database import Unit
from .dialect import folders_in
from .failure import Failure
from .files import Sources, relative_to, write_atomically
from .findings import Finding, Sighting
from .layout import insert, lay_out, old_line_numbers, plans_for
from .proposals import Proposal, proposals_for
from .report import Access, Place

MAX_ROUNDS = 8
SYSTEM_FOLDERS = (Path("/usr/include"), Path("/usr/local/include"))

LineNumbers = dict[Path, list[int]]


@dataclass(frozen=True)
class Candidate:
    finding: Finding
    proposal: Proposal
    name: Hashable  # the same in later rounds

    @property
    def files(self) -> set[Path]:
        return {edit.file for fix in self.proposal.fixes for edit in fix.edits}


@dataclass
class Draft:
    """The sources with some edits made, and what the plugin says of them."""

    compilations: list[Compilation]
    edited: dict[Path, bytes] = field(default_factory=dict)
    old_lines: LineNumbers = field(default_factory=dict)  # to the draft that the round began with


def identity(sighting: Sighting, old_lines: LineNumbers) -> Hashable:
    """What a sighting keeps when lines are inserted."""

    def old(place: Place) -> Place:
        numbers = old_lines.get(place.file, [])
        return Place(place.file, numbers[place.line - 1] if place.line <= len(numbers) else place.line)

    def way(access: Access | None) -> tuple[Place, ...]:
        return (*(old(frame.place) for frame in access.frames), old(access.place)) if access else ()

    issue = sighting.issue
    where = (sighting.unit, sighting.architecture, sighting.kernel.name)
    return where, issue.rule, issue.is_fault, way(issue.first), way(issue.second)


def sightings_of(draft: Draft) -> dict[Hashable, Sighting]:
    sightings = (
        Sighting(issue, kernel, compilation.unit, compilation.architecture)
        for compilation in draft.compilations
        for kernel in compilation.kernels
        for issue in kernel.issues
    )
    return {identity(sighting, draft.old_lines): sighting for sighting in sightings}


class Fixer:
    def __init__(
        self,
        checker: Checker,
        compilations: list[Compilation],
        bystanders: list[Unit],
        findings_in: Callable[[list[Compilation], Sources], list[Finding]],
        say: Callable[[str], None],
    ) -> None:
        """`bystanders` were not asked for, but have a say in edits of the headers that they include."""
        self._checker, self._findings_in, self._say = checker, findings_in, say
        self._asked = {compilation.unit for compilation in compilations}
        self._bystanders = bystanders
        self._searched: set[Path] = set()
        self._refusals: dict[Hashable, str] = {}
        self._draft = Draft(compilations)
        self.original = Sources()
        self.made: list[Candidate] = []

    @property
    def edited(self) -> dict[Path, bytes]:
        return self._draft.edited

    @property
    def compilations(self) -> list[Compilation]:
        return [each for each in self._draft.compilations if each.unit in self._asked]

    def run(self) -> None:
        for _ in range(MAX_ROUNDS):
            candidates = list(self._candidates())
            if not candidates:
                return
            self._consult_bystanders({file for candidate in candidates for file in candidate.files})
            self._say(f"compiling again to confirm {len(candidates)} of the edits")
            self._round(candidates)

    def explain(self, findings: list[Finding]) -> None:
        """Says of each finding whose edits were all refused why the first was."""
        for finding in findings:
            reasons = [self._refusals.get(candidate.name) for candidate in self._alternatives(finding)]
            if reasons and all(reasons):
                finding.why_left = reasons[0]

    def _alternatives(self, finding: Finding) -> Iterator[Candidate]:
        for index, proposal in enumerate(proposals_for(finding)):
            yield Candidate(finding, proposal, (finding.fingerprints[0], index))

    def _candidates(self) -> Iterator[Candidate]:
        for finding in self._findings_in(self.compilations, Sources(self.edited)):
            for candidate in self._alternatives(finding) if finding.state == "new" else ():
                if reason := self._why_off_limits(candidate):
                    self._refusals[candidate.name] = reason
                if candidate.name not in self._refusals:
                    yield candidate
                    break

    def _why_off_limits(self, candidate: Candidate) -> str | None:
        for unit in {sighting.unit for sighting in candidate.proposal.sightings}:
            folders = [*SYSTEM_FOLDERS, *toolchain_folders(unit, self._checker.compiler)]
            folders += folders_in(list(unit.flags), unit.directory, "-isystem", "-idirafter")
            for file in sorted(candidate.files):
                if file != unit.source and any(file.is_relative_to(folder) for folder in folders):
                    return f"{file.name} is a system header"
                if not self.original.content(file):
                    return f"{file.name} cannot be read"
        return None

    def _consult_bystanders(self, files: set[Path]) -> None:
        files -= self._searched
        self._searched |= files
        own = {unit.source for unit in self._asked}
        readers = [unit for unit in self._bystanders if unit.source in files]
        if files - own and self._bystanders:
            self._say(f"looking for the edited headers in the build's {len(self._bystanders)} other files")
            readers = self._checker.readers(self._bystanders, files)
        self._bystanders = [unit for unit in self._bystanders if unit not in readers]
        found = [
            each for results in self._checker.check(readers, lambda _: None).values() for each in results
        ]
        stale = [each for each in found if each.inputs & self.edited.keys()]
        fresh = [each for each in found if not each.inputs & self.edited.keys()]
        self._draft.compilations = [
            *self._draft.compilations,
            *fresh,
            *self._checker.again(stale, self.edited),
        ]

    def _round(self, candidates: list[Candidate]) -> None:
        """All offsets are those of the draft that the round begins with."""
        start = best = Draft(self._draft.compilations, self.edited)
        kept: list[Candidate] = []
        groups = [candidates]
        while groups:
            group = groups.pop()
            trial = self._edit(start, best, kept, group)
            objection = self._objection(best, trial, group)
            if not objection:
                best, kept = trial, kept + group
            elif len(group) == 1:
                self._refusals[group[0].name] = f"the edit ({group[0].proposal.summary}) {objection}"
            else:
                group.sort(key=lambda candidate: candidate.finding.issue.place)
                groups += [group[len(group) // 2 :], group[: len(group) // 2]]
        self._draft = best
        self.made += kept

    def _edit(self, start: Draft, best: Draft, kept: list[Candidate], group: list[Candidate]) -> Draft:
        trial = Draft([], dict(start.edited))
        plans = plans_for(fix for candidate in kept + group for fix in candidate.proposal.fixes)
        for file, plan in plans.items():
            content = start.edited.get(file) or self.original.content(file)
            insertions = lay_out(content, plan)
            trial.edited[file] = insert(content, insertions)
            trial.old_lines[file] = old_line_numbers(content, insertions)
        changed = {file for candidate in group for file in candidate.files}
        stale = [each for each in best.compilations if each.inputs & changed]
        repeated = iter(self._checker.again(stale, trial.edited))
        trial.compilations = [next(repeated) if each.inputs & changed else each for each in best.compilations]
        return trial

    def _objection(self, before: Draft, after: Draft, group: list[Candidate]) -> str | None:
        changed = {file for candidate in group for file in candidate.files}
        for old, new in zip(before.compilations, after.compilations, strict=True):
            if old.error and old.inputs & changed:
                return f"cannot be confirmed, since {old.unit.source.name} is not read for {old.architecture}"
            if new.error and not old.error:
                return f"does not compile: {new.error}"
        known, seen = sightings_of(before), sightings_of(after)
        for key, sighting in seen.items():
            if key not in known:
                return f"brings a new finding in {sighting.unit.source.name}: {sighting.issue.message}"
        askers = {identity(sighting, {}) for candidate in group for sighting in candidate.proposal.sightings}
        if askers & seen.keys():
            return "does not remove the finding"
        return None if askers & known.keys() else "is no longer needed"


def write_files(edited: dict[Path, bytes], original: Sources) -> None:
    """None is written unless all can be, since they were confirmed together."""
    for path in edited:
        if path.read_bytes() != original.content(path):
            raise Failure(f"{path} changed while it was being fixed, so no file was edited")
        if not path.stat().st_mode & 0o222 or not os.access(path, os.W_OK):
            raise Failure(f"{path} is read-only, so no file was edited. --diff prints the patch")
        if not os.access(path.parent, os.W_OK):
            raise Failure(f"{path.parent} is read-only, so no file was edited. --diff prints the patch")
    for path, content in edited.items():
        write_atomically(path, content)


def format_patch(edited: dict[Path, bytes], original: Sources, base: Path) -> bytes:
    """For `git apply` or `patch -p1` in `base`."""
    patch = []
    for path in sorted(edited):
        name = os.fsencode(relative_to(path, base)).lstrip(b"/")
        name += b"\t" if b" " in name else b""
        old, new = (io.BytesIO(content).readlines() for content in (original.content(path), edited[path]))
        for line in difflib.diff_bytes(difflib.unified_diff, old, new, b"a/" + name, b"b/" + name):
            patch.append(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n")
    return b"".join(patch)
