# Substitutions and features for the lit tests; docs/testing.md lists them.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, import-not-found, import-untyped"
import os
import shlex
import shutil
import sys
from pathlib import Path

import lit.formats

tests = Path(__file__).parent
build = Path(config.build_folder)
plugin = build / "libwarpfence.so"

config.name = "warpfence"
config.test_format = lit.formats.ShTest()
config.suffixes = [".cu", ".ll", ".ptx", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = str(tests)
config.test_exec_root = str(build / "test")

folders = [config.llvm_tools, Path(config.filecheck).parent, Path(config.cuda_root) / "bin", build]
path = os.pathsep.join([*map(str, folders), config.environment["PATH"]])
config.environment["PATH"] = path

# A sanitized plugin needs its runtime loaded first. LLVM leaves its own memory to the end of the process.
loader = ["env", f"LD_PRELOAD={config.preload}", "ASAN_OPTIONS=detect_leaks=0"] if config.preload else []
clang = [*loader, config.clang]
toolkit = [*clang, "-x", "cuda", "-std=c++17", *config.cuda_flags, f"-I{tests.parent / 'include'}"]
bare = [*toolkit, "-nocudainc", "-nocudalib", "--cuda-device-only", "-S"]
bare += [f"-I{tests / 'support'}", "-include", "prelude.cuh"]

# Each pattern is tried in turn, so a longer name comes before its prefix.
config.substitutions += [
    ("%plugin_path", shlex.quote(str(plugin))),
    ("%plugin", shlex.quote(f"-fpass-plugin={plugin}")),
    ("%ptx", shlex.join(bare) + " --cuda-gpu-arch=%{arch}"),
    ("%cuda_libdir", shlex.quote(config.cuda_libdir)),
    ("%cuda", shlex.join(toolkit) + " --cuda-gpu-arch=%{arch}"),
    ("%clang", shlex.join(clang)),
    ("%opt", shlex.join([*loader, "opt", f"-load-pass-plugin={plugin}"])),
    ("%cutlass", shlex.quote(config.cutlass)),
    ("%python", shlex.quote(sys.executable)),
    ("%{arch}", "sm_90a"),
]
config.recursiveExpansionLimit = 4

features = {
    "nvcc": shutil.which("nvcc", path=path),
    "cuobjdump": shutil.which("cuobjdump", path=path),
    "llvm-stress": shutil.which("llvm-stress", path=path),
    "cutlass": Path(config.cutlass).is_dir(),
    "sanitize": config.preload,
}
config.available_features.update(name for name, present in features.items() if present)
