"""Runs clang with the plugin on one unit, for one architecture."""

import hashlib
import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from .architecture import Architecture
from .cache import Cache
from .database import Unit
from .dialect import HEADERS, device_flags, folders_in, substitutions
from .failure import Failure
from .installation import Installation
from .report import Home, Json, Kernel, read_kernels, real_path
from .toolkit import Clang, find_toolkit

ANALYSE_ONLY = [
    "-emit-llvm",
    "-c",
    "-o",
    os.devnull,
    "--cuda-feature=+ptx90",  # the newest architectures need it
    "-Rpass-analysis=warpfence",  # gives source lines
    "-mllvm=-warpfence-mode=check",
    # The front end works as in an optimised build, and then only passes that cannot be skipped run.
    "-mllvm=-opt-bisect-limit=0",
    "-mllvm=-opt-bisect-verbose=false",
]
SYSTEM_FOLDERS = (Path("/usr/include"), Path("/usr/local/include"))
LINE_MARKER = re.compile(r'^# \d+ "(.*)".*\n', re.MULTILINE)
FIRST_ERROR_ONLY = ["-ferror-limit=1", "-fno-caret-diagnostics", "-fno-crash-diagnostics"]


@dataclass(frozen=True)
class Compilation:
    unit: Unit
    architecture: Architecture
    kernels: tuple[Kernel, ...] = ()
    inputs: frozenset[Path] = frozenset()  # the source and every header
    rules: dict[str, str] = field(default_factory=dict)  # each one's summary
    error: str | None = None
    cached: bool = False

    @property
    def has_portable_fixes(self) -> bool:
        fixes = [issue.fix for kernel in self.kernels for issue in kernel.issues if issue.fix]
        return all(edit.is_portable for fix in fixes for edit in fix.edits)


def read_depfile(path: Path, directory: Path) -> list[str]:
    if not path.exists():
        return []
    text = os.fsdecode(path.read_bytes()).replace("\\\n", " ").partition(":")[2]
    words = re.findall(r"(?:\\[ #]|[^ \n])+", text)
    return [str(directory / re.sub(r"\\([ #])|\$(\$)", r"\1\2", word)) for word in words]


def first_error(done: subprocess.CompletedProcess[str]) -> str:
    for line in done.stderr.splitlines():
        if re.search(r"\berror: |Unknown command line argument| option: ", line):
            return line.strip()
    if done.returncode < 0 or "Stack dump" in done.stderr:
        return "clang crashed, or was killed for lack of memory; try a lower -j"
    return f"clang exited with status {done.returncode}, and the plugin wrote no report"


def read_reports(folder: Path) -> Json | None:
    """The plugin runs only on code that parsed. Its own errors are findings in the report."""
    report = next(folder.glob("*.json"), None)
    if not report or not report.with_suffix(".sarif").exists():
        return None
    rules = json.loads(report.with_suffix(".sarif").read_bytes())["runs"][0]["tool"]["driver"]["rules"]
    return {
        "report": json.loads(report.read_bytes()),
        "rules": {rule["id"]: rule["shortDescription"]["text"] for rule in rules},
    }


