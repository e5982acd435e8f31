"""`warpfence fix`: tries the proposed edits in memory, and keeps those that a new compilation confirms.

All are tried together. If a set is not confirmed, each half is tried by itself.
"""

import difflib
import io
import os
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .checker import Checker
from .compiler import Compilation
from .confirmation import Change, Draft, object_to
from .database import Unit
from .failure import Failure
from .files import Sources, relative_to, write_atomically
from .findings import Finding
from .layout import Text, lay_out, plans_for
from .proposals import Proposal, proposals_for

MAX_ROUNDS = 8


@dataclass(frozen=True)
class Candidate:
    finding: Finding
    proposal: Proposal
    name: Hashable  # the same in later rounds

    @property
    def files(self) -> set[Path]:
        return {edit.file for fix in self.proposal.fixes for edit in fix.edits}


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
            home = self._checker.compiler.home(unit)
            for file in sorted(candidate.files):
                if home.is_system(file):
                    return f"{file.name} is a system header"
                if not self.original.content(file):
                    return f"{file.name} cannot be read"
        sources = Sources(self.edited)
        for fix in candidate.proposal.fixes:
            braced = {edit.offset for edit in fix.edits if edit.kind == "open"}
            bare = (edit for edit in fix.edits if edit.kind == "before" and edit.offset not in braced)
            if any(Text(sources.content(edit.file)).may_be_a_body(edit.offset) for edit in bare):
                return "with other macros, the statement at its place is the body of an if or a loop"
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
            askers = [sighting for candidate in group for sighting in candidate.proposal.sightings]
            objection = object_to(start, best, trial, askers)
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
            trial.changes[file] = Change(content, lay_out(content, plan))
            trial.edited[file] = trial.changes[file].content
        changed = {file for candidate in group for file in candidate.files}
        stale = [each for each in best.compilations if each.inputs & changed]
        repeated = iter(self._checker.again(stale, trial.edited))
        trial.compilations = [next(repeated) if each.inputs & changed else each for each in best.compilations]
        return trial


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
