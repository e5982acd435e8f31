"""Decides from the command line which units to check."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from .database import DATABASE_NAME, Entry, Unit, lone_unit, read_database
from .failure import Failure
from .flags import Flags
from .outcome import Unread

HOW_TO_MAKE = "CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` for other builds"


@dataclass
class Selection:
    units: list[Unit] = field(default_factory=list)
    bad_commands: list[Unread] = field(default_factory=list)
    bystanders: list[Unit] = field(default_factory=list)  # the rest of the database


def find_database(build: Path | None) -> Path | None:
    if build is None:
        likely = (Path(DATABASE_NAME), Path("build", DATABASE_NAME))
        return next((path for path in likely if path.is_file()), None)
    path = build if build.is_file() or build.suffix == ".json" else build / DATABASE_NAME
    if not path.exists():
        raise Failure(f"{path} does not exist. {HOW_TO_MAKE}")
    return path


def select(build: Path | None, paths: list[Path], flags: Flags, has_flags: bool) -> Selection:
    """As with clang-tidy, files with flags after `--` need no database, and none is looked for."""
    database = None if paths and has_flags and not build else find_database(build)
    if not database and not paths:
        raise Failure(
            f"there is no {DATABASE_NAME} here or in build/. Name its folder with -p, or name files. "
            + HOW_TO_MAKE
        )
    entries = read_database(database) if database else []
    if not entries and not paths:
        raise Failure(f"{database} has no command that compiles CUDA")

    selection = Selection()
    chosen: set[Entry] = set() if paths else set(entries)
    for path in paths:
        real = path.resolve()
        inside = [entry for entry in entries if entry.source.is_relative_to(real)]
        chosen.update(inside)
        if inside:
            continue
        if not path.exists():
            raise Failure(f"{path} does not exist")
        if path.is_dir() and not database:
            raise Failure(f"{path} is a folder. Name its files, or the folder of a {DATABASE_NAME} with -p")
        if build or path.is_dir():
            raise Failure(f"{database} has no command that compiles {path} as CUDA")
        selection.units.append(lone_unit(real, flags))

    for entry in entries:
        try:
            (selection.units if entry in chosen else selection.bystanders).append(entry.unit(flags))
        except Failure as failure:
            if entry in chosen:
                selection.bad_commands.append(Unread(entry.source, str(failure)))
    selection.units = list(dict.fromkeys(selection.units))
    selection.bystanders = list(dict.fromkeys(selection.bystanders))
    return selection


def find_root(sources: list[Path]) -> Path:
    """The top of the sources' git checkout; without one, the current folder if it holds them all."""
    common = Path(os.path.commonpath([source.parent for source in sources]))
    here = Path.cwd()
    start = here if common.is_relative_to(here) else common
    for folder in (start, *start.parents):
        if (folder / ".git").exists():
            return folder
    return start
