"""Checks each kernel of a file against its plain build.

    compare_banks.py FILE.cu PLAIN.ptx REMAPPED.ptx ARCH

The comment before a kernel says `// same` for identical PTX, or `// grows`, `// shrinks`, `// keeps size`
or `// any`. It may go on with options for the executor, or with `, not run`.
"""

import re
import sys
from pathlib import Path

from builds import runs_alike, static_bytes


def body(ptx: str, kernel: str) -> str:
    """Without what is numbered across the whole file."""
    found = re.search(rf"\.entry {kernel}\(.*?^}}", Path(ptx).read_text(), re.S | re.M)
    assert found, f"{ptx} lacks {kernel}"
    lines = [line for line in found[0].splitlines() if not re.match(r"\s*\.loc|\$L__(tmp|func)", line)]
    return re.sub(r"(BB|depot|callseq )\d+", r"\1", "\n".join(lines))


def main(source: str, plain: str, remapped: str, arch: str) -> int:
    before, after = static_bytes(plain, arch), static_bytes(remapped, arch)
    expectations = re.findall(
        r"// (same|grows|keeps size|shrinks|any)(.*)\n\w+\((\w+)", Path(source).read_text()
    )
    assert len(expectations) == len(after), "a kernel has no expectation"
    failures = 0
    for expected, options, kernel in expectations:
        found = "grows" if after[kernel] > before[kernel] else "shrinks"
        if after[kernel] == before[kernel]:
            found = "same" if body(plain, kernel) == body(remapped, kernel) else "keeps size"
        if expected not in (found, "any"):
            print(f"{kernel}: '{found}', not '{expected}'")
            failures += 1
        if found != "same" and options != ", not run":
            failures += not runs_alike(remapped, plain, kernel, options)
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
