"""Compiles many units in parallel, each for as many of its architectures as can matter."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from .architecture import Architecture
from .compiler import Compilation, Compiler
from .database import Unit
from .files import Sources

TESTS_ARCHITECTURE = re.compile(rb"__CUDA_ARCH|\bNV_(IF|IF_ELSE|DISPATCH)_TARGET")

Results = dict[Unit, list[Compilation]]


@contextmanager
def pool_of(threads: int) -> Iterator[Executor]:
    """After an interrupt it starts nothing more."""
    pool = ThreadPoolExecutor(threads)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


@cache
def tests_architecture(path: Path) -> bool:
    return bool(TESTS_ARCHITECTURE.search(Sources().content(path)))


@dataclass(frozen=True)
class Checker:
    compiler: Compiler
    jobs: int
    every_architecture: bool

    def _tests_architecture(self, newest: Compilation) -> bool:
        if any(TESTS_ARCHITECTURE.search(os.fsencode(flag)) for flag in newest.unit.flags):
            return True
        foreign = tuple(f"{folder}/" for folder in self.compiler.toolchain_folders(newest.unit))
        return any(tests_architecture(path) for path in newest.inputs if not str(path).startswith(foreign))

    def _check_unit(self, unit: Unit, cores: Executor) -> list[Compilation]:
        def compile_for(targets: Iterable[Architecture]) -> list[Compilation]:
            return list(cores.map(lambda target: self.compiler.compile(unit, target, {}), targets))

        if self.every_architecture or len(unit.architectures) == 1:
            return compile_for(unit.architectures)
        done = compile_for(unit.architectures[:1])
        # The newest of each group that sees the same code stands for the group.
        if done[0].inputs and self._tests_architecture(done[0]):
            digests = cores.map(partial(self.compiler.digest_of_own_code, unit), unit.architectures)
            newest: dict[str, Architecture] = {}
            for digest, target in zip(digests, unit.architectures, strict=True):
                newest.setdefault(digest, target)
            done += compile_for(list(newest.values())[1:])
        # A fix that some may lack the instruction for must know just which need it.
        if not all(each.has_portable_fixes for each in done):
            done += compile_for(set(unit.architectures) - {each.architecture for each in done})
        return sorted(done, key=lambda each: each.architecture, reverse=True)

    def check(self, units: list[Unit], finished: Callable[[list[Compilation]], None]) -> Results:
        """Calls `finished` as each unit is done. A unit's thread only waits for its work on the cores."""
        with pool_of(self.jobs) as planners, pool_of(self.jobs) as cores:
            futures = {unit: planners.submit(self._check_unit, unit, cores) for unit in units}
            for future in as_completed(futures.values()):
                finished(future.result())
        return {unit: future.result() for unit, future in futures.items()}

    def again(self, compilations: Iterable[Compilation], edited: dict[Path, bytes]) -> list[Compilation]:
        """Repeats the compilations with edited files."""

        def repeat(old: Compilation) -> Compilation:
            read = {path: content for path, content in edited.items() if path in old.inputs}
            return self.compiler.compile(old.unit, old.architecture, read)

        with pool_of(self.jobs) as pool:
            return list(pool.map(repeat, compilations))

    def readers(self, units: list[Unit], paths: set[Path]) -> list[Unit]:
        """The units that include one of the files."""
        with pool_of(self.jobs) as pool:
            inputs = pool.map(lambda unit: self.compiler.list_inputs(unit, unit.architectures[0]), units)
            return [unit for unit, read in zip(units, inputs, strict=True) if read & paths]
