"""The sizes of a build's kernels, and whether they compute what the plain build does."""

import re
import subprocess


def static_bytes(ptx: str, arch: str) -> dict[str, int]:
    command = ["ptxas", "-v", f"-arch={arch}", ptx, "-o", f"{ptx}.cubin"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    entries = [entry.split("'", 1) for entry in log.split("entry function '")[1:]]
    return {name: sum(map(int, re.findall(r"(\d+) bytes smem", text))) for name, text in entries}


def runs_alike(ptx: str, plain: str, kernel: str, options: str) -> bool:
    """Prints the executor's view if it does not."""
    command = ["ptxrun", ptx, f"--kernel={kernel}", f"--same-as={plain}", *options.split()]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    if run.returncode:
        print(run.stdout, run.stderr)
    return run.returncode == 0
