"""Takes from an nvcc or clang command line what decides the meaning of its device code."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from .architecture import Architecture, named_in
from .failure import Failure

MAX_RESPONSE_DEPTH = 16

# nvcc's options that take a list, and clang's for one item.
NVCC_LISTS = {
    "-I": "-I",
    "--include-path": "-I",
    "-isystem": "-isystem",
    "--system-include": "-isystem",
    "-D": "-D",
    "--define-macro": "-D",
    "-U": "-U",
    "--undefine-macro": "-U",
    "-include": "-include",
    "--pre-include": "-include",
}
NVCC_ARCHITECTURE = ("-arch", "--gpu-architecture")
NVCC_GENERATE = ("-gencode", "--generate-code")
NVCC_HOST = ("-Xcompiler", "--compiler-options")
NVCC_STANDARD = ("-std", "--std")
NVCC_DEPTH = ("-ftemplate-depth", "--ftemplate-depth")
NVCC_OTHER_TOOL = re.compile(r"-X(ptxas|linker|nvlink|archive|cudafe|fatbin|cicc)|--\w+-options")
# An option, with its value if it has one, and what it stands for.
NVCC_SWITCHES = {
    r"--?(expt-)?extended-lambda": ["-D__CUDACC_EXTENDED_LAMBDA__"],
    r"--?expt-relaxed-constexpr": ["-D__CUDACC_RELAXED_CONSTEXPR__"],
    r"-dc|--device-c|(-rdc|--relocatable-device-code)=true": ["-fgpu-rdc", "-D__CUDACC_RDC__"],
    r"--?default-stream=per-thread": ["-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1"],
}
NVCC_SWITCHES_WITH_VALUE = ("-rdc", "--relocatable-device-code", "-default-stream", "--default-stream")
# nvcc preprocesses device code with the host compiler, so these of its flags count too.
HOST_FLAG = re.compile(r"-(I|D|U|isystem|iquote|idirafter|include|std=).+|-f(un)?signed-char")

PATH_FLAGS = ("-isystem", "-iquote", "-idirafter", "-include", "-I")
CLANG_JOINABLE = (*PATH_FLAGS, "-D", "-U")
CLANG_OUTPUT_WITH_VALUE = ("-o", "-MF", "-MT", "-MQ", "-MJ", "-x", "--serialize-diagnostics")
# Outputs, diagnostics and the plugin are the command's own choice.
CLANG_REPLACED = re.compile(
    r"--|-[cSE]|-M[MDPG]*|-M[FTQJ].+|-xcuda|-g(?!cc).*|-Werror.*|-Rpass.*|--?save-temps.*|-ftime-trace.*"
    r"|-f(offload-)?lto.*|-fsave-optimization-record.*|-f(color-diagnostics|diagnostics-color.*)"
    r"|-fpass-plugin=.*|-Xclang=-fdepfile-entry=.*|--(cuda|offload)-(host|device)-only"
)
PLUGIN_REPLACED = re.compile(r"--?warpfence-(mode|report)(=.*)?")


@dataclass
class Flags:
    """What a command line says, in clang's terms."""

    clang: list[str] = field(default_factory=list)
    plugin: list[str] = field(default_factory=list)  # each follows -mllvm
    architectures: list[Architecture] = field(default_factory=list)
    toolkit: Path | None = None


