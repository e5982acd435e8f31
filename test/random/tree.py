"""A random kernel as a tree of statements, and the smaller kernels that one edit makes of it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Simple:
    code: str
    # What it means when statements run one after another; empty for synchronisation.
    meaning: str = ""
    reads: frozenset[int] = frozenset()
    writes: frozenset[int] = frozenset()


@dataclass(frozen=True)
class Branch:
    condition: str
    uniform: bool
    body: "Body"
    otherwise: "Body"


@dataclass(frozen=True)
class Loop:
    trips: str
    body: "Body"


@dataclass(frozen=True)
class Call:
    """Equal bodies become one function. The callee's buffer k is the caller's `buffers[k]`."""

    buffers: tuple[int, ...]
    noinline: bool
    body: "Body"


Statement = Simple | Branch | Loop | Call
Body = tuple[Statement, ...]

MOST_TRIPS = 3


@dataclass(frozen=True)
class Kernel:
    threads: int
    blocks: int  # all in one cluster
    bounded: bool
    buffers: tuple[str, ...]  # "static", "dynamic" or "global"; each has two words a thread
    body: Body


def walk(body: Body) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if not isinstance(statement, Simple):
            yield from walk(statement.body)
        if isinstance(statement, Branch):
            yield from walk(statement.otherwise)


def footprint(body: Body) -> tuple[set[int], set[int]]:
    """The buffers that may be touched, and those that may be written."""
    touched: set[int] = set()
    written: set[int] = set()
    for statement in walk(body):
        if isinstance(statement, Simple):
            touched |= statement.reads | statement.writes
            written |= statement.writes
        elif isinstance(statement, Call):
            touched.update(statement.buffers)
            written.update(statement.buffers)
    return touched, written


def has_one_reading(kernel: Kernel) -> bool:
    """False if the arms of a divergent branch may conflict, since the source gives them no order."""
    for statement in walk(kernel.body):
        if isinstance(statement, Branch) and not statement.uniform:
            first, second = footprint(statement.body), footprint(statement.otherwise)
            if first[0] & second[1] or first[1] & second[0]:
                return False
    return True


def replacements(statement: Statement) -> Iterator[Body]:
    yield ()
    if isinstance(statement, Simple):
        return
    yield statement.body
    for body in smaller_bodies(statement.body):
        yield (replace(statement, body=body),)
    if isinstance(statement, Branch) and statement.otherwise:
        yield statement.otherwise
        for body in smaller_bodies(statement.otherwise):
            yield (replace(statement, otherwise=body),)


def smaller_bodies(body: Body) -> Iterator[Body]:
    if len(body) > 3:
        yield body[: len(body) // 2]
        yield body[len(body) // 2 :]
    for position, statement in enumerate(body):
        for replacement in replacements(statement):
            yield body[:position] + replacement + body[position + 1 :]


def smaller_kernels(kernel: Kernel) -> list[Kernel]:
    bodies = sorted(smaller_bodies(kernel.body), key=lambda body: sum(1 for _ in walk(body)))
    return [replace(kernel, body=body) for body in bodies]
