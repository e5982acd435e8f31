"""Draws small kernels with their launches, of which some misuse a barrier, a mask or shared memory, or hand
data to another block with a step left out. The executor says which are at fault.

A kernel that it finds clean must get no warning of misuse. One that it does not must get a warning under a
rule of its family, or be clean once repaired.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

LAUNCH_HEADER = Path(__file__).parent.parent / "misuse" / "Inputs" / "launch.cuh"
HANGS = frozenset({"barrier-count", "deadlock"})
MISUSES = HANGS | {"divergent-barrier", "warp-mask", "out-of-bounds", "misaligned", "uninitialised-read"}


@dataclass(frozen=True)
class Drawn:
    body: str
    rules: frozenset[str] = frozenset()  # under which a warning may stand for a repair
    grid: int = 1
    size: int = 4


Family = Callable[[random.Random, int], Drawn]


def near(draw: random.Random, right: int, *steps: int) -> int:
    """Right half of the time."""
    return right + draw.choice([0] * len(steps) + list(steps))


def skipped_barrier(draw: random.Random, threads: int) -> Drawn:
    size = near(draw, threads * draw.randint(1, 2), -32, -5, 32)
    guarded = draw.choice(
        [
            "if (T < n) { out[T] = in[T]; __syncthreads(); }",
            "for (int i = T; i < n; i += blockDim.x) { out[i] = in[i]; __syncthreads(); }",
            "if (T >= n) return; __syncthreads();",
        ]
    )
    return Drawn(f"{guarded} scratch[T] = 1; __syncthreads();", frozenset({"divergent-barrier"}), size=size)


def named_barrier(draw: random.Random, threads: int) -> Drawn:
    members = 32 * draw.randint(2, threads // 32)
    first, second = near(draw, members, 32), near(draw, members, 32, 64)
    body = f"if (T < 32) named_arrive(1, {first}); else if (T < {members}) named_sync(1, {second});"
    return Drawn(body, HANGS)


def ring(draw: random.Random, threads: int) -> Drawn:
    stages, step = draw.randint(1, 3), draw.choice([1, 32])
    fault = draw.choice(["", "", "", "count", "parity", "rounds"])
    arrivals = (threads - 32) // step + (fault == "count")
    slot, lap = f"k % {stages}", f"k / {stages}"
    body = f"""__shared__ Mbarrier full[{stages}], empty[{stages}];
  if (T < {stages}) mbarrier_init(&full[T], 32), mbarrier_init(&empty[T], {arrivals});
  __syncthreads();
  if (T < 32)
    for (int k = 0; k < n; ++k) {{
      mbarrier_wait(&empty[{slot}], ({lap} + {int(fault != "parity")}) & 1);
      mbarrier_arrive(&full[{slot}]);
    }}
  else
    for (int k = 0; k < n + {int(fault == "rounds")}; ++k) {{
      mbarrier_wait(&full[{slot}], {lap} & 1);
      __syncwarp();
      if (T % {step} == 0) mbarrier_arrive(&empty[{slot}]);
    }}"""
    return Drawn(body, HANGS, size=draw.randint(1, 7))


def masked_sum(draw: random.Random, _: int) -> Drawn:
    lanes = draw.choice([4, 8, 16])
    mask, widest = (1 << near(draw, lanes, -1, lanes)) - 1, near(draw, lanes // 2, lanes // 2)
    body = f"""int sum = in[T];
  if (T % 32 < {lanes})
    for (int by = {widest}; by; by /= 2) sum += __shfl_down_sync({mask}U, sum, by);
  __syncthreads();
  if (T % 32 == 0) out[T] = sum;"""
    return Drawn(body, frozenset({"warp-mask"}))


def stencil(draw: random.Random, threads: int) -> Drawn:
    radius = draw.randint(1, 3)
    length = threads + 2 * radius
    body = f"""__shared__ int s[{near(draw, length, -1, 2)}];
  for (int i = T; i < {length}; i += {threads}) s[i] = in[i];
  __syncthreads();
  for (int k = {near(draw, 0, -1, 1)}; k <= n; ++k) out[T] += s[T + k];"""
    return Drawn(body, frozenset({"out-of-bounds", "uninitialised-read"}), size=near(draw, 2 * radius, 1, -1))


def wide_access(draw: random.Random, threads: int) -> Drawn:
    offset = near(draw, 8, -4, 4, 8)
    # Two faults could cancel.
    declared = 8 if offset % 8 else draw.choice([1, 4, 8])
    body = f"""__shared__ __align__({declared}) char bytes[{threads * 8 + 16}];
  auto *wide = reinterpret_cast<long long *>(bytes + {offset});
  wide[T] = in[T] * 5000000000LL;
  __syncthreads();
  out[T] = wide[T ^ 1] >> 20;"""
    return Drawn(body, frozenset({"misaligned"} if offset % 8 else ()))


def partial_sums(draw: random.Random, threads: int) -> Drawn:
    warps = threads // 32
    body = f"""__shared__ int partial[32];
  if (T % 32 == 0 && T < n) partial[T / 32] = in[T];
  __syncthreads();
  if (T >= 32) return;
  int sum = partial[T];
  if (T >= {draw.choice([warps, warps, 32])}) sum = 0;
  for (int by = {draw.choice([1, 2, 16])}; by; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (T == 0) *out = sum;"""
    return Drawn(body, frozenset({"uninitialised-read"}), size=near(draw, threads, -40))


def handover(draw: random.Random, threads: int) -> Drawn:
    def step(text: str) -> str:
        return draw.choice([text, text, ""])

    def fence() -> str:
        return draw.choice(["__threadfence();"] * 3 + ["__threadfence_block();", ""])

    write = f"scratch[64 + blockIdx.x * {threads} + T] = in[blockIdx.x * {threads} + T]; "
    write += step("__syncthreads();")
    read = f"for (int b = 0; b < gridDim.x; ++b) sum += scratch[64 + b * {threads} + (T ^ 32)];"
    after_wait = step("__syncthreads();")
    forms = [
        f"""__shared__ bool last; {write}
  if (T == 0) {{ {fence()} last = atomicAdd(scratch, 1) == gridDim.x - 1; {fence()} }}
  __syncthreads();
  if (last) {{ int sum = 0; {read} out[T] = sum; }}""",
        f"""{write}
  if (T == 0) {{
    {fence()} atomicAdd(scratch, 1); while (*(volatile int *)scratch < gridDim.x) {{}} {fence()}
  }}
  {after_wait} int sum = 0; {read} out[blockIdx.x * {threads} + T] = sum;""",
        f"""if (T == 0) {{ while (*(volatile int *)scratch != blockIdx.x) {{}} {fence()} }}
  {after_wait} out[T] = out[T] * 3 + in[blockIdx.x]; {step("__syncthreads();")}
  if (T == 0) {{ {fence()} atomicExch(scratch, blockIdx.x + 1); }}""",
    ]
    # A barrier between a wait and what may be a signal is not proven safe.
    rules = frozenset(() if after_wait else {"between-blocks"})
    return Drawn(draw.choice(forms), rules, grid=draw.randint(2, 3))


FAMILIES: list[Family] = [
    skipped_barrier,
    named_barrier,
    ring,
    masked_sum,
    stencil,
    wide_access,
    partial_sums,
    handover,
]


@dataclass(frozen=True)
class Kernel:
    family: str
    threads: int
    drawn: Drawn

    def source(self, seed: int) -> str:
        launch = f"k{seed}_, {self.drawn.grid}, {self.threads}, {self.drawn.size}"
        return f"LAUNCHED({launch}) {{\n  {self.drawn.body}\n}}\n"

    def options(self, seed: int) -> str:
        buffers = "--arg=ints:1024 --arg=zeros:1024 --arg=zeros:1024"
        launch = f"--grid={self.drawn.grid} --block={self.threads} {buffers} --arg={self.drawn.size}"
        return f"--kernel=k{seed}_ {launch} --undefined"


def draw_kernel(seed: int) -> Kernel:
    draw = random.Random(seed)
    family, threads = FAMILIES[seed % len(FAMILIES)], draw.choice([64, 96, 128])
    return Kernel(family.__name__, threads, family(draw, threads))


def results_of(folder: Path, clang: list[str], ptxrun: Path) -> list[str]:
    """Builds and runs the kernels in the folder."""
    build = [*clang, "-w", "-include", str(LAUNCH_HEADER), "kernels.cu", "-o", "kernels.ptx"]
    subprocess.run(build, cwd=folder, check=True)
    run = [str(ptxrun), "kernels.ptx", "--batch=batch"]
    output = subprocess.run(run, cwd=folder, capture_output=True, text=True, check=False).stdout
    return re.findall(r"^result: (\w+)$", output, re.MULTILINE)


def outcome_of(kernel: Kernel, before: str, after: str, warnings: set[str]) -> str:
    if before == "clean":
        return "FALSE-WARNING" if warnings & MISUSES else "right" if after == "clean" else "HARMED"
    if warnings & kernel.drawn.rules:
        return "warned"
    return "repaired" if after == "clean" and not warnings else "MISSED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=96)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("clang", nargs="+", help="compiles CUDA to PTX")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    kernels = {seed: draw_kernel(seed) for seed in seeds}
    ptxrun, plugin = arguments.build.resolve() / "ptxrun", arguments.build.resolve() / "libwarpfence.so"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "kernels.cu").write_text("".join(kernel.source(seed) for seed, kernel in kernels.items()))
        (folder / "batch").write_text("\n".join(kernel.options(seed) for seed, kernel in kernels.items()))
        # Unoptimised, since the optimiser can erase a fault.
        clang = [*arguments.clang, "-O0"]
        before = results_of(folder, clang, ptxrun)
        # The executor goes by the letter.
        options = [f"-fpass-plugin={plugin}", "-mllvm", "-warpfence-report=.", "-mllvm", "-warpfence-strict"]
        after = results_of(folder, [*clang, *options], ptxrun)
        findings = {
            report["symbol"]: report["findings"]
            for path in folder.glob("*.json")
            for report in json.loads(path.read_text())["kernels"]
        }
    counts: Counter[tuple[str, str]] = Counter()
    for (seed, kernel), old, new in zip(kernels.items(), before, after, strict=True):
        unsafe = [finding for finding in findings[f"k{seed}_"] if finding["status"] == "unsafe"]
        outcome = outcome_of(kernel, old, new, {finding["rule"] for finding in unsafe})
        counts[kernel.family, outcome] += 1
        if outcome.isupper():
            print(f"{outcome}: {old} before, {new} after", kernel.source(seed), sep="\n", end="")
            print(*(finding["message"] for finding in unsafe), sep="\n")
    for (family, outcome), count in sorted(counts.items()):
        print(f"{family}: {count} {outcome}")
    return int(any(outcome.isupper() for _, outcome in counts))


if __name__ == "__main__":
    sys.exit(main())
