"""Kernels that compile to nothing. None counts as clean, and one is a finding if nvcc may see more of it."""

import re

from .files import Sources
from .report import Issue, Kernel, Place, plain_name

EMPTY_RULE = "empty-kernel"
EMPTY_SUMMARY = "The kernel compiles to nothing under clang, so nothing of it was checked."
EMPTY_HELP = (
    "It at most reads, prints and traps, for every architecture that was checked. If nvcc sees more, "
    "look for a test of `__clang__` or of an architecture that the build does not name."
)

MAX_LINES = 40
NOT_CODE = re.compile(r'//.*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"')
FLAT_BODY = re.compile(r"[^{;#]*\{([^{}#]*)\}")
IDLE_STATEMENT = re.compile(
    r"""\s*(?:
        | return
        | (?:printf|assert|__trap) \s* \( .* \)
        | \(void\) \s* \w+
        | (?:\w+\s+)+ \w+ \s* = [^(\[]*  # a variable, from no call and no array
    )\s*""",
    re.VERBOSE | re.DOTALL,
)


def is_plainly_idle(kernel: Kernel, sources: Sources) -> bool:
    """Whether its source, like that of a warm-up or a greeting, leaves no room for more than was compiled."""
    lines = range(kernel.place.line, kernel.place.line + MAX_LINES)
    text = "\n".join(sources.line(kernel.place.file, number) for number in lines)
    body = FLAT_BODY.match(NOT_CODE.sub("", text))
    return bool(body and all(IDLE_STATEMENT.fullmatch(statement) for statement in body[1].split(";")))


def issues_of_empty(kernels: list[Kernel], sources: Sources) -> dict[tuple[Place, str], list[Issue]]:
    """By the place and name of the instance. One that has a body for any architecture was checked there."""
    instances = {(kernel.place, kernel.name): kernel for kernel in kernels}
    at_work = {(kernel.place, kernel.name) for kernel in kernels if not kernel.empty}
    issues = {}
    for key, kernel in instances.items():
        if key not in at_work and not is_plainly_idle(kernel, sources):
            message = (
                f"kernel '{plain_name(kernel.name)}' compiles to nothing under clang; its body may depend on "
                "the compiler, the architecture or a template argument"
            )
            issues[key] = [Issue(EMPTY_RULE, "incomplete", message, kernel.place)]
    return issues