def split_command(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise Failure(f"cannot split its command line: {str(error).lower()}") from error


def split_list(text: str) -> list[str]:
    """nvcc splits a value at each comma that is neither quoted nor escaped."""
    return [item.replace("\\,", ",") for item in re.findall(r'(?:"[^"]*"|\\,|[^,])+', text)]


def expand_response_files(words: list[str], directory: Path, depth: int = 0) -> Iterator[str]:
    remaining = iter(words)
    for word in remaining:
        name, _, value = word.partition("=")
        if name in ("--options-file", "-optf"):
            files = split_list(value or next(remaining, ""))
        elif word.startswith("@"):
            files = [word[1:]]
        else:
            yield word
            continue
        for path in (directory / file for file in files):
            if depth == MAX_RESPONSE_DEPTH:
                raise Failure(f"the response file {path} includes itself")
            try:
                text = path.read_text(encoding="utf-8-sig", errors="surrogateescape")
            except OSError as error:
                raise Failure(f"cannot read the response file {path}: {error.strerror}") from error
            yield from expand_response_files(split_command(text), directory, depth + 1)


def join_values(words: list[str]) -> Iterator[str]:
    """Turns `-I folder` into `-Ifolder`."""
    remaining = iter(words)
    for word in remaining:
        yield word + next(remaining, "") if word in CLANG_JOINABLE else word


def from_nvcc(words: list[str]) -> Flags:
    """Keeps only what it knows, so that no option of nvcc's, present or future, stops clang."""
    flags = Flags(["-O3"])  # nvcc optimises device code whatever the host's level
    host: list[str] = []
    remaining = iter(words)
    for word in remaining:
        name, equals, attached = word.partition("=")
        takes_value = (*NVCC_LISTS, *NVCC_ARCHITECTURE, *NVCC_GENERATE, *NVCC_HOST, *NVCC_STANDARD)
        if name in (*takes_value, *NVCC_DEPTH, *NVCC_SWITCHES_WITH_VALUE) or NVCC_OTHER_TOOL.fullmatch(name):
            value = attached if equals else next(remaining, "")
            word = f"{name}={value}"
        elif word[:2] in NVCC_LISTS:
            name, value = word[:2], word[2:]
        else:
            value = ""

        if name in NVCC_LISTS:
            flags.clang += [NVCC_LISTS[name] + item for item in split_list(value)]
        elif name in NVCC_ARCHITECTURE:
            flags.architectures += named_in(value)
        elif name in NVCC_GENERATE:
            # In arch=compute_80,code=sm_86 it is the first that the source sees.
            flags.architectures += named_in(" ".join(re.findall(r"arch=\W*(\w+)", value)))
        elif name in NVCC_HOST:
            host += [flag for item in split_list(value) for flag in split_command(item)]
        elif name in NVCC_STANDARD:
            flags.clang.append(f"-std={value}")
        elif name in NVCC_DEPTH:
            flags.clang.append(f"-ftemplate-depth={value}")
        elif HOST_FLAG.fullmatch(word) or word in CLANG_JOINABLE:  # -forward-unknown-to-host-compiler
            host += [word, next(remaining, "")] if word in CLANG_JOINABLE else [word]
        for pattern, meaning in NVCC_SWITCHES.items():
            if re.fullmatch(pattern, word):
                flags.clang += meaning
    flags.clang += filter(HOST_FLAG.fullmatch, join_values(host))
    return flags


def from_clang(words: list[str], directory: Path) -> Flags:
    """Keeps all but what it knows to replace."""
    flags = Flags()
    remaining = iter(words)
    for word in remaining:
        name, equals, attached = word.partition("=")
        if word in CLANG_OUTPUT_WITH_VALUE:
            next(remaining, None)
        elif word in CLANG_JOINABLE:
            flags.clang.append(word + next(remaining, ""))
        elif word.startswith("-X") and not equals:
            flags.clang += [word, next(remaining, "")]
        elif name == "-mllvm":
            option = attached if equals else next(remaining, "")
            if not option.lstrip("-").startswith("warpfence"):
                flags.clang += ["-mllvm", option]
            elif not PLUGIN_REPLACED.fullmatch(option):
                flags.plugin.append(option)
        elif name in ("--cuda-gpu-arch", "--offload-arch"):
            if not named_in(attached):
                raise Failure(f"{word} names no NVIDIA architecture")
            flags.architectures += named_in(attached)
        elif name == "--cuda-path":
            flags.toolkit = directory / attached
        elif not CLANG_REPLACED.fullmatch(word):
            flags.clang.append(word)
    return flags


def path_in(flag: str) -> tuple[str, str] | None:
    """The option and the path of a flag such as -Ifolder."""
    option = next((option for option in PATH_FLAGS if flag.startswith(option)), None)
    return (option, flag[len(option) :]) if option else None


def anchor_paths(flags: list[str], directory: Path) -> list[str]:
    """Makes paths that exist from `directory` mean the same from anywhere."""
    anchored = []
    for flag in flags:
        option, path = path_in(flag) or ("", "")
        anchored.append(f"{option}{directory / path}" if path and (directory / path).exists() else flag)
    return anchored
