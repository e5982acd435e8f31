"""Checks each kernel of a file against its plain build.

    compare_banks.py FILE.cu PLAIN.ptx REMAPPED.ptx ARCH

The comment before a kernel says `// same` for identical PTX, or `// grows`, `// shrinks`, `// keeps size`
or `// any`. It may go on with options for the executor, or with `, not run`.
"""

import re
import subprocess
import sys
from pathlib import Path


def static_bytes(ptx: str, arch: str) -> dict[str, int]:
    command = ["ptxas", "-v", "-O1", f"-arch={arch}", ptx, "-o", f"{ptx}.cubin"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    entries = [entry.split("'", 1) for entry in log.split("entry function '")[1:]]
    return {name: sum(map(int, re.findall(r"(\d+) bytes smem", text))) for name, text in entries}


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
        if found == "same" or options == ", not run":
            continue
        command = ["ptxrun", remapped, f"--kernel={kernel}", f"--same-as={plain}", *options.split()]
        run = subprocess.run(command, capture_output=True, text=True, check=False)
        if run.returncode:
            print(run.stdout, run.stderr)
            failures += 1
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
