"""Removes one barrier, wait or fence at a time from a kernel, and sees what the plugin makes of it."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from executor import Launch, Run
from sites import SiteFinder
from toolchain import Toolchain
from warpfence.failure import Failure

# What the executor saw of a mutant before the plugin. It alone decides whether the mutant races.
Judgement = Literal["races", "harmless", "unjudged"]


@dataclass(frozen=True)
class Subject:
    """A kernel in a module of its own."""

    symbol: str
    bitcode: Path
    launch: Launch | None
    original: Run | None  # a faultless run on the executor, if there was one


@dataclass(frozen=True)
class Mutant:
    site: str
    judgement: Judgement
    verdict: (
        str  # the plugin's; or "wrong" if its output still faults or computes something else; or "failed"
    )
    detail: str


def choose_sites(tools: Toolchain, subject: Subject, limit: int) -> list[int]:
    with tools.open(subject.bitcode) as module:
        count = len(SiteFinder(module).sites(module.kernels()[0]))
    return sorted(random.Random(subject.symbol).sample(range(count), min(limit, count)))


def write_mutant(tools: Toolchain, subject: Subject, index: int, path: Path) -> str:
    with tools.open(subject.bitcode) as module:
        site = SiteFinder(module).sites(module.kernels()[0])[index]
        module.erase(site.call)
        module.write(path)
    return site.description


def judge(subject: Subject, mutant: Path) -> Judgement:
    if not subject.launch or not subject.original:
        return "unjudged"
    run = subject.launch.run(mutant)
    # The optimiser can fold a race into a wrong result.
    if run.races or (run.faultless and run != subject.original):
        return "races"
    return "harmless" if run.faultless else "unjudged"


def try_mutant(tools: Toolchain, subject: Subject, index: int) -> Mutant:
    with tempfile.TemporaryDirectory() as folder:
        mutant, repaired = Path(folder, "mutant.bc"), Path(folder, "repaired.bc")
        site = write_mutant(tools, subject, index, mutant)
        judgement = judge(subject, mutant)
        try:
            verdict = tools.verdicts(mutant, repaired)[subject.symbol]
        except Failure as failure:
            return Mutant(site, judgement, "failed", str(failure))
        if verdict.repaired_or_warned and subject.launch and subject.original:
            run = subject.launch.run(repaired)
            # A kernel can be incomplete in one object and still repaired in another.
            if run == subject.original and verdict.verdict == "incomplete":
                return Mutant(site, judgement, "repaired", verdict.findings[0])
            if run != subject.original and verdict.verdict == "repaired":
                return Mutant(site, judgement, "wrong", run.fault or "the output differs")
    return Mutant(site, judgement, verdict.verdict, next(iter(verdict.findings), ""))
