"""Holds each kernel's recorded need against what it touches on the executor.

A launch with one byte less than the need must overrun. One with the need must not, unless the kernel's name
starts with `partial`. A damaged record must be refused.

    compare_need.py PRINT_NEED FILE.ptx
"""

import re
import subprocess
import sys
from pathlib import Path

BOUNDS = 6
LAUNCHES = [(32, 1, 0), (32, 1, 5), (64, 1, 64), (96, 1, 203), (40, 1, 1), (128, 1, 77)]
LAUNCHES_2D = [(8, 4, 3), (16, 16, 300), (32, 2, 64)]


def overruns(ptx: str, kernel: str, x: int, y: int, n: int, size: int) -> bool:
    command = ["ptxrun", ptx, f"--kernel={kernel}", f"--block={x},{y}", f"--n={n}", f"--shared={size}"]
    status = subprocess.run(command, capture_output=True, check=False).returncode
    assert status in (0, BOUNDS), f"{command} gave {status}"
    return status == BOUNDS


def main(print_need: str, ptx: str) -> None:
    for kernel, length, values in re.findall(
        r"__warpfence_need_(\w+)\[(\d+)\] = \{(.*?)\}", Path(ptx).read_text()
    ):
        record = bytes(map(int, values.split(","))).ljust(int(length), b"\0")
        for x, y, n in LAUNCHES_2D if kernel.endswith("2d") else LAUNCHES:
            command = [print_need, str(x), str(y), str(n)]
            need = int(subprocess.check_output(command, input=record))
            launch = f"{kernel} with block {x},{y} and n={n}"
            assert not need or overruns(ptx, kernel, x, y, n, need - 1), f"{launch} needs less than {need}"
            assert kernel.startswith("partial") or not overruns(ptx, kernel, x, y, n, need), (
                f"{launch} needs over {need}"
            )
        for damaged in (record[:-1], record[:30] + b"\xff" + record[31:]):
            assert subprocess.run(command, input=damaged, check=False).returncode == 1
        print("checked", kernel)


if __name__ == "__main__":
    main(*sys.argv[1:])
