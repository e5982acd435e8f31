"""Measures warpfence on the CUDA files of a compile_commands.json: noise, misses, time and scaling."""

import argparse
import json
import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

sys.path.insert(1, str(Path(__file__).resolve().parent.parent))

from executor import Executor
from scaling import SHAPES, measure_growth
from survey import Settings, Survey, survey_unit
from table import format_table
from toolchain import Toolchain
from warpfence.database import Unit, read_database
from warpfence.failure import Failure

DETAILS_VERSION = 1


def count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a regular expression: {error}") from error


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/measure", description=__doc__)
    add = parser.add_argument
    add("database", type=Path, help="a compile_commands.json with clang or nvcc commands")
    add("--plugin", type=Path, default=Path("build/libwarpfence.so"), help="default: %(default)s")
    add("--clang", default="clang++-22", help="opt and libLLVM come from its LLVM (default: %(default)s)")
    add("--only", type=pattern, default="", metavar="REGEX", help="only the files whose path matches")
    add("--mutants", type=count, default=4, metavar="N", help="at most N a kernel (default: %(default)s)")
    add("--launches", type=Path, metavar="FILE", help="how to run kernels, so that mutants can be judged")
    add("--judged-only", action="store_true", help="mutate only kernels that the executor can run")
    add("--repeats", type=count, default=3, metavar="N", help="timing runs, or 0 (default: %(default)s)")
    add("--scaling", action="store_true", help="also time generated kernels of growing size")
    add("--cache", type=Path, metavar="DIR", help="keep parsed files here; empty it when a header changes")
    add("--details", type=Path, metavar="FILE", help="write every kernel's and mutant's result as JSON")
    add("-j", "--jobs", type=count, default=os.cpu_count(), metavar="N", help="files at a time")
    return parser.parse_args()


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def survey_all(tools: Toolchain, settings: Settings, units: list[Unit], jobs: int) -> list[Survey]:
    pool = ThreadPoolExecutor(max(1, jobs))
    try:
        futures = [pool.submit(survey_unit, tools, settings, unit) for unit in units]
        for done, future in enumerate(as_completed(futures), 1):
            survey = future.result()
            mutants = sum(len(kernel.mutants) for kernel in survey.kernels)
            summary = survey.failure or f"{len(survey.kernels)} kernels, {mutants} mutants"
            progress(f"[{done}/{len(units)}] {survey.source}: {summary}")
        return [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)


def measure(arguments: argparse.Namespace, work: Path) -> bool:
    """Prints the table, and says whether every file could be measured."""
    entries = [
        entry for entry in read_database(arguments.database) if arguments.only.search(str(entry.source))
    ]
    units = list(dict.fromkeys(entry.unit() for entry in entries))
    if not units:
        raise Failure(f"{arguments.database} has no CUDA file to measure")
    tools = Toolchain(arguments.clang, arguments.plugin, work)
    executor = (
        Executor(tools, arguments.plugin.with_name("ptxrun"), arguments.launches)
        if arguments.launches
        else None
    )

    # A child's peak memory starts from its parent's, so this comes before any module is loaded here.
    growths = []
    for shape in SHAPES if arguments.scaling else ():
        progress(f"scaling: {shape}")
        growths.append(measure_growth(tools, shape, max(1, arguments.repeats)))

    settings = Settings(executor, arguments.mutants, arguments.judged_only, arguments.repeats)
    surveys = survey_all(tools, settings, units, arguments.jobs)
    print(format_table(surveys, growths))
    if arguments.details:
        details = {"version": DETAILS_VERSION, "files": [asdict(survey) for survey in surveys]}
        arguments.details.write_text(json.dumps(details, indent=1))
    return not any(survey.failure for survey in surveys)


def main() -> int:
    arguments = parse_arguments()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            return 0 if measure(arguments, arguments.cache or Path(scratch)) else 1
    except (Failure, OSError) as failure:
        progress(f"error: {failure}")
        return 2
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
