"""Reading users' sources, and writing files so that nobody sees a part of one."""

import codecs
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """A file that exists keeps its permissions and, where that is allowed, its owner."""
    temporary = path.with_name(f".warpfence-{secrets.token_hex(8)}")
    try:
        temporary.write_bytes(content)
        if path.exists():
            shutil.copymode(path, temporary)
            with suppress(PermissionError):
                os.chown(temporary, path.stat().st_uid, path.stat().st_gid)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)


def relative_to(path: Path, folder: Path) -> str:
    """Absolute for a path outside the folder."""
    return str(path.relative_to(folder) if path.is_relative_to(folder) else path)


class Sources:
    """The text of the sources: as on the disk when first asked for, or as edited."""

    def __init__(self, edited: dict[Path, bytes] | None = None) -> None:
        self._contents = dict(edited or {})
        self._lines: dict[Path, list[bytes]] = {}

    def content(self, path: Path) -> bytes:
        """Empty for a file that cannot be read, such as one that only a #line names."""
        if path not in self._contents:
            self._contents[path] = b""
            with suppress(OSError):
                self._contents[path] = path.read_bytes() if path.is_file() else b""
        return self._contents[path]

    def lines(self, path: Path) -> list[bytes]:
        if path not in self._lines:
            self._lines[path] = self.content(path).splitlines()
        return self._lines[path]

    def line(self, path: Path, number: int, before_column: int | None = None) -> str:
        """Lines and columns count from 1, and columns count bytes, as clang's do."""
        lines = self.lines(path)
        line = lines[number - 1] if 1 <= number <= len(lines) else b""
        part = line if before_column is None else line[: max(before_column - 1, 0)]
        return part.removeprefix(codecs.BOM_UTF8).decode(errors="replace")
