"""How the plugin's time and memory grow with ten times as much in a kernel, or in a file."""

from collections.abc import Callable
from dataclasses import dataclass

from toolchain import Cost, Toolchain
from warpfence.architecture import Architecture
from warpfence.database import Unit
from warpfence.failure import Failure

PRELUDE = "#define t __nvvm_read_ptx_sreg_tid_x()\n"


@dataclass(frozen=True)
class Growth:
    shape: str
    costs: tuple[Cost, Cost] | str  # small and large, or why they could not be measured


def kernel(name: str, statements: list[str]) -> str:
    body = "\n".join(statements)
    return f"""__attribute__((global, launch_bounds(256))) void {name}(const int *in, int *out, int n) {{
        __attribute__((shared)) int s[8192];
        int v = in[t];
        for (int round = 0; round < n; ++round) {{ {body} }}
        out[t] = v;
    }}\n"""


def exchanges(accesses: int, per_phase: int, barrier: str) -> list[str]:
    """Phases of stores by each thread, each followed by a phase of loads by its neighbours."""
    statements = []
    for phase in range(accesses // (2 * per_phase)):
        rows = [256 * (row % 32) for row in range(per_phase)]
        statements += [f"s[{row} + t] = v + {index};" for index, row in enumerate(rows)] + [barrier]
        statements += [f"v += s[{row} + (t + {phase + 1 + index}) % 256];" for index, row in enumerate(rows)]
        statements.append(barrier)
    return statements


def guarded_exchanges(count: int) -> list[str]:
    """Exchanges with no barriers, each in an arm that a loaded word picks for the whole block."""
    return [
        f"if (in[{index}] > 0) {{ s[t] = v + {index}; v += s[(t + {32 + index % 200}) % 256]; }}"
        for index in range(count)
    ]


def variables(count: int) -> list[str]:
    """Variables that are used in turn, and that fit only when they are packed."""
    return [
        f"{{ __attribute__((shared)) int own[512]; own[t] = v; __syncthreads(); "
        f"v += own[(t + {index + 1}) % 256]; __syncthreads(); }}"
        for index in range(count)
    ]


# Each takes 1 or 10.
SHAPES: dict[str, Callable[[int], str]] = {
    "accesses, correct": lambda scale: kernel("k", exchanges(500 * scale, 10, "__syncthreads();")),
    "accesses, two phases": lambda scale: kernel(
        "k", exchanges(500 * scale, 250 * scale, "__syncthreads();")
    ),
    "accesses, no barriers": lambda scale: kernel("k", exchanges(500 * scale, 10, "")),
    "guarded exchanges": lambda scale: kernel("k", guarded_exchanges(30 * scale)),
    "shared variables": lambda scale: kernel("k", variables(30 * scale)),
    "kernels": lambda scale: "".join(kernel(f"k{i}", exchanges(40, 10, "")) for i in range(20 * scale)),
}


def measure_growth(tools: Toolchain, shape: str, repeats: int) -> Growth:
    def cost(scale: int) -> Cost:
        source = tools.work / "scaling.cu"
        source.write_text(PRELUDE + SHAPES[shape](scale))
        unit = Unit(source, tools.work, (Architecture(90),), ("-O3", "-nocudainc", "-nocudalib"))
        bitcode = tools.compile(unit).bitcode
        # A plugin that gives up would scale beautifully.
        if any(outcome.incomplete for outcome in tools.verdicts(bitcode).values()):
            raise Failure(f"`incomplete` at scale {scale}")
        return tools.plugin_cost(bitcode, repeats)

    try:
        return Growth(shape, (cost(1), cost(10)))
    except Failure as failure:
        return Growth(shape, str(failure))
