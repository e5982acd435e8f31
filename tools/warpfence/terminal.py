"""Findings in the form of a compiler's messages, which editors and CI logs know how to link."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

from .compiler import Compilation
from .files import Sources, relative_to
from .findings import Finding
from .outcome import Outcome, count_verdicts
from .proposals import proposals_for
from .report import Place
from .wording import coverage_of, extent_of, listed, notes_of, remainder_of, tally

MAX_EXCERPT = 200
# What would move the cursor, change colours or reorder the line.
CONTROL = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
SEVERITIES = {"error": "error", "incomplete": "remark"}


def say(line: str, stream: TextIO | None = None) -> None:
    print(CONTROL.sub("\ufffd", line), file=stream or sys.stderr, flush=True)


def name_of(path: Path) -> str:
    return relative_to(path, Path.cwd())


def position(place: Place) -> str:
    return f"{name_of(place.file)}:{place.line}" + (f":{place.column}" if place.column else "")


def excerpt(place: Place, sources: Sources) -> Iterator[str]:
    line = sources.line(place.file, place.line).expandtabs(8).rstrip()
    if not line or len(line) > MAX_EXCERPT:
        return
    yield f"{place.line:5} | {line}"
    if place.column:
        yield f"{'':5} | {' ' * len(sources.line(place.file, place.line, place.column).expandtabs(8))}^"


def describe(finding: Finding, sources: Sources) -> Iterator[str]:
    issue = finding.issue
    severity = SEVERITIES.get(issue.status, "warning")
    prefix = "" if issue.is_fault else "not checked: "
    yield f"{position(issue.place)}: {severity}: {prefix}{issue.message} [{issue.rule}]"
    if issue.is_fault:
        yield from excerpt(issue.place, sources)
        for note in notes_of(finding):
            yield f"{position(note.place)}: note: {note.text}"
            if note.is_access and note.place.whole_line != issue.place.whole_line:
                yield from excerpt(note.place, sources)
    yield f"  seen {extent_of(finding)}"
    if proposals := proposals_for(finding):
        yield f"  fix: {proposals[0].summary}"
    elif issue.is_fault and finding.no_fix:
        yield f"  no fix: {finding.no_fix}"


def print_outcome(outcome: Outcome, stream: TextIO) -> None:
    """What matters most comes last, where the eye is."""
    lines = [line for finding in outcome.doubts("new") for line in describe(finding, outcome.sources)]
    for finding in outcome.faults("new"):
        lines += [*([""] if lines else []), *describe(finding, outcome.sources)]
    lines += [""] if lines else []
    for unread in outcome.unread:
        which = f" for {listed(list(unread.architectures))}" if unread.architectures else ""
        lines += [f"{name_of(unread.source)}: error: not checked{which}:", f"  {unread.error}"]
    lines += [f"warpfence: {coverage_of(outcome)}", f"warpfence: {remainder_of(outcome)}"]
    for line in lines:
        say(line, stream)


class Progress:
    def __init__(self, total: int, quiet: bool) -> None:
        self._total, self._quiet, self._done = total, quiet, 0

    def __call__(self, compilations: list[Compilation]) -> None:
        self._done += 1
        if self._quiet:
            return
        readable = any(not each.error for each in compilations)
        summary = tally(count_verdicts(compilations)) if readable else "not checked"
        unchanged = " (unchanged)" if all(each.cached for each in compilations) else ""
        say(f"[{self._done}/{self._total}] {name_of(compilations[0].unit.source)}: {summary}{unchanged}")
