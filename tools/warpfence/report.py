"""The plugin's JSON report, as far as the command reads it. docs/report.schema.json defines it."""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from .failure import Failure

REPORT_VERSION = 1
PORTABLE = re.compile(r'__syncthreads|__syncwarp|__threadfence(_block)?\(|"bar(rier)?\.sync')
Json = dict[str, Any]


@dataclass(frozen=True, order=True)
class Place:
    file: Path
    line: int
    column: int = 0  # zero if unknown

    @property
    def whole_line(self) -> "Place":
        return Place(self.file, self.line)


@dataclass(frozen=True)
class Frame:
    """A function on the way to an access, and the place in it of the next call or of the access."""

    function: str
    place: Place
    is_system: bool


@dataclass(frozen=True)
class Access:
    thread: str | None
    frames: tuple[Frame, ...]  # outermost first, and never empty
    parting: int  # the frames before this one are shared with the other access, and no part of the cause
    shown: int  # the frame that holds the user's own line

    @property
    def place(self) -> Place:
        return self.frames[self.shown].place


@dataclass(frozen=True)
class Edit:
    """An insertion."""

    file: Path
    offset: int
    kind: str  # "before" or "after" for a statement, "open" or "close" for a brace
    text: str

    @property
    def is_portable(self) -> bool:
        """Whether every architecture has it."""
        return self.kind in ("open", "close") or bool(PORTABLE.search(self.text))


@dataclass(frozen=True)
class Fix:
    summary: str
    edits: tuple[Edit, ...]


@dataclass(frozen=True)
class Issue:
    """One finding of the plugin's, in one instance of a kernel."""

    rule: str
    status: str  # "unsafe", "error" or "incomplete"
    message: str
    place: Place
    variable: str | None = None
    first: Access | None = None
    second: Access | None = None
    fix: Fix | None = None
    no_fix: str | None = None
    block: tuple[int, ...] = ()  # the shape that showed it

    @property
    def is_fault(self) -> bool:
        return self.status != "incomplete"


@dataclass(frozen=True)
class Launch:
    block: tuple[int, ...]
    origin: str
    place: Place | None


@dataclass(frozen=True)
class Barrier:
    """One in the source, or a wait that takes other threads."""

    place: Place
    in_callee: bool
    proved: bool  # never to hang


@dataclass(frozen=True)
class Kernel:
    name: str
    place: Place
    verdict: str
    proved: bool
    empty: bool
    issues: tuple[Issue, ...]
    launches: tuple[Launch, ...]
    barriers: tuple[Barrier, ...] | None  # None if the kernel was not analysed


@dataclass(frozen=True)
class Home:
    """What tells the user's code from the system's in one unit."""

    source: Path
    system_folders: tuple[Path, ...]

    def is_system(self, file: Path) -> bool:
        return file != self.source and any(file.is_relative_to(folder) for folder in self.system_folders)


def plain_name(function: str) -> str:
    """`tile` for `void blas::tile<float, 4>(float*)`."""
    name, count = function, 1
    while count:
        name, count = re.subn(r"<[^<>]*>|\([^()]*\)", "", name)
    words = [word for word in name.split() if word not in ("const", "volatile")]
    return words[-1].rpartition("::")[2] if words else function


@cache
def real_path(name: str) -> Path:
    return Path(name).resolve()


def read_place(owner: Json) -> Place | None:
    item = owner["location"]
    return Place(real_path(item["file"]), item["line"], item["column"] or 0) if item else None


def read_frames(item: Json | None, kernel: Json, home: Home) -> tuple[Frame, ...]:
    if not item or not (place := read_place(item)):
        return ()
    calls = [(call["function"], at) for call in item["calls"] if (at := read_place(call))]
    calls = calls or [(plain_name(kernel["name"]), place)]
    return tuple(Frame(function, at, home.is_system(at.file)) for function, at in calls)


def find_parting(ways: list[tuple[Frame, ...]]) -> int:
    """The function where the ways to the accesses part, or its last caller outside the system's headers."""
    depth, last = 0, min(map(len, ways)) - 1
    while depth < last and len({way[depth].place for way in ways}) == 1:
        depth += 1
    own = [index for index in range(depth + 1) if not ways[0][index].is_system]
    return own[-1] if own else depth


def read_accesses(item: Json, kernel: Json, home: Home) -> list[Access | None]:
    """The first and the second. Each is shown where the ways part, or deeper in the kernel's own file."""
    ways = {side: way for side in ("first", "second") if (way := read_frames(item[side], kernel, home))}
    parting = find_parting(list(ways.values())) if ways else 0
    accesses = {}
    for side, way in ways.items():
        files = {home.source} if way[0].is_system else {home.source, way[0].place.file}
        shown = max([parting, *(index for index, frame in enumerate(way) if frame.place.file in files)])
        accesses[side] = Access(item[side]["thread"], way, parting, shown)
    return [accesses.get("first"), accesses.get("second")]


def read_fix(item: Json | None) -> Fix | None:
    if not item:
        return None
    edits = [
        Edit(real_path(edit["file"]), edit["offset"], edit["kind"], edit["text"]) for edit in item["edits"]
    ]
    return Fix(item["summary"], tuple(edits))


def without_advice(item: Json) -> str:
    """The plugin ends a message with the fix or why there is none, which the command prints by themselves."""
    message: str = item["message"].removeprefix("incomplete: ")
    if item["status"] == "incomplete":
        return message
    if item["fix"]:
        return message.partition("; it needs ")[0]
    for lead in ("; no edit is offered, since ", "; "):
        message = message.removesuffix(f"{lead}{item['no_fix']}")
    return message


def read_issue(item: Json, kernel: Json, home: Home) -> Issue:
    first, second = read_accesses(item, kernel, home)
    return Issue(
        item["rule"],
        item["status"],
        without_advice(item),
        second.place if second else read_place(kernel) or Place(home.source, 1),
        item["variable"],
        first,
        second,
        read_fix(item["fix"]),
        item["no_fix"],
        tuple(item["block"] or ()),
    )


def read_barriers(items: list[Json]) -> list[Barrier]:
    return [Barrier(at, item["in_callee"], item["proved"]) for item in items if (at := read_place(item))]


def read_kernel(item: Json, home: Home) -> Kernel:
    place = read_place(item) or Place(home.source, 1)
    # Notes, such as the size of dynamic shared memory, ask nothing of the user.
    issues = [read_issue(finding, item, home) for finding in item["findings"] if finding["status"] != "note"]
    launches = [Launch(tuple(each["block"]), each["origin"], read_place(each)) for each in item["launches"]]
    proved = item["assurance"] == "proved"
    barriers = None if item["barriers"] is None else tuple(read_barriers(item["barriers"]))
    return Kernel(
        item["name"], place, item["verdict"], proved, item["empty"], tuple(issues), tuple(launches), barriers
    )


def read_kernels(report: Json, home: Home) -> tuple[Kernel, ...]:
    if report["version"] != REPORT_VERSION:
        raise Failure(f"the plugin's report is not of version {REPORT_VERSION}")
    return tuple(read_kernel(kernel, home) for kernel in report["kernels"])
