"""Writes a kernel as CUDA: as drawn, or as plainly read, with all threads meeting after each statement."""

from collections.abc import Iterable, Iterator
from math import prod

from tree import Body, Branch, Call, Kernel, Loop, Simple, footprint, mentions

HEADER = [
    '#include "sync.cuh"',
    "#include <warpfence/controls.h>",
    "extern __shared__ __align__(16) int dynamic[];",
]
# `out` holds a word for each thread, and then each block's bulk stores.
RESULT_WORDS = 2048
SENT_WORDS = 4096
SCALARS = ("n", "lo", "hi", "mode", "shift")
SCALAR_PARAMETERS = ", ".join(f"int {name}" for name in SCALARS)


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def widest_barrier(kernel: Kernel) -> str:
    return "cluster_sync();" if kernel.blocks > 1 else "__syncthreads();"


def buffer_declarations(kernel: Kernel) -> Iterator[str]:
    for index in sorted(footprint(kernel.body)[0]):
        buffer = kernel.buffers[index]
        if buffer.kind == "static":
            yield f"__shared__ __align__(16) int b{index}[{buffer.words}];"
        elif buffer.kind == "dynamic":
            yield f"int *b{index} = dynamic;"
        else:
            yield f"WARPFENCE_SCRATCH(scratch); int *b{index} = scratch + blockIdx.x * 2 * size;"


def signal_declarations(kernel: Kernel) -> Iterator[str]:
    if mentions(kernel, "landed"):
        yield "__shared__ Mbarrier landed; int phase = 0; if (t == 0) mbarrier_init(&landed, 1);"
    if mentions(kernel, "flags") and kernel.shared_flags:
        yield f"__shared__ int flags[{max(map(prod, kernel.shapes))}]; flags[t] = 0;"
    elif mentions(kernel, "flags"):
        yield "int *flags = signals + blockIdx.x * (size + 1);"
    if mentions(kernel, "&lock") and kernel.shared_flags:
        yield "__shared__ int lock; if (t == 0) lock = 0;"
    elif mentions(kernel, "&lock"):
        yield "int &lock = signals[blockIdx.x * (size + 1) + size];"


def prologue(kernel: Kernel) -> Iterator[str]:
    yield kernel.numbering
    yield "const unsigned g = blockIdx.x * size + t, i = 0;"
    yield "unsigned v = in[g];"
    yield from buffer_declarations(kernel)
    if mentions(kernel, "sent"):
        yield f"int *sent = out + {RESULT_WORDS} + blockIdx.x * {SENT_WORDS};"
    if mentions(kernel, "round"):
        yield "int round = 0;"
    signals = list(signal_declarations(kernel))
    yield from signals
    if signals or kernel.blocks > 1:
        yield widest_barrier(kernel)


def entry(kernel: Kernel, name: str, body: Iterable[str]) -> list[str]:
    parameters = f"const int *in, int *out, int *scratch, int *signals, {SCALAR_PARAMETERS}"
    head = f'extern "C" __global__ void {kernel.attribute}{name}({parameters}) {{'
    return [head, *indented([*prologue(kernel), *body]), "}"]


class Drawn:
    def __init__(self, kernel: Kernel, name: str) -> None:
        self.kernel, self.name = kernel, name
        self.callees: dict[tuple[bool, tuple[int, ...], Body], str] = {}
        self.definitions: list[str] = []

    def callee(self, call: Call) -> str:
        key = (call.noinline, call.parameters, call.body)
        if key not in self.callees:
            body = [self.kernel.numbering, *self.lines(call.body), "return v;"]
            self.callees[key] = name = f"{self.name}_callee{len(self.callees)}"
            pointers = "".join(f"int *b{index}, " for index in call.parameters)
            attribute = "__attribute__((noinline)) " * call.noinline
            parameters = f"{pointers}const int *in, {SCALAR_PARAMETERS}, unsigned i, unsigned v"
            head = f"static __device__ {attribute}unsigned {name}({parameters}) {{"
            self.definitions += [head, *indented(body), "}"]
        return self.callees[key]

    def lines(self, body: Body) -> Iterator[str]:
        for statement in body:
            match statement:
                case Simple(code):
                    yield code
                case Branch(condition, _, then, otherwise):
                    yield from (f"if ({condition}) {{", *indented(self.lines(then)))
                    yield from ("} else {", *indented(self.lines(otherwise)), "}") if otherwise else ("}",)
                case Loop(start, end, _, inside):
                    yield from (
                        f"for (unsigned i = {start}; i < {end}; ++i) {{",
                        *indented(self.lines(inside)),
                        "}",
                    )
                case Call(_, buffers):
                    pointers = "".join(f"b{index}, " for index in buffers)
                    yield f"v = {self.callee(statement)}({pointers}in, {', '.join(SCALARS)}, i, v);"


def as_drawn(kernel: Kernel, name: str) -> list[str]:
    drawn = Drawn(kernel, name)
    main = entry(kernel, name, [*drawn.lines(kernel.body), "out[g] = v;"])
    return drawn.definitions + main


def in_step(body: Body, barrier: str) -> Iterator[str]:
    """Every thread passes every statement, and `on` says whether it takes part."""

    def under(condition: str, inside: Body) -> tuple[str, ...]:
        return (
            f"{{ const bool taken = on && ({condition}); {{ const bool on = taken;",
            *in_step(inside, barrier),
            "} }",
        )

    for statement in body:
        match statement:
            case Simple(_, meaning) if meaning:
                yield f"if (on) {{ {meaning} }} {barrier}"
            case Branch(condition, _, then, otherwise):
                yield from (*under(condition, then), *under(f"!({condition})", otherwise))
            case Loop(start, end, most_trips, inside):
                yield f"for (unsigned i = {start}; i < {start} + {most_trips}; ++i)"
                yield from under(f"i < {end}", inside)
            case Call(parameters, buffers, _, inside):
                passed = ", ".join(f"b{index}" for index in buffers)
                received = ", ".join(f"*b{index} = passed[{k}]" for k, index in enumerate(parameters))
                yield from (
                    f"{{ int *passed[] = {{{passed}}}; int {received};",
                    *in_step(inside, barrier),
                    "}",
                )


def as_plainly_read(kernel: Kernel, name: str) -> list[str]:
    steps = in_step(kernel.body, widest_barrier(kernel))
    return entry(kernel, name, ["bool on = true;", *steps, "if (on) out[g] = v;"])
