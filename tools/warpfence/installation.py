"""Where the rest of warpfence is. The launcher, which CMake writes, knows."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Installation:
    version: str
    llvm_major: int
    clang: Path  # of the LLVM that the plugin was built with; it may be gone
    plugin: Path
    include: Path  # holds warpfence/warpfence.h
    rules: Path  # findings.md
