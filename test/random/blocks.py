"""Draws the blocks that a kernel is written for, how it numbers their threads, and what it says of them."""

from dataclasses import dataclass
from math import prod
from random import Random

from tree import Shape

# By the number of axes that the kernel reads.
SHAPES: dict[int, list[Shape]] = {
    1: [(threads, 1, 1) for threads in (32, 32, 64, 64, 64, 96, 96, 128, 128, 24, 33, 48, 80, 100)],
    2: [(32, 2, 1), (32, 4, 1), (16, 4, 1), (8, 8, 1), (16, 6, 1), (8, 4, 1), (10, 5, 1), (12, 7, 1)],
    3: [(32, 2, 2), (8, 4, 2), (4, 4, 4), (16, 2, 3), (32, 1, 2), (5, 3, 3), (6, 4, 3)],
}


@dataclass(frozen=True)
class Blocks:
    shapes: tuple[Shape, ...]
    axes: int
    numbering: str
    attribute: str


def numbering(axes: int, extents: tuple[str, ...]) -> str:
    """The block as a matrix of `height` rows, in which thread `t` is in row `y` and column `x`."""
    row = ("0", "threadIdx.y", f"threadIdx.z * {extents[1]} + threadIdx.y")[axes - 1]
    height = " * ".join(extents[1:axes]) or "1"
    size, thread = ("width", "x") if axes == 1 else ("width * height", "y * width + x")
    return (
        f"const unsigned x = threadIdx.x, y = {row}, width = {extents[0]}, height = {height}, "
        f"size = {size}, t = {thread};"
    )


def draw_blocks(random: Random) -> Blocks:
    axes = random.choices([1, 2, 3], [6, 3, 1])[0]
    registers = ("blockDim.x", "blockDim.y", "blockDim.z")
    if random.random() < 0.25:
        # A kernel that reads all axes is also right in a block that has fewer.
        shapes = (random.choice(SHAPES[axes]), *random.sample(SHAPES[random.randint(1, axes)], 2))
        bounds = f"__launch_bounds__({max(map(prod, shapes))}) " if random.random() < 0.25 else ""
        return Blocks(tuple(dict.fromkeys(shapes)), axes, numbering(axes, registers), bounds)
    shape = random.choice(SHAPES[axes])
    extents = tuple(map(str, shape)) if random.random() < 0.7 else registers
    attributes = [f"__launch_bounds__({prod(shape)}) ", f"WARPFENCE_BLOCK{shape} ", ""]
    return Blocks((shape,), axes, numbering(axes, extents), random.choices(attributes, [6, 2, 2])[0])
