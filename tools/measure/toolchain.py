"""clang and opt, as the measurements use them. The plugin runs on bitcode, so a file is parsed only once."""

import hashlib
import json
import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bitcode import Module
from process import Result, check
from warpfence.database import Unit
from warpfence.dialect import device_flags, substitutions
from warpfence.failure import Failure

REPORT_VERSION = 1


@dataclass(frozen=True)
class Compiled:
    bitcode: Path  # unoptimised, as the plugin meets it in clang
    seconds: float  # to compile the device code to PTX without the plugin


@dataclass(frozen=True)
class Verdict:
    name: str
    verdict: str
    findings: list[str]

    @property
    def repaired_or_warned(self) -> bool:
        return any(finding.startswith(("repaired", "unsafe")) for finding in self.findings)

    @property
    def incomplete(self) -> bool:
        return any(finding.startswith("incomplete") for finding in self.findings)


@dataclass(frozen=True)
class Cost:
    seconds: float
    kibibytes: int


class Toolchain:
    def __init__(self, clang: str, plugin: Path, work: Path) -> None:
        llvm = Path(shutil.which(clang) or clang).resolve().parent.parent
        self._clang, self._opt = llvm / "bin/clang++", llvm / "bin/opt"
        self._plugin = plugin.resolve()
        self.work = work.resolve()
        libraries = sorted(llvm.glob("lib/libLLVM*.so*"))
        if not libraries or not self._opt.exists():
            raise Failure(f"{clang} is not the clang of an LLVM with opt and libLLVM; see --clang")
        if not self._plugin.is_file():
            raise Failure(f"there is no plugin at {plugin}; see --plugin")
        self._library = libraries[0]
        self.work.mkdir(parents=True, exist_ok=True)

    def open(self, bitcode: Path) -> Module:
        return Module(self._library, bitcode)

    def compile(self, unit: Unit) -> Compiled:
        """Parses the unit's device code, unless the work folder has it from the same command and source."""
        try:
            key = hashlib.sha256(repr(unit).encode() + unit.source.read_bytes()).hexdigest()[:12]
        except OSError as error:
            raise Failure(f"cannot read the source: {error.strerror}") from error
        bitcode = self.work / f"{unit.source.stem}-{key}.bc"
        record = bitcode.with_suffix(".seconds")
        if not record.exists():
            flags = device_flags(unit, unit.architectures[0])
            flags += ["-gline-tables-only", *substitutions(unit, flags, {}, self.work)]
            unoptimised = ["-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", str(bitcode)]
            front = check([self._clang, *flags, *unoptimised, "-xcuda", unit.source], unit.directory)
            back = self.lower(unit, bitcode, Path(os.devnull))
            record.write_text(str(front.seconds + back.seconds))
        return Compiled(bitcode, float(record.read_text()))

    def lower(self, unit: Unit, bitcode: Path, ptx: Path) -> Result:
        """Optimises and emits PTX, without the plugin."""
        level = [flag for flag in unit.flags if flag.startswith("-O")]
        target = ["--target=nvptx64-nvidia-cuda", f"-march={unit.architectures[0]}", "--cuda-feature=+ptx88"]
        return check([self._clang, *target, *level, "-w", "-S", bitcode, "-o", ptx])

    def _run_plugin(self, bitcode: Path, *options: str) -> Result:
        return check([self._opt, f"-load-pass-plugin={self._plugin}", "-passes=warpfence", *options, bitcode])

    def verdicts(self, bitcode: Path, output: Path | None = None) -> dict[str, Verdict]:
        """Each kernel's verdict by its symbol. The repaired module goes to `output`."""
        with tempfile.TemporaryDirectory() as folder:
            self._run_plugin(
                bitcode, f"-warpfence-report={folder}", f"-o={output}" if output else "-disable-output"
            )
            reports = [json.loads(path.read_text()) for path in Path(folder).glob("*.json")]
        if any(report["version"] != REPORT_VERSION for report in reports):
            raise Failure(f"the plugin's report is not of version {REPORT_VERSION}")
        return {
            kernel["symbol"]: Verdict(
                kernel["name"],
                kernel["verdict"],
                [
                    f"{finding['status']}: {place(finding)}{finding['message'].removeprefix('incomplete: ')}"
                    for finding in kernel["findings"]
                ],
            )
            for report in reports
            for kernel in report["kernels"]
        }

    def plugin_cost(self, bitcode: Path, repeats: int) -> Cost:
        """What opt needs with the plugin beyond what it needs without, each at its best of several runs."""
        quiet = ("-disable-output", "-disable-verify")
        loaded = [self._run_plugin(bitcode, *quiet) for _ in range(repeats)]
        plain = [check([self._opt, "-passes=no-op-module", *quiet, bitcode]) for _ in range(repeats)]
        return Cost(
            max(0.0, min(run.seconds for run in loaded) - min(run.seconds for run in plain)),
            max(0, min(run.kibibytes for run in loaded) - min(run.kibibytes for run in plain)),
        )


def place(finding: dict[str, Any]) -> str:
    location = (finding["second"] or {}).get("location")
    return f"{location['file']}:{location['line']}: " if location else ""
