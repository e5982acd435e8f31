"""Reads a compile_commands.json into the clang flags that compile each CUDA file's device code."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from process import Failure

DEFAULT_ARCHITECTURE = "sm_80"

# Flags that change what the source means, and so carry over from nvcc. Each takes a value.
SOURCE_FLAGS = {
    "-I": "-I",
    "--include-path": "-I",
    "-isystem": "-isystem",
    "-D": "-D",
    "--define-macro": "-D",
    "-U": "-U",
    "-include": "-include",
    "--pre-include": "-include",
    "-std": "-std=",
    "--std": "-std=",
}
OUTPUT_FLAGS_WITH_VALUE = {"-o", "-MF", "-MT", "-MQ", "-x"}
# Outputs, targets and the plugin are the measurement's own choice.
REPLACED_FLAG = re.compile(
    r"-[cS]|-M?MD|-g.*|-Werror.*|-fpass-plugin=.*|--(cuda-gpu|offload)-arch=.*|--cuda-(host|device)-only"
)


@dataclass(frozen=True)
class Unit:
    """One translation unit."""

    source: Path
    directory: Path
    architecture: str
    flags: tuple[str, ...]


def expand_option_files(words: list[str], directory: Path) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        if word in ("--options-file", "-optf"):
            word = "@" + next(remaining, "")
        if word.startswith("@"):
            yield from shlex.split((directory / word[1:]).read_text())
        else:
            yield word


def newest_architecture(words: list[str]) -> str:
    flags = [word for word in words if re.match(r"--?(\w+-)*(arch|gencode|generate-code)|arch=|sm_", word)]
    found = re.findall(r"(?:sm|compute)_(\d+)(a?)", " ".join(flags))
    if not found:
        return DEFAULT_ARCHITECTURE
    number, suffix = max((int(number), suffix) for number, suffix in found)
    return f"sm_{number}{suffix}"


def flags_from_clang(words: list[str], source: Path, directory: Path) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        if word in OUTPUT_FLAGS_WITH_VALUE:
            next(remaining, None)
        elif word == "-mllvm":
            option = next(remaining, "")
            if not option.startswith("-warpfence"):
                yield from (word, option)
        elif not REPLACED_FLAG.fullmatch(word) and (directory / word).resolve() != source:
            yield word


def flags_from_nvcc(words: list[str], nvcc: Path) -> Iterator[str]:
    toolkit = nvcc.parent.parent
    if (toolkit / "include").is_dir():
        yield from (f"--cuda-path={toolkit}", f"-isystem{toolkit}/include/cccl")
    yield "-O3"  # nvcc optimises device code whatever the host's level
    remaining = iter(words)
    for word in remaining:
        name, _, value = word.partition("=")
        if name in SOURCE_FLAGS:
            yield SOURCE_FLAGS[name] + (value or next(remaining, ""))
        elif word[:2] in SOURCE_FLAGS:
            yield word


def is_cuda(source: Path, words: list[str]) -> bool:
    return source.suffix == ".cu" or bool(re.search(r"(^| )-x ?(cu|cuda)( |$)", " ".join(words)))


def read_units(path: Path) -> list[Unit]:
    """The CUDA entries of the database, each once."""
    units = []
    try:
        for entry in json.loads(path.read_text()):
            directory = Path(entry["directory"])
            source = (directory / entry["file"]).resolve()
            compiler, *words = entry.get("arguments") or shlex.split(entry["command"])
            if Path(compiler).name in ("ccache", "sccache"):
                compiler, *words = words
            if not is_cuda(source, words):
                continue
            words = list(expand_option_files(words, directory))
            if Path(compiler).name == "nvcc":
                flags = flags_from_nvcc(words, Path(compiler))
            else:
                flags = flags_from_clang(words, source, directory)
            units.append(Unit(source, directory, newest_architecture(words), tuple(flags)))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Failure(f"{path} is not a usable compilation database: {error!r}") from error
    return list(dict.fromkeys(units))
