"""Packs seeded random kernels, in which buffers are written in part or whole under branches and loops, and
compares them with their plain builds on the executor.

    random_lifetimes.py FOLDER FIRST_SEED COUNT COMPILER... -- PACKING_OPTION...

A kernel whose result depends on what its buffers held at the start is left out.
"""

import random
import re
import subprocess
import sys
from pathlib import Path

BUFFERS = "abcd"
HEADER = """#define T threadIdx.x
#ifdef JUNK
#define SPOIL(b) for (int k = T; k < 128; k += 64) b[k] = JUNK * (k + 7); __syncthreads();
#else
#define SPOIL(b)
#endif
"""
WHOLE = [
    "for (unsigned k = T; k < 128; k += blockDim.x) B[k] = v + k;",
    "B[T] = v; B[T + 64] = ~v;",
    "for (int k = 0; k < 2; ++k) B[2 * T + k] = v + k;",
    "if (v & 1) B[T] = v; else B[T] = 7; B[T + 64] = v;",
]
PARTIAL = [
    "B[T] = v;",
    "B[127 - T] = v;",
    "if (T < 32) B[T] = v;",
    "if (T >= 32) B[T] = v;",
    "if (v & 2) B[T] = v;",
    "if (T > 9 * I) B[T] = v;",
    "if (n > 9) B[T] = v;",
    "if (I & 1 && T < 32) B[T] = v;",
    "if (I > 1 || T < 32) B[T] = v;",
    "if (I == 0 && n > 2) { if (v & 1) B[T] = v; else B[T] = 7; }",
    "{ unsigned k = T; do { if (k < 128) B[k] = v; k += blockDim.x; } while (k < 64); }",
    "B[T + 64 * (I & 1)] = v;",
    "B[(T + 3 * I) % 128] = v;",
    "B[T] += v;",
    "B[in[T + I] % 128] = 5;",
    "atomicAdd((int *)&B[v % 128], 3);",
    "for (unsigned k = T; k < 100; k += blockDim.x) B[k] = v;",
    "for (unsigned k = T; k < 128 - 20 * I; k += blockDim.x) B[k] = v;",
    "for (int k = 0; k < 2; ++k) { if (v >> k & 4) break; B[2 * T + k] = v; }",
    "for (int k = 0; k < 2; ++k) { if (v >> k & 4) continue; B[2 * T + k] = v; }",
    "(I & 1 ? B : OTHER)[T] = v;",
]
READS = [
    "v = 3 * v + B[63 - T];",
    "v = 5 * v + B[127 - T];",
    "v += B[v % 128];",
    "if (T & 1) v = 7 * v + B[T];",
]
CONDITIONS = ["n > 2", "n > 9", "I & 1", "I == 0", "I > 0", "in[I] & 1"]


def statement(rng: random.Random, template: str, buffer: str, counter: str) -> str:
    text = template.replace("OTHER", rng.choice(BUFFERS)).replace("B", buffer).replace("I", counter)
    return text + (" __syncthreads();" if template not in READS or rng.random() < 0.8 else "") + "\n"


def block(rng: random.Random, depth: int, counter: str) -> str:
    text = ""
    for _ in range(rng.randint(1, 3) + (depth == 0)):
        buffer, roll = rng.choice(BUFFERS), rng.random()
        if roll < 0.2 and depth < 2:
            inner = f"i{depth}"
            leave = (
                f"if ({rng.choice(CONDITIONS).replace('I', inner)}) {rng.choice(['break', 'continue'])};\n"
            )
            body = block(rng, depth + 1, inner) + (leave + block(rng, 2, inner) if rng.random() < 0.3 else "")
            text += (
                f"for (int {inner} = 0; {inner} < {rng.choice(['n', '2', '3'])}; ++{inner}) {{\n{body}}}\n"
            )
        elif roll < 0.3 and depth < 3:
            condition = rng.choice(CONDITIONS).replace("I", counter)
            text += f"if ({condition}) {{\n{block(rng, depth + 1, counter)}}}\n"
        else:
            text += "__syncthreads();"
            for templates, chance in ((WHOLE, 0.7), (PARTIAL, 0.5), (READS, 0.85)):
                if rng.random() < chance:
                    text += statement(rng, rng.choice(templates), buffer, counter)
    return text


def kernel(seed: int) -> str:
    declarations = "".join(f"__shared__ unsigned {name}[128]; SPOIL({name})\n" for name in BUFFERS)
    body = block(random.Random(seed), 0, "0")
    head = f'extern "C" __global__ __launch_bounds__(64) void seed_{seed}_(KERNEL_PARAMETERS)'
    return f"{head} {{\n{declarations}unsigned v = in[T];\n{body}out[T] = v;\n}}\n"


def results(ptx: Path, launches: Path) -> list[tuple[str, str]]:
    log = subprocess.run(
        ["ptxrun", ptx, f"--batch={launches}"], capture_output=True, text=True, check=False
    ).stdout
    return re.findall(r"digest: (\w+)\nresult: (\w+)", log)


def main(folder: Path, seeds: range, compiler: list[str], packing: list[str]) -> None:
    folder.mkdir(exist_ok=True)
    source, launches = folder / "kernels.cu", folder / "launches.txt"
    source.write_text(HEADER + "".join(map(kernel, seeds)))
    launches.write_text("".join(f"--kernel=seed_{seed}_\n" for seed in seeds))
    runs = []
    for name, options in (("one", ["-DJUNK=123457"]), ("other", ["-DJUNK=-98765432"]), ("packed", packing)):
        subprocess.run([*compiler, *options, source, "-o", folder / f"{name}.ptx"], check=True)
        runs.append(results(folder / f"{name}.ptx", launches))
    pools = (folder / "packed.ptx").read_text()
    compared = 0
    for seed, one, other, packed in zip(seeds, *runs, strict=True):
        if one == other and one[1] == "clean":
            assert packed == one, f"seed {seed} in {source}: {packed}, not {one}"
            compared += f"seed_{seed}__warpfence_pool" in pools
    print(f"{compared} packed kernels of {len(seeds)} compared")
    assert compared >= len(seeds) // 5


if __name__ == "__main__":
    first, split = int(sys.argv[2]), sys.argv.index("--")
    main(Path(sys.argv[1]), range(first, first + int(sys.argv[3])), sys.argv[4:split], sys.argv[split + 1 :])
