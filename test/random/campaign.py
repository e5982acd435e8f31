"""Tries the plugin on random kernels, prints how many ended which way, and shrinks those that failed."""

import argparse
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from generate import generate
from render import HEADER, as_drawn, launch_options
from tree import Kernel, smaller_kernels
from trial import ACCEPTABLE, Outcome, Tools, try_kernels

BATCH = 100
SHRINK_BATCH = 24
LEVELS = ("-O1", "-O3", "-O0", "-O2")


def level_of(seed: int) -> str:
    return LEVELS[seed // BATCH % len(LEVELS)]


def try_seeds(tools: Tools, seeds: Sequence[int]) -> list[Outcome]:
    return try_kernels(tools, [generate(seed) for seed in seeds], level_of(seeds[0]))


def first_smaller(tools: Tools, kernel: Kernel, kind: str, level: str) -> Kernel | None:
    candidates = smaller_kernels(kernel)
    for start in range(0, len(candidates), SHRINK_BATCH):
        batch = candidates[start : start + SHRINK_BATCH]
        for candidate, outcome in zip(batch, try_kernels(tools, batch, level), strict=True):
            if outcome.kind == kind:
                return candidate
    return None


def shrunk_example(tools: Tools, seed: int, kind: str) -> str:
    kernel, level = generate(seed), level_of(seed)
    while smaller := first_smaller(tools, kernel, kind, level):
        kernel = smaller
    notes = [f"{kind}, from seed {seed} at {level}", f"ptxrun {launch_options(kernel, 'k0')}"]
    notes += try_kernels(tools, [kernel], level)[0].evidence.splitlines()
    # The notes come last so that their line numbers hold.
    return "\n".join([*HEADER, *as_drawn(kernel, "k0"), *(f"// {note}" for note in notes), ""])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=4 * BATCH)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--examples", type=int, default=1, help="how many of each kind of failure to shrink")
    parser.add_argument(
        "--also", action="append", default=[], metavar="OUTCOME", help="count it as a failure"
    )
    parser.add_argument(
        "--option", action="append", default=[], help="for the plugin: --option=-warpfence-..."
    )
    parser.add_argument("--build", type=Path, required=True, help="the folder of libwarpfence.so and ptxrun")
    parser.add_argument("clang", nargs="+", help="after --, the command that compiles CUDA to PTX")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    build = arguments.build.resolve()
    options = [word for option in arguments.option for word in ("-mllvm", option)]
    tools = Tools(arguments.clang, [f"-fpass-plugin={build / 'libwarpfence.so'}", *options], build / "ptxrun")
    batches: dict[int, list[int]] = defaultdict(list)
    for seed in range(arguments.first, arguments.first + arguments.count):
        batches[seed // BATCH].append(seed)

    seeds_by_kind: dict[str, list[int]] = defaultdict(list)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = pool.map(lambda seeds: try_seeds(tools, seeds), batches.values())
        for seeds, outcomes in zip(batches.values(), results, strict=True):
            for seed, outcome in zip(seeds, outcomes, strict=True):
                seeds_by_kind[outcome.kind].append(seed)
            if sys.stderr.isatty():
                print(f"{seeds[-1] + 1 - arguments.first} of {arguments.count}", end="\r", file=sys.stderr)

    failures = sorted(kind for kind in seeds_by_kind if kind not in ACCEPTABLE or kind in arguments.also)
    for kind, seeds in sorted(seeds_by_kind.items()):
        examples = f"  FAILED: seeds {' '.join(map(str, seeds[:10]))}" if kind in failures else ""
        print(f"{len(seeds):7}  {kind}{examples}", flush=True)
    for kind in failures:
        for seed in seeds_by_kind[kind][: arguments.examples]:
            print(f"\n{shrunk_example(tools, seed, kind)}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
