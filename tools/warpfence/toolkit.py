"""Finds clang and the CUDA toolkit."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from .database import Unit
from .failure import Failure

TOOLKIT_VARIABLES = ("CUDAToolkit_ROOT", "CUDA_PATH", "CUDA_HOME")


@dataclass(frozen=True)
class Clang:
    program: Path
    banner: str  # the first line of --version


@dataclass(frozen=True)
class Toolkit:
    root: Path
    major: int
    minor: int


def banner_of(program: str) -> str:
    try:
        done = subprocess.run([program, "--version"], capture_output=True, errors="replace", check=False)
    except OSError as error:
        return str(error.strerror)
    return done.stdout.partition("\n")[0] or "it prints no version"


def find_clang(major: int, chosen: str | None, built_with: Path) -> Clang:
    """A plugin loads only into the release that it was built for."""
    names = [chosen] if chosen else [f"clang++-{major}", str(built_with), "clang++"]
    others = []
    for program in filter(None, map(shutil.which, names)):
        banner = banner_of(program)
        if f"clang version {major}." in banner:
            return Clang(Path(program).absolute(), banner)
        others.append(f"{program} is not it ({banner})")
    cause = others[0] if others else f"{names[0]} was not found"
    raise Failure(f"clang {major} is needed, and {cause}. Install clang-{major}, or name it with --clang")


@cache
def toolkit_at(folder: Path) -> Toolkit | None:
    # conda keeps the headers under targets/.
    for root in (folder, *sorted(folder.glob("targets/*"))):
        header = root / "include" / "cuda.h"
        if not header.is_file() or not (root / "nvvm").is_dir():
            continue
        if version := re.search(rb"#define\s+CUDA_VERSION\s+(\d+)", header.read_bytes()):
            return Toolkit(root.resolve(), int(version[1]) // 1000, int(version[1]) % 1000 // 10)
    return None


def likely_folders(nvcc: Path | None) -> Iterator[Path]:
    if nvcc:
        yield from (nvcc.parent.parent, nvcc.resolve().parent.parent)
    yield from (Path(os.environ[name]) for name in TOOLKIT_VARIABLES if os.environ.get(name))
    for program in filter(None, map(shutil.which, ("nvcc", "ptxas"))):
        yield Path(program).resolve().parent.parent
    yield from (Path("/usr/local/cuda"), Path("/usr/lib/cuda"))


def find_toolkit(unit: Unit) -> Toolkit | None:
    """None for a unit that is compiled without the toolkit's headers."""
    if {"-nocudainc", "-nogpuinc"} & set(unit.flags):
        return None
    if unit.toolkit:
        if toolkit := toolkit_at(unit.toolkit):
            return toolkit
        raise Failure(f"{unit.toolkit} is no CUDA toolkit: it lacks include/cuda.h or nvvm/")
    for folder in likely_folders(unit.nvcc):
        if toolkit := toolkit_at(folder):
            return toolkit
    raise Failure(
        "no CUDA toolkit was found. Set CUDA_PATH to the folder that holds include/cuda.h and nvvm/"
    )
