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
    fills: bool = False  # it gives a value to every word that the kernel may read from those buffers
    reorders: bool = False  # it makes threads wait for a later statement


@dataclass(frozen=True)
class Branch:
    condition: str
    uniform: bool
    body: "Body"
    otherwise: "Body"


@dataclass(frozen=True)
class Loop:
    """`i` runs from `start`, which all threads agree on, up to `end`."""

    start: str
    end: str
    most_trips: int
    body: "Body"


@dataclass(frozen=True)
class Call:
    """Equal bodies become one function. The callee's buffer `parameters[k]` is the caller's `buffers[k]`."""

    parameters: tuple[int, ...]
    buffers: tuple[int, ...]
    noinline: bool
    body: "Body"


Statement = Simple | Branch | Loop | Call
Body = tuple[Statement, ...]

Shape = tuple[int, int, int]


@dataclass(frozen=True)
class Buffer:
    """The kernel uses its first two words for each thread."""

    kind: str  # "static", "dynamic" or "global"
    words: int = 0  # as declared, if it is static


@dataclass(frozen=True)
class Kernel:
    shapes: tuple[Shape, ...]  # the blocks that it is written for
    numbering: str  # declares `x`, `y`, `width`, `height`, `size` and `t`
    attribute: str  # what the source says of the block
    blocks: int  # all in one cluster
    buffers: tuple[Buffer, ...]
    shared_flags: bool  # where its flags and its lock are, if it has any
    body: Body


def walk(body: Body) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if not isinstance(statement, Simple):
            yield from walk(statement.body)
        if isinstance(statement, Branch):
            yield from walk(statement.otherwise)


def mentions(kernel: Kernel, text: str) -> bool:
    return any(isinstance(statement, Simple) and text in statement.code for statement in walk(kernel.body))


def footprint(body: Body) -> tuple[set[int], set[int]]:
    """The buffers that may be touched, and those that may be written."""
    touched: set[int] = set()
    written: set[int] = set()
    for statement in body:
        match statement:
            case Simple():
                uses = set(statement.reads | statement.writes), set(statement.writes)
            case Call():
                uses = set(statement.buffers), set(statement.buffers)
            case Branch():
                uses = footprint(statement.body + statement.otherwise)
            case Loop():
                uses = footprint(statement.body)
        touched |= uses[0]
        written |= uses[1]
    return touched, written


def fills_before_use(body: Body, filled: frozenset[int] = frozenset()) -> bool:
    """Packing may change what is read from memory that nothing has written."""
    for statement in body:
        match statement:
            case Simple(fills=True):
                filled |= statement.writes
            case Simple() | Call():
                if not footprint((statement,))[0] <= filled:
                    return False
            case Branch():
                if not all(fills_before_use(arm, filled) for arm in (statement.body, statement.otherwise)):
                    return False
            case Loop():
                if not fills_before_use(statement.body, filled):
                    return False
    return True


def has_one_reading(kernel: Kernel) -> bool:
    """False if the order of the statements is not the order of their conflicting accesses."""
    for statement in walk(kernel.body):
        if isinstance(statement, Simple) and statement.reorders:
            return False
        # The source gives no order to the arms of a divergent branch.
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
    for position, statement in enumerate(body):
        for replacement in replacements(statement):
            yield body[:position] + replacement + body[position + 1 :]


def smaller_kernels(kernel: Kernel) -> list[Kernel]:
    """In the order of the source, with a statement's removal before the edits within it."""
    return [replace(kernel, body=body) for body in smaller_bodies(kernel.body) if fills_before_use(body)]
