"""The launches that a kernel is run in: each of its block shapes, with each of a few inputs."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import prod

from render import RESULT_WORDS, SCALARS, SENT_WORDS
from tree import Kernel, Shape, mentions

# The generator counts on these: no loop over the arguments goes round more than MOST_TRIPS times, and no
# block has fewer threads than `shift`.
MOST_TRIPS = 3
INPUTS = (
    {"n": 3, "lo": 5, "hi": 8, "mode": 2, "shift": 1},
    {"n": 1, "lo": 0, "hi": 2, "mode": 1, "shift": 16},
    {"n": 2, "lo": 7, "hi": 7, "mode": 0, "shift": 0},
)
# How far past its own word of `in` a thread may read.
INPUT_REACH = 512


@dataclass(frozen=True)
class Launch:
    shape: Shape
    input: int
    schedule: str


def takes_lock(kernel: Kernel) -> bool:
    return mentions(kernel, "&lock")


def launches_in(kernel: Kernel, shapes: Iterable[Shape]) -> list[Launch]:
    # A lock orders accesses outside it by luck, and the other way round in the other schedule.
    schedules = ("forward", "reverse") if takes_lock(kernel) else ("forward",)
    return [
        Launch(shape, index, schedule)
        for shape in shapes
        for index in range(len(INPUTS))
        for schedule in schedules
    ]


def launch_options(kernel: Kernel, name: str, launch: Launch) -> str:
    """For the executor."""
    threads = max(map(prod, (launch.shape, *kernel.shapes)))
    total = kernel.blocks * threads
    out = RESULT_WORDS + kernel.blocks * SENT_WORDS if mentions(kernel, "sent") else total
    arguments = [f"ints:{total + INPUT_REACH}", f"zeros:{out}", f"zeros:{2 * total}", f"zeros:{2 * total}"]
    arguments += [str(INPUTS[launch.input][scalar]) for scalar in SCALARS]
    options = [f"--kernel={name}", f"--block={','.join(map(str, launch.shape))}"]
    options += [f"--grid={kernel.blocks}", f"--cluster={kernel.blocks}", f"--shared={8 * threads}"]
    options += [f"--data={launch.input}", f"--schedule={launch.schedule}"]
    if mentions(kernel, "; flags[t] = round"):
        options.append("--plain-signals")
    return " ".join([*options, *(f"--arg={argument}" for argument in arguments)])
