"""Writes kernels that walk shared arrays by random strides, through every spelling of an address.

random_strides.py SEED COUNT
"""

import random
import sys
from dataclasses import dataclass

# Each type with its size, how it is made from an int, and how it is read as one.
TYPES = [
    ("char", 1, "char({})", "{}"),
    ("short", 2, "short({})", "{}"),
    ("int", 4, "{}", "{}"),
    ("int", 4, "{}", "{}"),
    ("long long", 8, "{} * 4294967297LL", "int({} >> 7)"),
    ("Triple", 12, "triple({})", "fold({})"),
    ("Vector", 16, "vector({})", "fold({})"),
]
HEAD = """#include "banks.cuh"
struct Triple { int x, y, z; };
WRAPPER Triple triple(int v) { return {v, v + 1, v * 3}; }
WRAPPER Vector vector(int v) { return {v, v + 1, v * 3, v ^ 9}; }
template <class S> WRAPPER int fold(S s) { return s.x + 2 * s.y + 5 * s.z; }
template <class E> NOINLINE E fetch(const E *from, long at) { return from[at]; }
"""


@dataclass(frozen=True)
class Array:
    name: str
    rows: int
    columns: int

    def at(self, rng: random.Random, row: str, column: str) -> str:
        flat, index = f"(&{self.name}[0][0])", f"({row}) * {self.columns} + ({column})"
        shift = rng.choice(["n", "7", "n * 100"])
        return rng.choice(
            [
                f"{self.name}[{row}][{column}]",
                f"{flat}[{index}]",
                f"{flat}[(unsigned short)({index})]",
                f"{flat}[long({row}) * {self.columns} + ({column})]",
                f"{self.name}[({index}) / {self.columns}][({index}) % {self.columns}]",
                f"{self.name}[{self.rows - 1}][int({index}) - {(self.rows - 1) * self.columns}]",
                f"{flat}[(({row}) + {shift}) * {self.columns} + (({column}) - {shift} * {self.columns})]",
                f"(n & 1 ? {flat} : {self.name}[{row}])[n & 1 ? {index} : {column}]",
            ]
        )


def kernel(rng: random.Random, number: int) -> str:
    element, size, make, read = rng.choice(TYPES)
    columns = rng.choice([16, 32, 32, 48, 64, 96, 128, 256]) * 4 // max(size, 4) * (4 // min(size, 4))
    columns = min(columns, 512 // size // 4 * 4)
    arrays = [Array(name, rng.choice([32, 32, 33, 37]), columns) for name in "ab"[: rng.randint(1, 2)]]
    lines = [f"__shared__ {element} {a.name}[{a.rows}][{a.columns}];" for a in arrays]
    if rng.random() < 0.3:
        lines += [f"__shared__ int odd[{rng.randint(32, 40)}];", "odd[T] = n;", "out[T] = 0;"]
    fill = make.format("in[j * 32 + T]")
    for a in arrays:
        lines.append(f"for (int j = 0; j < {columns}; ++j) {a.at(rng, 'T', 'j')} = {fill};")
    lines.append("__syncthreads();")
    start, step = rng.choice(["T", "T + 5", "T + n"]), rng.choice([32, 64, 96, 128])
    counter, again = rng.choice(["int", "unsigned", "long"]), make.format("in[i]")
    cell = arrays[0].at(rng, f"i / {columns}", f"i % {columns}")
    lines.append(
        f"for ({counter} i = {start}; i < {min(4 * step, 32 * columns)}; i += {step}) {cell} = {again};"
    )
    lines += ["__syncthreads();", "int sum = odd[31 - T];" if "odd[T] = n;" in lines else "int sum = 0;"]
    for _ in range(rng.randint(1, 3)):
        row = rng.choice(["T", "31 - T", "(T + j) % 32", "T / 2", "j % 32"])
        column = rng.choice(["j", f"(j * 3 + n) % {columns}", f"(T + j) % {columns}"])
        value = rng.choice(arrays).at(rng, row, column)
        if rng.random() < 0.3:
            value = f"fetch(n > 3 ? &a[0][0] : &{arrays[-1].name}[0][0], ({row}) * {columns} + ({column}))"
        lines.append(
            f"for (int j = 0; j < {min(columns, 16)}; ++j) sum = sum % 999 * 3 + {read.format(value)};"
        )
    lines.append("out[T] = sum;")
    kind = rng.choice(["BOUNDED", "UNBOUNDED"])
    body = "\n  ".join(["if (T >= 32) return;", *lines])
    return f"// any --block=32 --n={rng.randint(2, 5)}\n{kind}(kernel_{number}_) {{\n  {body}\n}}\n"


if __name__ == "__main__":
    generator = random.Random(int(sys.argv[1]))
    print(HEAD + "\n".join(kernel(generator, number) for number in range(int(sys.argv[2]))))
