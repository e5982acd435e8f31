"""The sentences that the terminal, the SARIF log and the page share."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from .findings import Finding, Sighting
from .outcome import VERDICTS, Outcome, count_verdicts
from .report import Access, Place, plain_name

MAX_OTHER_PLACES = 3
MAX_NAMES = 3
MAX_CALLS = 3
ORIGINS = {"stated": "as stated", "launch": "as launched", "bounds": "its launch bounds", "guess": "a guess"}


@dataclass(frozen=True)
class Note:
    place: Place
    text: str
    is_access: bool = False  # and not a call on the way to one


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def listed(names: list[str], limit: int = MAX_NAMES) -> str:
    if len(names) > limit + 1:
        names = [*names[:limit], f"{len(names) - limit} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def reached_through(access: Access, which: str) -> Iterator[Note]:
    """The call that tells this access from the other, where both may be one line of one function."""
    if access.parting < access.shown:
        call, callee = access.frames[access.parting : access.parting + 2]
        yield Note(call.place, f"the {which}access is in this call of '{callee.function}'")


def walk(access: Access, which: str) -> Iterator[Note]:
    """From the user's line, through each call, to the access."""
    frames = access.frames[access.shown :]
    calls = [
        Note(frame.place, f"the {which}access is in this call of '{callee.function}'")
        for frame, callee in pairwise(frames)
        if not frame.is_system
    ]
    yield from calls if len(calls) <= MAX_CALLS else [*calls[: MAX_CALLS - 1], calls[-1]]
    by = f", by {access.thread}" if access.thread else ""
    yield Note(frames[-1].place, f"the {which}access{by}", is_access=True)


def notes_of(finding: Finding) -> list[Note]:
    issue = finding.issue
    notes: list[Note] = []
    if issue.second:
        which = "later " if issue.first else ""
        notes += reached_through(issue.second, which)
        notes += walk(issue.second, which) if issue.second.shown + 1 < len(issue.second.frames) else ()
    if issue.first:
        notes += reached_through(issue.first, "earlier ")
        notes += walk(issue.first, "earlier ")
    if (launch := finding.sightings[0].launch) and launch.place:
        notes.append(Note(launch.place, "the kernel is launched here"))
    others = {each.issue.place.whole_line: each.issue for each in reversed(finding.sightings)}
    del others[issue.place.whole_line]
    for index, line in enumerate(sorted(others)[:MAX_OTHER_PLACES], 1):
        rest = len(others) - index if index == MAX_OTHER_PLACES else 0
        more = f", and on {plural(rest, 'more line')}" if rest else ""
        notes.append(Note(others[line].place, f"the same cause shows here{more}"))
    return notes


def block_of(sighting: Sighting, is_only: bool) -> str:
    shape = list(sighting.issue.block)
    while len(shape) > 1 and shape[-1] == 1:
        shape.pop()
    if not shape:
        return ""
    origin = f" ({ORIGINS[sighting.launch.origin]})" if sighting.launch else ""
    return f", {'' if is_only else 'here '}with a block of {'x'.join(map(str, shape))}{origin}"


def extent_of(finding: Finding) -> str:
    """Such as "in 4 instances of 'scan', from 2 files, for sm_80 and sm_90"."""
    instances = {(each.kernel.place, each.kernel.name) for each in finding.sightings}
    names = sorted({f"'{plain_name(name)}'" for _, name in instances})
    files = {each.unit.source for each in finding.sightings}
    architectures = sorted({each.architecture for each in finding.sightings})
    lines = {each.issue.place.whole_line for each in finding.sightings}
    parts = [f"in {len(instances)} instances of " if len(instances) > len(names) else "in "]
    parts[0] += listed(names)
    if len(lines) > 1:
        parts.append(f"on {len(lines)} lines")
    if len(files) > 1:
        parts.append(f"from {len(files)} files")
    first, last = architectures[0], architectures[-1]
    few = len(architectures) <= MAX_NAMES
    parts.append(
        f"for {listed(list(map(str, architectures)))}"
        if few
        else f"for {len(architectures)} architectures from {first} to {last}"
    )
    return ", ".join(parts) + block_of(finding.sightings[0], is_only=len(instances) == 1)


def tally(verdicts: Counter[str]) -> str:
    parts = []
    for verdict in VERDICTS:
        if verdict == "clean" and (clean := verdicts["clean"] + verdicts["proved"]):
            parts.append(f"{clean} clean" + (f" ({verdicts['proved']} proved)" if verdicts["proved"] else ""))
        elif verdicts[verdict] and verdict != "proved":
            parts.append(f"{verdicts[verdict]} {verdict}")
    kernels = plural(verdicts.total(), "kernel")
    return f"{kernels}: {', '.join(parts)}" if parts else kernels


def coverage_of(outcome: Outcome) -> str:
    files, unread = len(outcome.by_file), len({each.source for each in outcome.unread})
    checked = f"{files - unread} of {plural(files, 'file')}" if unread else plural(files, "file")
    return f"checked {checked}; {tally(count_verdicts(outcome.compilations))}"


def remainder_of(outcome: Outcome) -> str:
    faults, doubts = outcome.faults("new"), outcome.doubts("new")
    states = Counter(finding.state for finding in outcome.findings)
    parts = [plural(len(faults), "new finding" if states["known"] else "finding")]
    if fixable := sum(finding.is_fixable for finding in faults):
        parts[0] += f" ({fixable} with a fix)"
    if doubts:
        parts.append(f"{plural(len(doubts), 'place')} not checked")
    if states["known"]:
        parts.append(f"{states['known']} in the baseline")
    if states["accepted"]:
        parts.append(f"{states['accepted']} accepted in the source")
    return ", ".join(parts)