@dataclass(frozen=True)
class Compiler:
    clang: Clang
    installation: Installation
    cache: Cache | None
    work: Path

    def toolchain_folders(self, unit: Unit) -> list[Path]:
        """Where the headers of the toolkit, of clang and of warpfence are."""
        folders = [HEADERS, self.installation.include / "warpfence"]
        folders.append(self.clang.program.resolve().parent.parent / "lib/clang")
        if toolkit := find_toolkit(unit):
            folders.append(toolkit.root / "include")
        return [folder.resolve() for folder in folders]

    def home(self, unit: Unit) -> Home:
        named = folders_in(list(unit.flags), unit.directory, "-isystem", "-idirafter")
        return Home(unit.source, (*SYSTEM_FOLDERS, *self.toolchain_folders(unit), *named))

    def _flags(self, unit: Unit, target: Architecture) -> list[str]:
        return [*device_flags(unit, target), f"-idirafter{self.installation.include}", *FIRST_ERROR_ONLY]

    def _run(self, unit: Unit, flags: list[str]) -> subprocess.CompletedProcess[str]:
        if not unit.source.is_file():
            raise Failure("the file does not exist. If the build generates it, build first")
        if not unit.directory.is_dir():
            raise Failure(f"its command runs in {unit.directory}, which does not exist")
        return subprocess.run(
            [self.clang.program, *flags, "-xcuda", unit.source],
            cwd=unit.directory,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            check=False,
        )

    def list_inputs(self, unit: Unit, target: Architecture) -> frozenset[Path]:
        """By preprocessing alone. Empty if even that fails."""
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            depfile = Path(folder, "inputs")
            try:
                self._run(unit, [*self._flags(unit, target), "-M", "-MG", "-MT", "out", "-MF", str(depfile)])
            except Failure:
                return frozenset()
            return frozenset(map(real_path, read_depfile(depfile, unit.directory)))

    def _key(self, unit: Unit, flags: list[str]) -> list[str]:
        return [self.installation.version, self.clang.banner, str(unit.directory), str(unit.source), *flags]

    def digest_of_own_code(self, unit: Unit, target: Architecture) -> str:
        """Equal for two architectures if all that is not the toolchain's is, once preprocessed."""
        flags = [*self._flags(unit, target), "-E"]
        key = self._key(unit, flags)
        if self.cache and (known := self.cache.load(key)):
            return str(known[0]["digest"])
        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            depfile = Path(folder, "inputs")
            started = time.time_ns()
            done = self._run(unit, [*flags, "-MD", "-MT", "out", "-MF", str(depfile)])
            inputs = read_depfile(depfile, unit.directory)
        if done.returncode:
            return f"rejected for {target}"
        foreign = tuple(f"{folder}/" for folder in self.toolchain_folders(unit))
        _, *pieces = LINE_MARKER.split(done.stdout)
        own = [
            text
            for name, text in zip(pieces[::2], pieces[1::2], strict=True)
            if not str(real_path(os.path.join(unit.directory, name))).startswith(foreign)
        ]
        digest = hashlib.sha256("".join(own).encode()).hexdigest()
        if self.cache and inputs:
            self.cache.store(key, {"digest": digest}, inputs, started)
        return digest

    def compile(self, unit: Unit, target: Architecture, edited: dict[Path, bytes]) -> Compilation:
        """`edited` stands in for the files that it names."""
        try:
            return self._compile(unit, target, edited)
        except (Failure, OSError) as failure:
            return Compilation(unit, target, error=str(failure))

    def _compile(self, unit: Unit, target: Architecture, edited: dict[Path, bytes]) -> Compilation:
        def finished(result: Json, inputs: list[str], cached: bool) -> Compilation:
            kernels = read_kernels(result["report"], self.home(unit))
            paths = frozenset(real_path(name) for name in inputs if name != plugin)
            return Compilation(unit, target, kernels, paths, result["rules"], cached=cached)

        plugin = str(self.installation.plugin)
        flags = [*self._flags(unit, target), f"-fpass-plugin={plugin}", *ANALYSE_ONLY]
        flags += [f"-mllvm={option}" for option in unit.plugin_options]
        key = self._key(unit, flags)
        cache = None if edited else self.cache
        if cache and (known := cache.load(key)):
            return finished(*known, cached=True)

        with tempfile.TemporaryDirectory(dir=self.work) as folder:
            depfile = Path(folder, "inputs")
            flags += substitutions(unit, flags, edited, self.work)
            flags += [f"-mllvm=-warpfence-report={folder}", "-MD", "-MT", "out", "-MF", str(depfile)]
            started = time.time_ns()
            done = self._run(unit, flags)
            inputs = read_depfile(depfile, unit.directory)
            result = read_reports(Path(folder))
        if not result:
            return Compilation(
                unit, target, inputs=frozenset(map(real_path, inputs)), error=first_error(done)
            )
        if cache and inputs:
            cache.store(key, result, [*inputs, plugin], started)
        return finished(result, inputs or [str(unit.source)], cached=False)
