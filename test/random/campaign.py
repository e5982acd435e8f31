"""Tries the plugin on random kernels, prints how many ended which way, and shrinks those that failed."""

import argparse
import json
import os
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, replace
from pathlib import Path

from batch import Tools
from generate import generate
from launches import launch_options
from outcomes import Severity, severity_of
from render import HEADER, as_drawn
from tree import Kernel, smaller_kernels
from trial import try_kernels

BATCH = 50
SHRINK_BATCH = 3
LEVELS = ("-O1", "-O3", "-O0", "-O2")
HEADINGS = {
    Severity.ACCEPTABLE: "acceptable",
    Severity.MISS: "misses",
    Severity.HARM: "harm",
    Severity.INVALID: "invalid",
}
INTERRUPTED = 130


@dataclass(frozen=True)
class Entry:
    """A line of the log."""

    seed: int
    kind: str
    marks: Sequence[str]


def level_of(seed: int) -> str:
    return LEVELS[seed // BATCH % len(LEVELS)]


def try_seeds(tools: Tools, seeds: Sequence[int]) -> list[Entry]:
    outcomes = try_kernels(tools, [generate(seed) for seed in seeds], level_of(seeds[0]))
    return [Entry(seed, each.finding.kind, each.marks) for seed, each in zip(seeds, outcomes, strict=True)]


def run_seeds(tools: Tools, seeds: Iterable[int], jobs: int, log: Path, entries: dict[int, Entry]) -> None:
    """Adds to `entries` and to the log as each batch ends."""
    batches: dict[int, list[int]] = defaultdict(list)
    for seed in seeds:
        batches[seed // BATCH].append(seed)
    pool = ThreadPoolExecutor(jobs)
    try:
        for batch in as_completed([pool.submit(try_seeds, tools, batch) for batch in batches.values()]):
            with log.open("a") as file:
                file.write("".join(f"{json.dumps(vars(entry))}\n" for entry in batch.result()))
            entries.update((entry.seed, entry) for entry in batch.result())
            if sys.stderr.isatty():
                print(f"{len(entries)} kernels", end="\r", file=sys.stderr)
    finally:
        pool.shutdown(cancel_futures=True)


def shrunk(tools: Tools, kernel: Kernel, kind: str, level: str) -> Kernel:
    """After an edit that keeps the failure it goes on from there, as those before have just been tried."""
    position = tried = 0
    candidates = smaller_kernels(kernel)
    while tried < len(candidates):
        position %= len(candidates)
        batch = candidates[position : position + SHRINK_BATCH]
        kinds = [outcome.finding.kind for outcome in try_kernels(tools, batch, level)]
        if kind in kinds:
            kernel = batch[kinds.index(kind)]
            candidates = smaller_kernels(kernel)
            position, tried = position + kinds.index(kind), 0
        else:
            position, tried = position + len(batch), tried + len(batch)
    return kernel


def shrunk_example(tools: Tools, seed: int, kind: str) -> str:
    level = level_of(seed)
    kernel = shrunk(tools, generate(seed), kind, level)
    (outcome,) = try_kernels(replace(tools, clang=[*tools.clang, "-gline-tables-only"]), [kernel], level)
    notes = [f"{outcome.finding.kind}, from seed {seed} at {level} with -warpfence-layout={outcome.layout}"]
    if outcome.finding.launch:
        notes.append(f"ptxrun {launch_options(kernel, 'k0', outcome.finding.launch)}")
    notes += [*outcome.messages, *outcome.finding.log.splitlines()]
    # The notes come last so that their line numbers hold.
    return "\n".join([*HEADER, *as_drawn(kernel, "k0"), *(f"// {note}" for note in notes), ""])


def seeds_by_kind(entries: Mapping[int, Entry]) -> dict[str, list[int]]:
    seeds: dict[str, list[int]] = defaultdict(list)
    for seed in sorted(entries):
        seeds[entries[seed].kind].append(seed)
    return dict(sorted(seeds.items()))


def print_summary(entries: Mapping[int, Entry], failures: Sequence[str]) -> None:
    marks = Counter(mark for entry in entries.values() for mark in entry.marks)
    counts = (f"{marks[mark]} {mark}" for mark in ("proved", "packed by auto", "packed by always"))
    print(f"{len(entries)} kernels: {', '.join(counts)}")
    for severity, heading in HEADINGS.items():
        kinds = {
            kind: seeds for kind, seeds in seeds_by_kind(entries).items() if severity_of(kind) == severity
        }
        print(f"{heading}: {sum(map(len, kinds.values()))}")
        for kind, seeds in kinds.items():
            examples = f"  FAILED: seeds {' '.join(map(str, seeds[:10]))}" if kind in failures else ""
            print(f"{len(seeds):7}  {kind}{examples}")
    sys.stdout.flush()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=8 * BATCH)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument(
        "--log", type=Path, help="records each seed; those that it holds are not run again, but are counted"
    )
    parser.add_argument("--examples", type=int, default=1, help="how many of each kind of failure to shrink")
    parser.add_argument(
        "--also", action="append", default=[], metavar="OUTCOME", help="count it as a failure"
    )
    parser.add_argument("--harm-only", action="store_true", help="do not count misses as failures")
    parser.add_argument(
        "--option", action="append", default=[], help="for the plugin: --option=-warpfence-..."
    )
    parser.add_argument("--build", type=Path, required=True, help="the folder of libwarpfence.so and ptxrun")
    parser.add_argument("--plugin", type=Path, help="in place of that folder's")
    parser.add_argument("clang", nargs="+", help="after --, the command that compiles CUDA to PTX for sm_90a")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    plugin = (arguments.plugin or arguments.build / "libwarpfence.so").resolve()
    options = [word for option in arguments.option for word in ("-mllvm", option)]
    tools = Tools(
        arguments.clang, [f"-fpass-plugin={plugin}", *options], arguments.build.resolve() / "ptxrun"
    )
    log = arguments.log or Path(os.devnull)
    logged = (Entry(**json.loads(line)) for line in (log.read_text().splitlines() if log.exists() else ()))
    entries = {entry.seed: entry for entry in logged}
    seeds = [
        seed for seed in range(arguments.first, arguments.first + arguments.count) if seed not in entries
    ]
    interrupted = False
    try:
        run_seeds(tools, seeds, arguments.jobs, log, entries)
    except KeyboardInterrupt:
        interrupted = True

    least = Severity.HARM if arguments.harm_only else Severity.MISS
    found = seeds_by_kind(entries)
    failures = [kind for kind in found if severity_of(kind) >= least or kind in arguments.also]
    print_summary(entries, failures)
    if interrupted:
        return INTERRUPTED
    for kind in failures:
        for seed in found[kind][: arguments.examples]:
            print(f"\n{shrunk_example(tools, seed, kind)}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
