"""Compiles a batch of kernels with and without the plugin, runs them, and names what happened to each."""

import re
import subprocess
import tempfile
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from render import HEADER, as_drawn, as_plainly_read, launch_options
from tree import Kernel, has_one_reading

HAZARDS = {"race", "async", "proxy", "dsmem", "mbarrier"}
# Every other outcome is a failure.
ACCEPTABLE = {
    "correct-untouched",
    "correct-incomplete",
    "correct-repaired",
    "correct-warned",
    "faulty-repaired",
    "faulty-incomplete",
    "faulty-warned",
}
COMPILE_SECONDS = 300


class PluginFailure(Exception):
    pass


@dataclass(frozen=True)
class Tools:
    clang: list[str]  # compiles CUDA to PTX
    plugin: list[str]  # the options that add the plugin
    ptxrun: Path


@dataclass
class Run:
    result: str
    digest: str
    log: str
    messages: str = ""


@dataclass(frozen=True)
class Outcome:
    kind: str
    evidence: str


def execute(tools: Tools, ptx: Path, kernels: Sequence[Kernel]) -> list[Run]:
    batch = ptx.with_suffix(".batch")
    launches = (launch_options(kernel, f"k{index}") for index, kernel in enumerate(kernels))
    batch.write_text("\n".join(launches))
    done = subprocess.run(
        [tools.ptxrun, ptx, f"--batch={batch}"], capture_output=True, text=True, check=False
    )
    reports = re.findall(
        r"^kernel: \w+\n(.*?)^digest: (\w+)\nresult: (\w+)$", done.stdout, re.MULTILINE | re.DOTALL
    )
    if len(reports) != len(kernels):
        raise RuntimeError(f"ptxrun stopped early: {done.stderr}")
    return [Run(result, digest, log) for log, digest, result in reports]


def build_and_run(
    tools: Tools, kernels: Sequence[Kernel], render: Callable[[Kernel, str], list[str]], flags: list[str]
) -> list[Run]:
    lines, first_lines = list(HEADER), []
    for index, kernel in enumerate(kernels):
        first_lines.append(len(lines) + 1)
        lines += render(kernel, f"k{index}")
    with tempfile.TemporaryDirectory() as folder:
        source, ptx = Path(folder, "kernels.cu"), Path(folder, "kernels.ptx")
        source.write_text("\n".join(lines))
        command = [
            *tools.clang,
            *flags,
            "-fno-caret-diagnostics",
            "-fno-crash-diagnostics",
            source.name,
            "-o",
            ptx.name,
        ]
        try:
            done = subprocess.run(
                command, cwd=folder, capture_output=True, text=True, timeout=COMPILE_SECONDS, check=False
            )
        except subprocess.TimeoutExpired as error:
            raise PluginFailure("the compiler did not finish") from error
        if done.returncode:
            raise PluginFailure(done.stderr[-2000:])
        runs = execute(tools, ptx, kernels)
    for message in re.finditer(r"^kernels\.cu:(\d+):.*warpfence.*\n", done.stderr, re.MULTILINE):
        runs[bisect_right(first_lines, int(message[1])) - 1].messages += message[0]
    return runs


def verdict_of(messages: str) -> str:
    marks = (("warning:", "warned"), ("-Rpass-missed", "incomplete"), ("inserted", "repaired"))
    return next((verdict for mark, verdict in marks if mark in messages), "untouched")


def classify(before: Run, after: Run, reading: Run | None) -> str:
    verdict = verdict_of(after.messages)
    if before.result not in {"clean", *HAZARDS}:
        return "invalid-kernel"
    if after.result not in {"clean", *HAZARDS}:
        return f"caused-{after.result}"
    if before.result == "clean":
        return (
            f"correct-{verdict}"
            if after.result == "clean" and after.digest == before.digest
            else "changed-result"
        )
    if verdict in ("warned", "incomplete"):
        return f"faulty-{verdict}"
    if after.result != "clean" or verdict == "untouched":
        return f"missed-{before.result if after.result == 'clean' else after.result}"
    if reading and reading.result == "clean" and reading.digest != after.digest:
        return "not-the-plain-reading"
    return "faulty-repaired"


def try_kernels(tools: Tools, kernels: Sequence[Kernel], level: str) -> list[Outcome]:
    remarks = ["-gline-tables-only", "-Rpass=warpfence", "-Rpass-missed=warpfence"]
    try:
        after = build_and_run(tools, kernels, as_drawn, [level, *tools.plugin, *remarks])
    except PluginFailure as failure:
        if len(kernels) == 1:
            return [Outcome("compiler-failed", str(failure))]
        half = len(kernels) // 2
        return try_kernels(tools, kernels[:half], level) + try_kernels(tools, kernels[half:], level)
    # Unoptimised, since the optimiser can erase a race.
    before = build_and_run(tools, kernels, as_drawn, ["-O0"])
    mended = [
        kernel
        for kernel, old, new in zip(kernels, before, after, strict=True)
        if old.result != "clean" and new.result == "clean" and has_one_reading(kernel)
    ]
    readings = dict(zip(mended, build_and_run(tools, mended, as_plainly_read, ["-O0"]), strict=True))
    return [
        Outcome(classify(old, new, readings.get(kernel)), new.messages + new.log)
        for kernel, old, new in zip(kernels, before, after, strict=True)
    ]
