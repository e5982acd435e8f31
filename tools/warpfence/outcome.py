"""What a run came to: the input of the messages, the SARIF log and the page."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from .compiler import Compilation
from .files import Sources
from .findings import Finding, State
from .report import Kernel, Place

# Worst first. `empty` comes last, so that a kernel counts as what it is where it has a body.
VERDICTS = ("unsafe", "incomplete", "clean", "proved", "skipped", "empty")


@dataclass(frozen=True)
class Unread:
    """A file that could not be checked."""

    source: Path
    error: str
    architectures: tuple[str, ...] = ()  # if it could be for others


def verdict_of(kernel: Kernel) -> str:
    if kernel.verdict != "clean":
        return kernel.verdict
    return "empty" if kernel.empty else "proved" if kernel.proved else "clean"


def count_verdicts(compilations: list[Compilation]) -> Counter[str]:
    """An instance counts once, with its worst verdict in any file and architecture."""
    verdicts: dict[tuple[Place, str], list[str]] = defaultdict(list)
    for compilation in compilations:
        for kernel in compilation.kernels:
            verdicts[kernel.place, kernel.name].append(verdict_of(kernel))
    return Counter(min(each, key=VERDICTS.index) for each in verdicts.values())


@dataclass
class Outcome:
    version: str
    root: Path
    sources: Sources
    compilations: list[Compilation]
    bad_commands: list[Unread]
    findings: list[Finding]

    @cached_property
    def by_file(self) -> dict[Path, list[Compilation]]:
        files: dict[Path, list[Compilation]] = {each.source: [] for each in self.bad_commands}
        for compilation in self.compilations:
            files.setdefault(compilation.unit.source, []).append(compilation)
        return dict(sorted(files.items()))

    @cached_property
    def unread(self) -> list[Unread]:
        unread = list(self.bad_commands)
        for source, compilations in self.by_file.items():
            failed = [each for each in compilations if each.error]
            if failed:
                names = tuple(dict.fromkeys(str(each.architecture) for each in failed))
                unread.append(Unread(source, str(failed[0].error), names if failed != compilations else ()))
        return unread

    def faults(self, state: State) -> list[Finding]:
        return [each for each in self.findings if each.state == state and each.issue.is_fault]

    def doubts(self, state: State) -> list[Finding]:
        return [each for each in self.findings if each.state == state and not each.issue.is_fault]
