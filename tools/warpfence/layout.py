"""Lays the plugin's edits out in a file's own indentation and line ends. Nothing is ever deleted.

for (int i = 0; i < n; ++i)          for (int i = 0; i < n; ++i) {
  sum += s[i]; // a comment    ->      sum += s[i]; // a comment
                                       __syncthreads();
                                     }
"""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from .report import Edit, Fix

NO_BODY = -1
# Where one statement ends and the next starts. Edits of one rank keep the order in which they came.
ORDER_AT_OFFSET = {"after": 0, "close": 0, "open": 1, "before": 2}
LINE_END = re.compile(rb"\r\n|\n|\r")
# What may follow a statement without being code. A backslash would draw the next line into the comment.
TRAILER = re.compile(rb"(?:\s|/\*(?:(?!\*/).)*\*/)*(?://(?:.*[^\\\s])?\s*)?")
# Lines that belong to the statement below them.
LEADER = re.compile(rb"\s*(?://.*|#\s*pragma\s+(?:unroll|nounroll|clang\s+loop)\b.*)")
# The last line of an `if`, `else`, `for`, `while` or `do`, where it is plain what is code and what comment.
HEAD = re.compile(rb"""((?:[^"'/#]|/(?![/*]))*(?:\)|\belse|\bdo))\s*(?://.*|/\*.*\*/\s*)?""")
NO_STATEMENT = re.compile(rb"\s*(?:$|#|//|/?\*|case\b|default\b|\w+:\s*$)")
# First an operation completes, then its thread fences, then threads meet.
ORDER = ("after_thread_sync", r"__sync|\bbar(rier)?\.", "fence", "wait", "commit")


@dataclass(frozen=True)
class Insertion:
    offset: int
    text: bytes
    anchor: int = -1  # the offset of the statements' edits; a comment can lie between the two


@dataclass(frozen=True)
class Slot:
    """A gap between statements. Several can have one offset, where unbraced bodies end together."""

    offset: int
    kind: str  # "before" or "after"
    body: int  # where the body starts that gets braces and holds the gap, or NO_BODY


def stage(statement: str) -> int:
    return -next((index for index, pattern in enumerate(ORDER) if re.search(pattern, statement)), 1)


def add_statements(present: list[str], wanted: list[str]) -> list[str]:
    """Each statement once. A block barrier does the work of a warp barrier."""
    added = [statement for statement in wanted if statement not in present]
    merged = sorted(present + added, key=stage) if present and added else present + added
    if "__syncthreads();" in merged:
        return [statement for statement in merged if not statement.startswith("__syncwarp(")]
    return merged


class Plan:
    """The edits of one file, each once."""

    def __init__(self) -> None:
        self.bodies: dict[int, int] = {}  # the end of each that gets braces, by its start
        self.slots: dict[Slot, list[str]] = {}

    def add(self, edits: list[Edit]) -> None:
        slots = defaultdict(list)
        opened: list[int] = []
        for edit in sorted(edits, key=lambda edit: (edit.offset, ORDER_AT_OFFSET[edit.kind])):
            if edit.kind == "open":
                opened.append(edit.offset)
            elif edit.kind == "close":
                self.bodies[opened.pop()] = edit.offset
            else:
                body = opened[-1] if opened else NO_BODY
                slots[Slot(edit.offset, edit.kind, body)].append(edit.text)
        for slot, statements in slots.items():
            self.slots[slot] = add_statements(self.slots.get(slot, []), statements)


def indent_of(line: bytes) -> bytes:
    return line[: len(line) - len(line.lstrip(b" \t"))]


def width(indent: bytes) -> int:
    return len(indent.expandtabs(8))


class Text:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self._first = len(codecs.BOM_UTF8) if content.startswith(codecs.BOM_UTF8) else 0

    def start(self, offset: int) -> int:
        """Of the line."""
        return max(
            self._first, self.content.rfind(b"\n", 0, offset) + 1, self.content.rfind(b"\r", 0, offset) + 1
        )

    def end(self, offset: int) -> int:
        match = LINE_END.search(self.content, offset)
        return match.start() if match else len(self.content)

    def line(self, offset: int) -> bytes:
        return self.content[self.start(offset) : self.end(offset)]

    def line_end(self, offset: int) -> bytes:
        match = LINE_END.search(self.content, offset) or LINE_END.search(self.content)
        return match[0] if match else b"\n"

    def above(self, offset: int) -> Iterator[int]:
        """The starts of the lines above, nearest first."""
        start = self.start(offset)
        while start > self._first:
            start = self.start(start - (2 if self.content[:start].endswith(b"\r\n") else 1))
            yield start

    def code_from(self, offset: int) -> bytes:
        """The first line from here on that holds a statement or a closing brace."""
        lines = self.content[self.start(offset) :].splitlines()
        return next((line for line in lines if not NO_STATEMENT.match(line)), b"")

    def code_above(self, offset: int) -> Iterator[bytes]:
        return (line for line in map(self.line, self.above(offset)) if not NO_STATEMENT.match(line))

    def starts_line(self, offset: int) -> bool:
        return bool(re.fullmatch(rb"\s*(#\s*(pragma\s*)?)?", self.content[self.start(offset) : offset]))

    def ends_line(self, offset: int) -> bool:
        return bool(TRAILER.fullmatch(self.content, offset, self.end(offset)))

    def top_of(self, offset: int) -> int:
        """The start of a statement's first line, or of the comments and pragmas that lead up to it."""
        top = self.start(offset)
        for start in self.above(offset):
            if not LEADER.fullmatch(self.line(start)):
                break
            top = start
        return top

    def may_be_a_body(self, offset: int) -> bool:
        """Whether a head such as `if (m)` stands just above, under a condition of the preprocessor."""
        is_conditional = False
        for line in map(self.line, self.above(offset)) if self.starts_line(offset) else ():
            is_conditional |= bool(re.match(rb"\s*#\s*(endif|else|elif)", line))
            if not NO_STATEMENT.match(line):
                return is_conditional and bool(HEAD.fullmatch(line))
        return False

    def indent_ending_at(self, offset: int) -> bytes:
        """That of the statement which ends here, and may have begun some lines above."""
        following = self.code_from(self.end(offset) + len(self.line_end(offset)))
        indent = indent_of(self.line(offset))
        if not following.lstrip().startswith(b"}"):
            return min(indent, indent_of(following), key=width)
        # It is the last of its block, so take the least indentation in there.
        for line in self.code_above(offset):
            if width(indent_of(line)) <= width(indent_of(following)):
                break
            indent = min(indent, indent_of(line), key=width)
        return indent

    def indent_of_head(self, body: int) -> bytes:
        """That of the `if` or `for` whose body starts a line here."""
        inner = indent_of(self.code_from(body))
        outer = (indent_of(line) for line in self.code_above(body))
        return next((indent for indent in outer if width(indent) < width(inner)), inner)

    def has_braces_on_own_lines(self) -> bool:
        alone = len(re.findall(rb"[\r\n][ \t]+\{[ \t]*[\r\n]", self.content))
        return alone > len(re.findall(rb"[\r\n][ \t]+[^\r\n]*\)[ \t]*\{[ \t]*[\r\n]", self.content))


