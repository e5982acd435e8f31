"""Checks each kernel of a file against its `// bytes: N` comment, and its packed build against its plain one.

    compare_layout.py FILE.cu PLAIN.ptx PACKED.ptx ARCH

A comment may go on with options for the executor.
"""

import re
import subprocess
import sys
from pathlib import Path


def static_bytes(ptx: str, arch: str) -> dict[str, int]:
    command = ["ptxas", "-v", f"-arch={arch}", ptx, "-o", f"{ptx}.cubin"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {
        name: int(size) for name, size in re.findall(r"entry function '(\w+)'.*?(\d+) bytes smem", log, re.S)
    }


def main(source: str, plain: str, packed: str, arch: str) -> int:
    sizes, failures = static_bytes(packed, arch), 0
    expectations = re.findall(r"// bytes: (\d+)(.*)\nCASE\((\w+)", Path(source).read_text())
    assert len(expectations) == len(sizes), "a kernel has no expectation"
    for size, options, kernel in expectations:
        if sizes[kernel] != int(size):
            print(f"{kernel}: {sizes[kernel]} bytes, not {size}")
            failures += 1
        for schedule in ("forward", "reverse"):
            command = ["ptxrun", packed, f"--kernel={kernel}", f"--same-as={plain}", f"--schedule={schedule}"]
            run = subprocess.run([*command, *options.split()], capture_output=True, text=True, check=False)
            if run.returncode:
                print(run.stdout, run.stderr)
                failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
