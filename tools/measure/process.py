"""Runs a program and accounts for the CPU time and memory that it used."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from warpfence.failure import Failure

TIMEOUT_SECONDS = 900


@dataclass(frozen=True)
class Result:
    status: int
    output: str
    seconds: float  # CPU time, which other load on the machine disturbs far less than wall time
    kibibytes: int  # peak resident memory


def run(command: Sequence[str | Path], directory: Path | None = None) -> Result:
    with tempfile.TemporaryFile() as output:
        try:
            child = subprocess.Popen(command, cwd=directory, stdout=output, stderr=output)
        except OSError as error:
            raise Failure(f"cannot run {command[0]}: {error}") from error
        watchdog = threading.Timer(TIMEOUT_SECONDS, child.kill)
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        text = output.read().decode(errors="replace")
    return Result(child.returncode, text, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)


def check(command: Sequence[str | Path], directory: Path | None = None) -> Result:
    """Like `run`, but a non-zero status is a Failure that quotes the first error."""
    result = run(command, directory)
    if result.status != 0:
        errors = [line for line in result.output.splitlines() if "error" in line.lower()]
        reason = errors[0][:300] if errors else f"status {result.status}"
        raise Failure(f"{Path(command[0]).name} failed: {reason}")
    return result
