"""Compiles many kernels as one file, and runs their launches as one batch of the executor."""

import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from launches import Launch, launch_options
from render import HEADER
from tree import Kernel, Shape

COMPILE_SECONDS = 300
# Several times what the longest kernel takes. Enough reports that those on global memory hide no others.
EXECUTOR_LIMITS = ("--steps=100000000", "--reports=200")

# Both tools free and take megabytes for each kernel, which malloc would hand back to the system every time.
ENVIRONMENT = os.environ | {"MALLOC_TRIM_THRESHOLD_": str(1 << 28), "MALLOC_MMAP_THRESHOLD_": str(1 << 25)}


class BuildFailure(Exception):
    pass


@dataclass(frozen=True)
class Tools:
    clang: list[str]  # compiles CUDA to PTX
    plugin: list[str]  # the options that add the plugin
    ptxrun: Path


@dataclass(frozen=True)
class Report:
    """What the plugin's JSON report says of one kernel."""

    verdict: str
    is_proved: bool
    is_packed: bool
    may_pack: bool  # it has a remark on its layout, such as what `always` would save
    shapes: tuple[Shape, ...]
    messages: tuple[str, ...]


@dataclass(frozen=True)
class Run:
    result: str
    digest: str
    log: str


@dataclass
class Build:
    ptx: str = ""
    reports: dict[int, Report] = field(default_factory=dict)


def read_report(kernel: dict[str, Any]) -> Report:
    memory = kernel["shared_memory"]
    blocks = (launch["block"] for launch in kernel.get("launches", []))
    return Report(
        kernel["verdict"],
        kernel.get("assurance") == "proved",
        bool(memory) and memory["bytes_after"] < memory["bytes_before"],
        any(finding["rule"] == "layout" for finding in kernel["findings"]),
        tuple(dict.fromkeys((x, y, z) for x, y, z in blocks)),
        tuple(finding["message"] for finding in kernel["findings"]),
    )


def compile_kernels(
    tools: Tools, kernels: Mapping[int, Kernel], render: Callable[[Kernel, str], list[str]], flags: list[str]
) -> Build:
    """Kernel 7 is named `k7`. With the plugin, `flags` must ask for a report in the current folder."""
    if not kernels:
        return Build()
    lines = [line for index, kernel in kernels.items() for line in render(kernel, f"k{index}")]
    quiet = ["-w", "-fno-caret-diagnostics", "-fno-crash-diagnostics", "-fno-verbose-asm"]
    command = [*tools.clang, *flags, *quiet, "kernels.cu", "-o", "-"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernels.cu").write_text("\n".join([*HEADER, *lines]))
        try:
            done = subprocess.run(
                command,
                cwd=folder,
                env=ENVIRONMENT,
                capture_output=True,
                text=True,
                timeout=COMPILE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired as error:
            raise BuildFailure("the compiler did not finish") from error
        if done.returncode:
            raise BuildFailure(done.stderr[-2000:])
        reported = [
            kernel
            for path in Path(folder).glob("*.json")
            for kernel in json.loads(path.read_text())["kernels"]
        ]
    return Build(done.stdout, {int(kernel["symbol"][1:]): read_report(kernel) for kernel in reported})


def code_by_kernel(ptx: str) -> dict[int, str]:
    """Each kernel's PTX and its callees', less the numbers that depend on what else is in the file."""
    code: dict[int, str] = defaultdict(str)
    plain = re.sub(r"(\$L__BB|__local_depot|callseq )\d+", r"\1", ptx)
    definition = r"^(?:\.\w+ )*\.(?:entry|func)\b[^\n]*?k(\d+)[^;{]*\{$.*?^\}$"
    for function in re.finditer(definition, plain, re.MULTILINE | re.DOTALL):
        code[int(function[1])] += function[0]
    return code


def run_kernels(
    tools: Tools, build: Build, kernels: Mapping[int, Kernel], launches: Mapping[int, Sequence[Launch]]
) -> dict[int, dict[Launch, Run]]:
    order = [(index, launch) for index, wanted in launches.items() for launch in wanted]
    runs: dict[int, dict[Launch, Run]] = {index: {} for index in launches}
    if not order:
        return runs
    with tempfile.TemporaryDirectory() as folder:
        ptx, batch = Path(folder, "kernels.ptx"), Path(folder, "batch")
        ptx.write_text(build.ptx)
        batch.write_text("\n".join(launch_options(kernels[k], f"k{k}", launch) for k, launch in order))
        command = [str(tools.ptxrun), str(ptx), f"--batch={batch}", *EXECUTOR_LIMITS]
        done = subprocess.run(command, env=ENVIRONMENT, capture_output=True, text=True, check=False)
    reports = re.findall(
        r"^kernel: \w+\n(.*?)^digest: (\w+)\nresult: (\w+)$", done.stdout, re.MULTILINE | re.DOTALL
    )
    if len(reports) != len(order):
        raise RuntimeError(f"ptxrun stopped early: {done.stderr}")
    for (index, launch), (log, digest, result) in zip(order, reports, strict=True):
        runs[index][launch] = Run(result, digest, log)
    return runs
