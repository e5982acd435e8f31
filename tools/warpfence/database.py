"""Reads a compile_commands.json, of nvcc or of clang, into translation units."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from . import architecture
from .architecture import Architecture
from .failure import Failure
from .flags import Flags, expand_response_files, from_clang, from_nvcc, split_command

DATABASE_NAME = "compile_commands.json"
# It may follow a launcher such as ccache.
COMPILER = re.compile(r"(?:.*/)?(?:[\w.]+-)*(nvcc|clang)(?:\+\+)?(?:-[\d.]+)?")
NAMES_CUDA = re.compile(r"(^|\s)--?x[\s=]*(cu|cuda)(\s|$)")


@dataclass(frozen=True)
class Unit:
    """A source file and the way it is compiled."""

    source: Path
    directory: Path
    architectures: tuple[Architecture, ...]  # newest first
    flags: tuple[str, ...]
    plugin_options: tuple[str, ...] = ()
    written_for_nvcc: bool = False
    toolkit: Path | None = None  # that the command names
    nvcc: Path | None = None


@dataclass(frozen=True)
class Entry:
    """A CUDA command of the database, as yet unread, so that a bad one stops only its own file."""

    source: Path
    directory: Path
    command: str | tuple[str, ...]

    def unit(self, extra: Flags | None = None) -> Unit:
        words = split_command(self.command) if isinstance(self.command, str) else list(self.command)
        start, kind = find_compiler(words)
        arguments = list(expand_response_files(words[start + 1 :], self.directory))
        if kind == "clang":
            flags = from_clang([word for word in arguments if not self._is_source(word)], self.directory)
        else:
            flags = from_nvcc(arguments)
        extra = extra or Flags()
        return Unit(
            self.source,
            self.directory,
            architecture.newest_first(extra.architectures or flags.architectures or [architecture.OLDEST]),
            (*flags.clang, *extra.clang),
            merge_options(flags.plugin, extra.plugin),
            written_for_nvcc=kind == "nvcc",
            toolkit=extra.toolkit or flags.toolkit,
            nvcc=self.directory / words[start] if kind == "nvcc" and "/" in words[start] else None,
        )

    def _is_source(self, word: str) -> bool:
        return not word.startswith("-") and (self.directory / word).resolve() == self.source


def merge_options(*lists: list[str]) -> tuple[str, ...]:
    """The last value of each option."""
    return tuple({option.partition("=")[0]: option for options in lists for option in options}.values())


def find_compiler(words: list[str]) -> tuple[int, str]:
    """A wrapper of unknown name counts as nvcc, of whose flags only the harmless ones are taken."""
    if not words:
        raise Failure("its command is empty")
    for index, word in enumerate(words):
        if word.startswith("-"):
            break
        if match := COMPILER.fullmatch(word):
            return index, match[1]
    return 0, "nvcc"


def lone_unit(source: Path, flags: Flags) -> Unit:
    """A file that is in no database."""
    return Unit(
        source,
        Path.cwd(),
        architecture.newest_first(flags.architectures or [architecture.USUAL]),
        ("-O3", *flags.clang),
        merge_options(flags.plugin),
        written_for_nvcc=True,
        toolkit=flags.toolkit,
    )


def read_entry(item: object, folder: Path) -> Entry:
    if not isinstance(item, dict):
        raise ValueError("is not an object")
    for key in ("directory", "file"):
        if not isinstance(item.get(key), str):
            raise ValueError(f'has no "{key}"')
    arguments = item.get("arguments")
    command: str | tuple[str, ...]
    if isinstance(arguments, list) and all(isinstance(word, str) for word in arguments):
        command = tuple(arguments)
    elif isinstance(item.get("command"), str):
        command = item["command"]
    else:
        raise ValueError('has neither a "command" nor a list of "arguments"')
    if "\0" in "".join([item["directory"], item["file"], *command]):
        raise ValueError("holds a null character")
    directory = folder / item["directory"]
    return Entry((directory / item["file"]).resolve(), directory, command)


def is_cuda(entry: Entry) -> bool:
    text = entry.command if isinstance(entry.command, str) else " ".join(entry.command)
    return entry.source.suffix == ".cu" or bool(NAMES_CUDA.search(text))


def read_database(path: Path) -> list[Entry]:
    """The entries that compile CUDA."""
    unusable = f"{path} is not a usable compilation database"
    try:
        items = json.loads(path.read_bytes())
    except OSError as error:
        raise Failure(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, RecursionError) as error:
        raise Failure(f"{unusable}: it is not JSON: {error}") from error
    if not isinstance(items, list):
        raise Failure(f"{unusable}: it is not a list of commands")
    entries = []
    for number, item in enumerate(items, 1):
        try:
            entries.append(read_entry(item, path.absolute().parent))
        except ValueError as error:
            raise Failure(f"{unusable}: entry {number} {error}") from error
    return [entry for entry in entries if is_cuda(entry)]