def on_own_lines(statements: list[str], indent: bytes) -> list[bytes]:
    lines = [line for statement in statements for line in statement.encode().splitlines()]
    return [line if line.startswith(b"#") else indent + line for line in lines]


def within_line(text: Text, offset: int, statements: list[str]) -> bytes:
    """A directive still needs a line of its own."""
    end = text.line_end(offset)
    lines = on_own_lines(statements, b"")
    return b" ".join(end + line + end if line.startswith(b"#") else line for line in lines)


def open_brace(text: Text, body: int) -> Insertion:
    if not text.starts_line(body):
        return Insertion(body, b"{ ")
    top = text.top_of(body)
    head = next(text.above(top), top)
    match = HEAD.fullmatch(text.line(head))
    if match and not text.has_braces_on_own_lines():
        return Insertion(head + match.end(1), b" {")
    return Insertion(top, text.indent_of_head(body) + b"{" + text.line_end(body))


def statements_before(text: Text, offset: int, statements: list[str]) -> Insertion:
    if not text.starts_line(offset):
        return Insertion(offset, within_line(text, offset, statements) + b" ", offset)
    lines = on_own_lines(statements, indent_of(text.code_from(offset)))
    return Insertion(text.top_of(offset), b"".join(line + text.line_end(offset) for line in lines), offset)


def ending(text: Text, plan: Plan, offset: int) -> Iterator[Insertion]:
    """The statements and braces that follow the end of a statement, from the innermost body outwards."""
    closing = sorted((start for start, end in plan.bodies.items() if end == offset), reverse=True)
    after = {
        slot.body: plan.slots[slot] for slot in plan.slots if (slot.offset, slot.kind) == (offset, "after")
    }
    outside: list[str] = []
    for body, statements in after.items():
        if body not in closing:
            outside = add_statements(outside, statements)
    at = offset
    for body in (*closing, NO_BODY):
        statements = outside if body == NO_BODY else after.get(body, [])
        if not text.ends_line(offset) or (body != NO_BODY and not text.starts_line(body) and at == offset):
            words = statements if body == NO_BODY else [*statements, "}"]
            yield Insertion(at, b" " + within_line(text, at, words) if words else b"", offset)
            continue
        if body == NO_BODY:
            lines = on_own_lines(statements, text.indent_ending_at(offset))
        else:
            lines = on_own_lines(statements, indent_of(text.code_from(body)))
            head = text.indent_of_head(body) if text.starts_line(body) else indent_of(text.line(body))
            lines.append(head + b"}")
        at = text.end(offset)
        yield Insertion(at, b"".join(text.line_end(offset) + line for line in lines), offset)


def lay_out(content: bytes, plan: Plan) -> list[Insertion]:
    """In the order in which they stand in the new text."""
    text = Text(content)
    ends = {*plan.bodies.values(), *(slot.offset for slot in plan.slots if slot.kind == "after")}
    starts: dict[int, list[str]] = {}
    for slot, statements in plan.slots.items():
        if slot.kind == "before":
            starts[slot.offset] = add_statements(starts.get(slot.offset, []), statements)
    insertions = [insertion for offset in sorted(ends) for insertion in ending(text, plan, offset)]
    insertions += [open_brace(text, body) for body in sorted(plan.bodies)]
    insertions += [statements_before(text, offset, starts[offset]) for offset in sorted(starts)]
    return sorted((each for each in insertions if each.text), key=lambda each: each.offset)


def plans_for(fixes: Iterable[Fix]) -> dict[Path, Plan]:
    plans: dict[Path, Plan] = defaultdict(Plan)
    for fix in fixes:
        for file in dict.fromkeys(edit.file for edit in fix.edits):
            plans[file].add([edit for edit in fix.edits if edit.file == file])
    return plans


def insert(content: bytes, insertions: list[Insertion]) -> bytes:
    pieces, done = [], 0
    for insertion in insertions:
        pieces += [content[done : insertion.offset], insertion.text]
        done = insertion.offset
    return b"".join([*pieces, content[done:]])
