"""The command line of `warpfence check` and `warpfence fix`."""

import argparse
import io
import os
import sys
import tempfile
import traceback
from enum import IntEnum
from pathlib import Path

from . import architecture
from .acceptance import classify, format_baseline, read_baseline
from .cache import Cache, default_folder
from .checker import Checker
from .compiler import Compilation, Compiler
from .failure import Failure
from .files import Sources
from .findings import Finding, merge
from .fixer import Fixer, format_patch, write_files
from .flags import Flags, anchor_paths, expand_response_files, from_clang
from .installation import Installation
from .outcome import Outcome
from .page import format_page
from .rules import read_rules
from .sarif import format_sarif
from .selection import Selection, find_root, select
from .terminal import Progress, name_of, position, print_outcome, say
from .toolkit import find_clang, find_toolkit
from .wording import plural

USAGE = "warpfence check|fix [-p BUILD] [FILE...] [OPTION...] [-- CLANG-FLAGS]"
DESCRIPTION = """\
Finds missing synchronisation in CUDA that is built with nvcc or clang.

  check  print the findings
  fix    edit the source, compile again to confirm, and print what is left"""
EPILOG = """\
A comment `// warpfence: accept` on a finding's line lets it pass.

exit status:
  0  nothing is left
  1  a finding is left, or a part of a kernel could not be checked
  2  a file could not be checked, or the command could not run"""


class Status(IntEnum):
    NOTHING_LEFT = 0
    FINDINGS = 1
    NOT_CHECKED = 2
    INTERRUPTED = 130


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive number")
    return int(text)


def architecture_name(text: str) -> str:
    if text != "all" and not architecture.NAME.fullmatch(text):
        raise argparse.ArgumentTypeError(f"{text!r} is neither 'all' nor a name such as sm_90a")
    return text


