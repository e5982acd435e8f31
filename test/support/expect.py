"""Holds one test kernel to the plugin's contract. lit runs it as %repairs, %warns and %leaves_alone.

Options with two dashes go to ptxrun and the others to clang. The plugin's messages and the executor's view of
the result are printed, for FileCheck.
"""

import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

WIDEST_FIRST = ("cluster", "block", "named", "warp")
NO_LAYOUT = ("-mllvm", "-warpfence-layout=off")


def require(condition: object, problem: str) -> None:
    if not condition:
        sys.exit(f"FAILED: {problem}")


def call(command: list[str], text: str = "") -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    require(done.returncode == 0, f"{shlex.join(command)}\n{done.stdout}{done.stderr}")
    return done


def barrier_counts(report: str) -> list[int]:
    """For each width, the barriers that were that wide or wider."""
    counts = dict(re.findall(r"(\w+)=(\d+)", report))
    return list(accumulate(int(counts[width]) for width in WIDEST_FIRST))


@dataclass
class Build:
    path: Path
    messages: str

    def has_code_of(self, other: "Build") -> bool:
        return self.path.read_bytes() == other.path.read_bytes()

    def warns(self) -> bool:
        return "warning: warpfence" in self.messages


@dataclass
class Test:
    source: str
    stem: str
    arch: str
    options: list[str]

    def clang(self) -> list[str]:
        flags = [option for option in self.options if not option.startswith("--")]
        common = [f"--cuda-gpu-arch={self.arch}", "-O2", "-gline-tables-only", "-fno-caret-diagnostics"]
        return [*shlex.split(os.environ["WARPFENCE_PTX"]), *common, *flags, self.source]

    def strictness(self) -> list[str]:
        return ["-warpfence-strict"] if "--strict" in self.options else []

    def build(self, name: str, *flags: str) -> Build:
        path = Path(f"{self.stem}.{name}.ptx")
        return Build(path, call([*self.clang(), *flags, "-o", str(path)]).stderr)

    def build_with_plugin(self, name: str, *flags: str) -> Build:
        strict = [word for option in self.strictness() for word in ("-mllvm", option)]
        plugin = [
            f"-fpass-plugin={os.environ['WARPFENCE_PLUGIN']}",
            "-Rpass=warpfence",
            "-Rpass-missed=warpfence",
        ]
        return self.build(name, *plugin, *strict, *flags)

    def ptxrun(self, build: Build, *options: str) -> list[str]:
        return ["ptxrun", str(build.path), *(o for o in self.options if o.startswith("--")), *options]

    def run(self, build: Build, *options: str) -> str:
        return call(self.ptxrun(build, *options)).stdout

    def check_left_alone(self, correct: Build, *flags: str) -> None:
        again = self.build_with_plugin("again", *NO_LAYOUT, *flags)
        require(again.has_code_of(correct), f"correct code was changed\n{again.messages}")
        require("warpfence" not in again.messages, f"correct code is not called clean\n{again.messages}")

    def check_second_run_changes_nothing(self) -> None:
        opt = [
            *shlex.split(os.environ["WARPFENCE_OPT"]),
            "-passes=warpfence,verify",
            *self.strictness(),
            "-S",
        ]
        module = call([*self.clang(), "-emit-llvm", "-Xclang", "-disable-llvm-passes", "-o", "-"]).stdout
        once = call(opt, module).stdout
        twice = call(opt, once)
        unchanged = call([*opt, "-warpfence-mode=off"], once).stdout
        require(twice.stdout == unchanged, "a second run changed the plugin's own output")
        require(not twice.stderr, f"a second run warned\n{twice.stderr}")

    def repairs(self, fault: str) -> None:
        plain, reference = self.build("plain"), self.build("reference", "-DREFERENCE")
        self.run(plain, f"--expect={fault}")
        allowed = barrier_counts(self.run(reference))

        repaired = self.build_with_plugin("repaired")
        print(repaired.messages, end="")
        require("remark: warpfence" in repaired.messages, "no repair was reported")
        require(not repaired.warns(), f"a hazard was left in\n{repaired.messages}")
        report = self.run(repaired, f"--same-as={reference.path}")
        print(report, end="")
        self.run(repaired, f"--same-as={reference.path}", "--schedule=reverse")
        used = barrier_counts(report)
        require(
            all(a <= b for a, b in zip(used, allowed, strict=True)), f"{used} barriers where {allowed} do"
        )
        call(["ptxas", f"-arch={self.arch}", "-O0", str(repaired.path), "-o", f"{self.stem}.cubin"])

        checked = self.build_with_plugin("checked", "-mllvm", "-warpfence-mode=check")
        require(checked.warns() and checked.has_code_of(plain), "check mode must warn and change nothing")
        self.check_left_alone(reference, "-DREFERENCE")
        self.check_second_run_changes_nothing()

    def warns(self, fault: str) -> None:
        self.run(self.build("plain"), f"--expect={fault}")
        result = self.build_with_plugin("warned")
        print(result.messages, end="")
        require(result.warns(), f"no warning\n{result.messages}")
        report = subprocess.run(self.ptxrun(result), capture_output=True, text=True, check=False).stdout
        require(
            not re.search("^(deadlock|barrier|unsupported):", report, re.MULTILINE),
            f"harm was done\n{report}",
        )

    def leaves_alone(self) -> None:
        plain = self.build("plain")
        self.run(plain)
        self.check_left_alone(plain)


def main(source: str, stem: str, arch: str, expectation: str, *options: str) -> None:
    if expectation == "leaves_alone":
        Test(source, stem, arch, list(options)).leaves_alone()
    elif expectation == "warns":
        Test(source, stem, arch, list(options[1:])).warns(options[0])
    else:
        Test(source, stem, arch, list(options[1:])).repairs(options[0])


if __name__ == "__main__":
    main(*sys.argv[1:])
