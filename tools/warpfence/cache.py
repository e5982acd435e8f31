"""Keeps the result of a compilation until its command, or any file that it read, changes."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from .files import write_atomically
from .report import Json

CACHE_VERSION = 1
# clang reads these as it does -I.
SEARCH_VARIABLES = ("CPATH", "CPLUS_INCLUDE_PATH")


def default_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "warpfence")


class Cache:
    """An entry that is damaged or cannot be written costs a compilation, and nothing else."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._digests: dict[tuple[str, int, int], str] = {}

    def _entry(self, command: list[str]) -> Path:
        key = json.dumps([CACHE_VERSION, command, [os.environ.get(name) for name in SEARCH_VARIABLES]])
        return self._folder / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"

    def _digest(self, name: str) -> str:
        status = os.stat(name)
        version = (name, status.st_ctime_ns, status.st_size)
        if version not in self._digests:
            self._digests[version] = hashlib.sha256(Path(name).read_bytes()).hexdigest()[:32]
        return self._digests[version]

    def load(self, command: list[str]) -> tuple[Json, list[str]] | None:
        """The result, and the files that were read for it."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            entry = json.loads(self._entry(command).read_bytes())
            if all(self._digest(name) == digest for name, digest in entry["inputs"].items()):
                return entry["result"], list(entry["inputs"])
        return None

    def store(self, command: list[str], result: Json, inputs: list[str], started_ns: int) -> None:
        with suppress(OSError):
            digests = {name: self._digest(name) for name in inputs}
            # A file that was saved meanwhile may not be the one that clang saw.
            if all(os.stat(name).st_ctime_ns < started_ns for name in inputs):
                self._folder.mkdir(parents=True, exist_ok=True)
                entry = {"inputs": digests, "result": result}
                write_atomically(self._entry(command), json.dumps(entry).encode())