def make_parser(version: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "warpfence",
        USAGE,
        DESCRIPTION,
        EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("action", choices=("check", "fix"), metavar="check|fix")
    add("files", nargs="*", type=Path, default=[], metavar="FILE", help="only these files or folders")
    add("-p", dest="build", type=Path, help="the folder of compile_commands.json (default: . or build)")
    add("--diff", action="store_true", help="with fix: print the patch and edit nothing")
    add("--sarif", type=Path, metavar="FILE", help="write the findings as one SARIF run")
    add("--html", type=Path, metavar="FILE", help="write them as one page")
    add("--baseline", type=Path, metavar="FILE", help="let the findings in this file pass")
    add("--write-baseline", type=Path, metavar="FILE", help="record today's findings, and let them pass")
    add("--allow-incomplete", action="store_true", help="let what could not be checked in a kernel pass")
    add(
        "--arch",
        action="append",
        type=architecture_name,
        default=[],
        help="only this one, or all of the build's",
    )
    add(
        "--root",
        type=Path,
        metavar="DIR",
        help="what paths in reports start from (default: the git checkout)",
    )
    add("--clang", metavar="PROGRAM", help="the clang++ to run")
    add("--no-cache", action="store_true", help="also compile files that have not changed")
    add("-j", "--jobs", type=positive, metavar="N", help="compilations at a time (default: one a core)")
    add("-q", "--quiet", action="store_true", help="print no progress")
    add("--version", action="version", version=f"warpfence {version}")
    return parser


def parse(words: list[str], version: str) -> argparse.Namespace:
    split = words.index("--") if "--" in words else len(words)
    parser = make_parser(version)
    options = parser.parse_intermixed_args(words[:split])
    if options.diff and options.action != "fix":
        parser.error("--diff goes with fix")
    options.has_flags = split < len(words)
    options.flags = words[split + 1 :]
    return options


def extra_flags(options: argparse.Namespace) -> Flags:
    here = Path.cwd()
    flags = from_clang(list(expand_response_files(options.flags, here)), here)
    flags.clang = anchor_paths(flags.clang, here)
    flags.architectures += [
        each for name in options.arch if name != "all" for each in architecture.named_in(name)
    ]
    return flags


def check_outputs(options: argparse.Namespace) -> None:
    """Before the work, not after it."""
    for path in filter(None, (options.sarif, options.html, options.write_baseline)):
        if path.is_dir():
            raise Failure(f"cannot write {path}: it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
    if options.root and not options.root.is_dir():
        raise Failure(f"--root: {options.root} is not a folder")


class Run:
    def __init__(self, options: argparse.Namespace, installation: Installation, work: Path) -> None:
        self._options, self._installation = options, installation
        self._selection: Selection = select(
            options.build, options.files, extra_flags(options), options.has_flags
        )
        self._baseline = read_baseline(options.baseline) if options.baseline else frozenset()
        check_outputs(options)
        sources = [each.source for each in (*self._selection.units, *self._selection.bystanders)]
        sources += [each.source for each in self._selection.bad_commands]
        self._root: Path = options.root.resolve() if options.root else find_root(sources)

        if not installation.plugin.is_file():
            raise Failure(
                f"the plugin is missing from {installation.plugin}. Build or install warpfence again"
            )
        clang = find_clang(installation.llvm_major, options.clang, installation.clang)
        for unit in self._selection.units:
            find_toolkit(unit)
        compiler = Compiler(clang, installation, None if options.no_cache else Cache(default_folder()), work)
        jobs = options.jobs or len(os.sched_getaffinity(0))
        self._checker = Checker(compiler, jobs, every_architecture=bool(options.arch))

    def _findings_in(self, compilations: list[Compilation], sources: Sources) -> list[Finding]:
        findings = merge(compilations, sources, self._root)
        classify(findings, sources, self._baseline)
        return findings

    def _outcome(self, compilations: list[Compilation], sources: Sources) -> Outcome:
        findings = self._findings_in(compilations, sources)
        version = self._installation.version
        return Outcome(version, self._root, sources, compilations, self._selection.bad_commands, findings)

    def _progress(self, text: str) -> None:
        if not self._options.quiet:
            say(text)

    def _fix(self, compilations: list[Compilation]) -> Outcome:
        """The outcome is always that of the files as they are on the disk afterwards."""
        fixer = Fixer(
            self._checker, compilations, self._selection.bystanders, self._findings_in, self._progress
        )
        fixer.run()
        if self._options.diff:
            here = Path.cwd()
            base = here if all(path.is_relative_to(here) for path in fixer.edited) else self._root
            sys.stdout.buffer.write(format_patch(fixer.edited, fixer.original, base))
            sys.stdout.buffer.flush()
            outcome = self._outcome(compilations, fixer.original)
        else:
            write_files(fixer.edited, fixer.original)
            for made in fixer.made:
                say(f"{position(made.finding.issue.place)}: fixed: {made.proposal.summary}", sys.stdout)
            if fixer.edited:
                say(f"warpfence: edited {', '.join(map(name_of, sorted(fixer.edited)))}", sys.stdout)
            outcome = self._outcome(fixer.compilations, Sources(fixer.edited))
        fixer.explain(outcome.findings)
        return outcome

    def _write_reports(self, outcome: Outcome) -> None:
        options = self._options
        rules = read_rules(self._installation.rules, outcome.compilations)
        if options.sarif:
            write_report(options.sarif, format_sarif(outcome, rules, has_baseline=bool(options.baseline)))
        if options.html:
            write_report(options.html, format_page(outcome, rules))
        if options.write_baseline:
            write_report(options.write_baseline, format_baseline(outcome.findings, self._root))
            count = sum(finding.state != "accepted" for finding in outcome.findings)
            say(f"warpfence: recorded {plural(count, 'finding')} in {options.write_baseline}")

    def run(self) -> Status:
        options, units = self._options, self._selection.units
        results = self._checker.check(units, Progress(len(units), options.quiet))
        compilations = [each for unit in units for each in results[unit]]
        outcome = (
            self._fix(compilations) if options.action == "fix" else self._outcome(compilations, Sources())
        )
        print_outcome(outcome, sys.stderr if options.diff else sys.stdout)
        self._write_reports(outcome)
        if outcome.unread:
            return Status.NOT_CHECKED
        left = outcome.faults("new") or (outcome.doubts("new") and not options.allow_incomplete)
        return Status.FINDINGS if left and not options.write_baseline else Status.NOTHING_LEFT


def write_report(path: Path, text: str) -> None:
    try:
        path.write_text(text, encoding="utf-8", errors="replace")
    except OSError as error:
        raise Failure(f"cannot write {path}: {error.strerror}") from error


def main(installation: Installation) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    options = parse(sys.argv[1:], installation.version)
    try:
        with tempfile.TemporaryDirectory(prefix="warpfence-") as work:
            return Run(options, installation, Path(work)).run()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.NOT_CHECKED
    except OSError as error:
        say(
            f"warpfence: error: {error.filename}: {error.strerror}"
            if error.filename
            else f"warpfence: error: {error}"
        )
        return Status.NOT_CHECKED
    except Failure as failure:
        say(f"warpfence: error: {failure}")
        return Status.NOT_CHECKED
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except Exception:  # Python's own status for this would read as "a finding is left"
        traceback.print_exc()
        say("warpfence: error: this is a fault of warpfence's; please report it")
        return Status.NOT_CHECKED
