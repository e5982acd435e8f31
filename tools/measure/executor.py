"""Runs kernels on the test executor, whose race detector shares nothing with the plugin."""

import json
import re
from dataclasses import dataclass, field
from pathlib import Path

from process import run
from toolchain import Toolchain
from warpfence.database import Unit
from warpfence.failure import Failure

LAUNCHES_VERSION = 1
# The executor's results that mean accesses in no defined order.
RACES = ("race", "async", "proxy", "mbarrier", "dsmem", "tmem")


@dataclass(frozen=True)
class Run:
    result: str
    digest: str  # of every buffer afterwards
    fault: str = field(compare=False)

    @property
    def faultless(self) -> bool:
        return self.result == "clean"

    @property
    def races(self) -> bool:
        return self.result in RACES


@dataclass(frozen=True)
class Launch:
    tools: Toolchain
    unit: Unit
    command: tuple[str, ...]

    def run(self, bitcode: Path) -> Run:
        """Runs the module's only kernel."""
        ptx = bitcode.with_suffix(".ptx")
        self.tools.lower(self.unit, bitcode, ptx)
        lines = run([*self.command, ptx]).output.splitlines()
        facts = dict(line.partition(": ")[::2] for line in reversed(lines))
        result = facts.get("result", "unsupported")
        fault = facts.get(result) or facts.get("ptxrun", "")
        return Run(result, facts.get("digest", ""), f"{result}: {fault}" if fault else "")


class Executor:
    def __init__(self, tools: Toolchain, program: Path, launches: Path) -> None:
        if not program.is_file():
            raise Failure(f"there is no executor at {program}; it is built with the tests")
        self._tools, self._program = tools, str(program.resolve())
        try:
            content = json.loads(launches.read_text())
            if content["version"] != LAUNCHES_VERSION:
                raise ValueError(f"its version is not {LAUNCHES_VERSION}")
            self._launches = [
                (re.compile(entry["file"]), re.compile(entry.get("kernel", "")), entry["options"].split())
                for entry in content["launches"]
            ]
        except (OSError, ValueError, KeyError, TypeError, AttributeError, re.error) as error:
            raise Failure(f"{launches} is not a usable list of launches: {error!r}") from error

    def launch(self, unit: Unit, symbol: str) -> Launch | None:
        """The first launch that matches."""
        for file, kernel, options in self._launches:
            if file.search(str(unit.source)) and kernel.search(symbol):
                return Launch(self._tools, unit, (self._program, *options))
        return None
