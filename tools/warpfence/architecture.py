"""GPU architectures, as nvcc and clang name them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

NAME = re.compile(r"(?:sm|compute|lto)_(\d+)([af]?)")


@dataclass(frozen=True, order=True)
class Architecture:
    number: int
    specific: bool = False  # with the instructions that only this GPU has, as in sm_90a

    def __str__(self) -> str:
        return f"sm_{self.number}{'a' if self.specific else ''}"

    @property
    def macro(self) -> int:
        """The value of __CUDA_ARCH__."""
        return 10 * self.number


# nvcc 13's default.
OLDEST = Architecture(75)
# For `native`, and for a file that comes with no command.
USUAL = Architecture(90, specific=True)
MAJOR = (OLDEST, Architecture(80), Architecture(90), Architecture(100), Architecture(120))


def named_in(text: str) -> list[Architecture]:
    """clang knows no family such as sm_100f. sm_100a has all of its instructions, and stands for it."""
    if text in ("all", "all-major"):
        return list(MAJOR)
    if text == "native":
        return [USUAL]
    return [Architecture(int(number), bool(suffix)) for number, suffix in NAME.findall(text)]


def newest_first(architectures: Iterable[Architecture]) -> tuple[Architecture, ...]:
    return tuple(sorted(set(architectures), reverse=True))
