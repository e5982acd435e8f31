"""Creates a conda-forge environment on a machine that has no conda client.

usage: conda_create.py PREFIX SPEC...
"""

import asyncio
import sys

import rattler


async def create(prefix: str, specs: list[str]) -> None:
    packages = await rattler.solve(["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(packages, target_prefix=prefix, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
