"""Checks each kernel of a file against its `// bytes: N` comment, and its packed build against its plain one.

    compare_layout.py FILE.cu PLAIN.ptx PACKED.ptx ARCH

A comment may go on with options for the executor.
"""

import re
import sys
from pathlib import Path

from builds import runs_alike, static_bytes


def main(source: str, plain: str, packed: str, arch: str) -> int:
    sizes, failures = static_bytes(packed, arch), 0
    expectations = re.findall(r"// bytes: (\d+)(.*)\nCASE\((\w+)", Path(source).read_text())
    assert len(expectations) == len(sizes), "a kernel has no expectation"
    for size, options, kernel in expectations:
        if sizes[kernel] != int(size):
            print(f"{kernel}: {sizes[kernel]} bytes, not {size}")
            failures += 1
        for schedule in ("forward", "reverse"):
            failures += not runs_alike(packed, plain, kernel, f"--schedule={schedule} {options}")
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
