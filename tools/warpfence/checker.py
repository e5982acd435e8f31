"""Compiles many units in parallel, each for as many of its architectures as can matter."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .compiler import Compilation, Compiler
from .database import Unit
from .dialect import HEADERS
from .failure import Failure
from .files import Sources
from .toolkit import find_toolkit

TESTS_ARCHITECTURE = re.compile(rb"__CUDA_ARCH|\bNV_(IF|IF_ELSE|DISPATCH)_TARGET")

Results = dict[Unit, list[Compilation]]


def toolchain_folders(unit: Unit, compiler: Compiler) -> list[Path]:
    """Where the headers of the toolkit, of clang and of warpfence are."""
    folders = [HEADERS, compiler.installation.include / "warpfence"]
    folders.append(compiler.clang.program.resolve().parent.parent / "lib/clang")
    try:
        if toolkit := find_toolkit(unit):
            folders.append(toolkit.root / "include")
    except Failure:
        pass
    return [folder.resolve() for folder in folders]


@cache
def tests_architecture(path: Path) -> bool:
    return bool(TESTS_ARCHITECTURE.search(Sources().content(path)))


@dataclass(frozen=True)
class Checker:
    compiler: Compiler
    jobs: int
    every_architecture: bool

    def _needs_older(self, newest: Compilation) -> bool:
        """They differ only if the project says so, or if a fix takes an instruction that some may lack."""
        fixes = [issue.fix for kernel in newest.kernels for issue in kernel.issues if issue.fix]
        if self.every_architecture or not all(edit.is_portable for fix in fixes for edit in fix.edits):
            return True
        if any(TESTS_ARCHITECTURE.search(flag.encode(errors="replace")) for flag in newest.unit.flags):
            return True
        foreign = tuple(f"{folder}/" for folder in toolchain_folders(newest.unit, self.compiler))
        return any(tests_architecture(path) for path in newest.inputs if not str(path).startswith(foreign))

    def check(self, units: list[Unit], finished: Callable[[list[Compilation]], None]) -> Results:
        """Calls `finished` as each unit is done."""
        results: Results = {unit: [] for unit in units}
        expected = dict.fromkeys(units, 1)
        waiting = [(unit, unit.architectures[0]) for unit in reversed(units)]
        running: set[Future[Compilation]] = set()
        with ThreadPoolExecutor(self.jobs) as pool:
            while waiting or running:
                while waiting and len(running) < self.jobs:
                    running.add(pool.submit(self.compiler.compile, *waiting.pop(), {}))
                done, running = wait(running, return_when=FIRST_COMPLETED)
                for compilation in (future.result() for future in done):
                    unit = compilation.unit
                    if not results[unit] and len(unit.architectures) > 1 and self._needs_older(compilation):
                        waiting += [(unit, older) for older in reversed(unit.architectures[1:])]
                        expected[unit] = len(unit.architectures)
                    results[unit].append(compilation)
                    if len(results[unit]) == expected[unit]:
                        results[unit].sort(key=lambda each: each.architecture, reverse=True)
                        finished(results[unit])
        return results

    def again(self, compilations: Iterable[Compilation], edited: dict[Path, bytes]) -> list[Compilation]:
        """Repeats the compilations with edited files."""

        def repeat(old: Compilation) -> Compilation:
            read = {path: content for path, content in edited.items() if path in old.inputs}
            return self.compiler.compile(old.unit, old.architecture, read)

        with ThreadPoolExecutor(self.jobs) as pool:
            return list(pool.map(repeat, compilations))

    def readers(self, units: list[Unit], paths: set[Path]) -> list[Unit]:
        """The units that include one of the files."""
        with ThreadPoolExecutor(self.jobs) as pool:
            inputs = pool.map(lambda unit: self.compiler.list_inputs(unit, unit.architectures[0]), units)
            return [unit for unit, read in zip(units, inputs, strict=True) if read & paths]
