"""The flags with which clang reads a unit's device code, and reads it as nvcc would if it was written so."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path

from .architecture import Architecture
from .database import Unit
from .files import write_atomically
from .flags import path_in
from .toolkit import Toolkit, find_toolkit

HEADERS = Path(__file__).resolve().with_name("nvcc_headers")

# What nvcc lets pass in NVIDIA's libraries and clang does not. clang reads a mended copy, in which
# everything keeps its offset.
MENDS = {
    # Operands of an asm statement with no comma between them.
    "cute/arch/copy_sm100.hpp": (rb'(?<=\(dst_addr\)) (?= *"l")', b","),
    # nvcc never destroys a __shared__ variable. clang rejects one that has a destructor.
    "cuda/__barrier/barrier_block_scope.h": (rb"(?<=_ABI )~barrier\(\)", b"void _d( )"),
}


def toolkit_flags(toolkit: Toolkit) -> list[str]:
    flags = [f"--cuda-path={toolkit.root}"]
    # CUDA 13 moved CUB, Thrust and libcu++ to a folder that only nvcc searches.
    if (toolkit.root / "include/cccl").is_dir():
        flags.append(f"-isystem{toolkit.root}/include/cccl")
    return flags


def nvcc_macros(toolkit: Toolkit, unit: Unit, target: Architecture) -> Iterator[str]:
    yield f"-D__CUDACC_VER_MAJOR__={toolkit.major}"
    yield f"-D__CUDACC_VER_MINOR__={toolkit.minor}"
    yield "-D__CUDACC_VER_BUILD__=0"
    yield "-D__CUDA_ARCH_LIST__=" + ",".join(map(str, sorted({each.macro for each in unit.architectures})))
    if target.specific:
        yield f"-D__CUDA_ARCH_FEAT_SM{target.number}_ALL=1"
        yield f"-D__CUDA_ARCH_SPECIFIC__={target.macro}"
        yield f"-D__CUDA_ARCH_FAMILY_SPECIFIC__={target.macro}"


def folders_in(flags: list[str], directory: Path, *options: str) -> list[Path]:
    named = filter(None, map(path_in, flags))
    return [(directory / path).resolve() for option, path in named if option in options]


def substitute(original: Path, content: bytes, work: Path) -> list[str]:
    """The flags that make clang read `content` whenever it opens the file."""
    copy = work / f"{hashlib.sha256(content).hexdigest()[:16]}{original.suffix}"
    if not copy.exists():
        write_atomically(copy, content)
    return ["-Xclang", "-remap-file", "-Xclang", f"{original};{copy}"]


def mended_headers(flags: list[str], directory: Path) -> dict[Path, bytes]:
    mended = {}
    for folder in folders_in(flags, directory, "-I", "-isystem"):
        for name, (pattern, replacement) in MENDS.items():
            if (folder / name).is_file():
                content, count = re.subn(pattern, replacement, (folder / name).read_bytes())
                if count:
                    mended[folder / name] = content
    return mended


def device_flags(unit: Unit, target: Architecture) -> list[str]:
    toolkit = find_toolkit(unit)
    flags = [f"--cuda-gpu-arch={target}", "--cuda-device-only", "--no-cuda-version-check"]
    # This also lets pass what clang makes an error by default and nvcc does not, such as narrowing.
    quiet = ["-Wno-everything", "-w"]
    if not toolkit:
        return [*flags, *unit.flags, *quiet]
    if unit.written_for_nvcc:
        flags += [*nvcc_macros(toolkit, unit, target), f"-I{HEADERS}", f"-include{HEADERS}/as_nvcc.cuh"]
    return [*flags, *unit.flags, *toolkit_flags(toolkit), *quiet]


def substitutions(unit: Unit, flags: list[str], edited: dict[Path, bytes], work: Path) -> list[str]:
    """The flags that put mended library headers, and edits that are being tried, in place of the files."""
    contents = (mended_headers(flags, unit.directory) if unit.written_for_nvcc else {}) | edited
    return [flag for path, content in contents.items() for flag in substitute(path, content, work)]
