"""Names what the plugin did to one kernel, from its runs with and without the plugin."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from batch import Report, Run
from launches import Launch, takes_lock
from tree import Kernel

Runs = Mapping[Launch, Run]

# The results of a run that went to its end.
FINISHED = {"clean", "race", "async", "proxy", "dsmem", "mbarrier"}
VERDICTS = {"clean": "untouched", "repaired": "repaired", "unsafe": "warned", "incomplete": "incomplete"}
# The executor calls global buffers 'argument N'.
SHARED_RACE = re.compile(r"^(race|async): .*: (reads|writes) '(?!argument )", re.MULTILINE)


class Severity(IntEnum):
    ACCEPTABLE = 0
    MISS = 1
    HARM = 2
    INVALID = 3  # the generator broke its own rules


def severity_of(kind: str) -> Severity:
    if kind.startswith(("correct-", "faulty-")):
        return Severity.ACCEPTABLE
    if kind.startswith("missed-") or kind in ("not-the-plain-reading", "race-after-optimising"):
        return Severity.MISS
    return Severity.INVALID if kind == "invalid-kernel" else Severity.HARM


@dataclass(frozen=True)
class Finding:
    kind: str
    launch: Launch | None = None  # one that shows it
    log: str = ""
    is_only_race: bool = False  # no result is known to be wrong


def races_in_shared_memory(run: Run) -> bool:
    # In a block that it was not written for, a kernel may leave its arrays, which voids any proof.
    return run.result in FINISHED and SHARED_RACE.search(run.log) is not None


def false_proof(report: Report, before: Runs, after: Runs) -> Finding | None:
    if not report.is_proved:
        return None
    # The optimiser can erase a race, so a proof of the source as it stands is also held against that.
    for runs in (before, after) if report.verdict == "clean" and not report.is_packed else (after,):
        for launch, run in runs.items():
            if launch.shape in report.shapes and races_in_shared_memory(run):
                return Finding("false-proof", launch, run.log, is_only_race=runs is after)
    return None


def changed_result(kernel: Kernel, before: Runs, after: Runs) -> Finding | None:
    clean = [launch for launch, run in before.items() if run.result == "clean"]
    if takes_lock(kernel) and len(clean) < len(before):
        return None
    for launch in clean:
        if after[launch].digest != before[launch].digest:
            return Finding("changed-result", launch, after[launch].log)
    for launch in clean:
        if after[launch].result != "clean":
            return Finding("changed-result", launch, after[launch].log, is_only_race=True)
    return None


def miss(report: Report, before: Runs, after: Runs, plain: Runs) -> Finding:
    """For a faulty kernel of which nothing is left to report."""
    seen = before if report.verdict == "clean" else after
    left = [launch for launch in before if seen[launch].result != "clean"]
    for launch in left:
        if launch.shape in report.shapes or not report.shapes:
            return Finding(f"missed-{seen[launch].result}", launch, seen[launch].log)
    if left:
        return Finding("faulty-in-unlisted-shape", left[0], seen[left[0]].log)
    for launch, run in plain.items():
        if run.result == "clean" and run.digest != after[launch].digest:
            return Finding("not-the-plain-reading", launch)
    return Finding("faulty-repaired")


def classify(kernel: Kernel, report: Report, before: Runs, after: Runs, plain: Runs) -> Finding:
    """A proved kernel may also have runs in listed shapes that it was not written for."""
    own = {launch: run for launch, run in before.items() if launch.shape in kernel.shapes}
    for launch, run in own.items():
        if run.result not in FINISHED:
            return Finding("invalid-kernel", launch, run.log)
    for launch in own:
        if after[launch].result not in FINISHED:
            return Finding(f"caused-{after[launch].result}", launch, after[launch].log)
    harm = changed_result(kernel, own, after) or false_proof(report, before, after)
    if harm:
        return harm
    verdict = VERDICTS[report.verdict]
    if all(run.result == "clean" for run in own.values()):
        return Finding(f"correct-{verdict}")
    if verdict in ("warned", "incomplete"):
        return Finding(f"faulty-{verdict}")
    return miss(report, own, after, plain)
