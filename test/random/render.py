"""Writes a kernel as CUDA: as drawn, or as plainly read, with all threads meeting after each statement."""

from collections.abc import Iterable, Iterator

from tree import MOST_TRIPS, Body, Branch, Call, Kernel, Loop, Simple, walk

HEADER = [
    '#include "sync.cuh"',
    "#include <warpfence/controls.h>",
    "extern __shared__ __align__(16) int dynamic[];",
]
# `out` holds a word for each thread, and then each block's bulk stores.
RESULT_WORDS = 256
SENT_WORDS = 4096


def launch_options(kernel: Kernel, name: str) -> str:
    shape = f"--block={kernel.threads} --grid={kernel.blocks} --cluster={kernel.blocks}"
    sent = kernel.blocks * SENT_WORDS * mentions(kernel, "sent")
    buffers = f"--arg=ints:512 --arg=zeros:{RESULT_WORDS + sent} --arg=zeros:512"
    return f"--kernel={name} {shape} --shared={8 * kernel.threads} {buffers} --arg={MOST_TRIPS}"


def mentions(kernel: Kernel, word: str) -> bool:
    return any(isinstance(statement, Simple) and word in statement.code for statement in walk(kernel.body))


def indented(lines: Iterable[str]) -> Iterator[str]:
    return (f"  {line}" for line in lines)


def widest_barrier(kernel: Kernel) -> str:
    return "cluster_sync();" if kernel.blocks > 1 else "__syncthreads();"


def buffer_declarations(kernel: Kernel) -> Iterator[str]:
    size = 2 * kernel.threads
    for index, kind in enumerate(kernel.buffers):
        if kind == "static":
            yield f"__shared__ __align__(16) int b{index}[{size}];"
        elif kind == "dynamic":
            yield f"int *b{index} = dynamic;"
        else:
            yield f"WARPFENCE_SCRATCH(scratch); int *b{index} = scratch + blockIdx.x * {size};"
        if kind != "global":
            yield f"b{index}[2 * t] = b{index}[2 * t + 1] = v + {index};"


def prologue(kernel: Kernel) -> Iterator[str]:
    yield f"const unsigned t = threadIdx.x, g = blockIdx.x * {kernel.threads} + t, i = 0;"
    yield "unsigned v = in[g];"
    yield from buffer_declarations(kernel)
    if mentions(kernel, "sent"):
        yield f"int *sent = out + {RESULT_WORDS} + blockIdx.x * {SENT_WORDS};"
    if mentions(kernel, "landed"):
        yield "__shared__ Mbarrier landed; int phase = 0; if (t == 0) mbarrier_init(&landed, 1);"
    yield widest_barrier(kernel)


def entry(kernel: Kernel, name: str, body: Iterable[str]) -> list[str]:
    bounds = f"__launch_bounds__({kernel.threads}) " if kernel.bounded else ""
    head = f'extern "C" __global__ {bounds}void {name}(KERNEL_PARAMETERS) {{'
    return [head, *indented([*prologue(kernel), *body]), "}"]


class Drawn:
    def __init__(self, kernel: Kernel, name: str) -> None:
        self.kernel, self.name = kernel, name
        self.callees: dict[tuple[bool, Body], str] = {}
        self.definitions: list[str] = []

    def callee(self, call: Call) -> str:
        key = (call.noinline, call.body)
        if key not in self.callees:
            body = ["const unsigned t = threadIdx.x;", *self.lines(call.body), "return v;"]
            self.callees[key] = name = f"{self.name}_callee{len(self.callees)}"
            pointers = "".join(f"int *b{index}, " for index in range(len(call.buffers)))
            attribute = "__attribute__((noinline)) " * call.noinline
            parameters = f"{pointers}const int *in, int n, unsigned i, unsigned v"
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
                case Loop(trips, inside):
                    yield from (
                        f"for (unsigned i = 0; i < {trips}; ++i) {{",
                        *indented(self.lines(inside)),
                        "}",
                    )
                case Call(buffers):
                    pointers = "".join(f"b{index}, " for index in buffers)
                    yield f"v = {self.callee(statement)}({pointers}in, n, i, v);"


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
            case Loop(trips, inside):
                yield from (f"for (unsigned i = 0; i < {MOST_TRIPS}; ++i)", *under(f"i < {trips}", inside))
            case Call(buffers, _, inside):
                passed = ", ".join(f"b{index}" for index in buffers)
                received = ", ".join(f"*b{index} = passed[{index}]" for index in range(len(buffers)))
                yield from (
                    f"{{ int *passed[] = {{{passed}}}; int {received};",
                    *in_step(inside, barrier),
                    "}",
                )


def as_plainly_read(kernel: Kernel, name: str) -> list[str]:
    steps = in_step(kernel.body, widest_barrier(kernel))
    return entry(kernel, name, ["bool on = true;", *steps, "if (on) out[g] = v;"])
