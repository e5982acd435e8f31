# Substitutions and features for the lit tests; docs/testing.md lists them.
import os
import shlex
import shutil
import subprocess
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
config.environment["PYTHONPATH"] = str(tests / "support")
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"

# A sanitized plugin needs its runtime loaded first. LLVM leaves its own memory to the end of the process.
loader = ["env", f"LD_PRELOAD={config.preload}", "ASAN_OPTIONS=detect_leaks=0"] if config.preload else []
clang = [*loader, config.clang]
toolkit = [*clang, "-x", "cuda", "-std=c++17", *config.cuda_flags, f"-I{tests.parent / 'include'}"]
bare = [*toolkit, "-nocudainc", "-nocudalib", "--cuda-device-only", "-S"]
bare += [f"-I{tests / 'support'}", "-include", "prelude.cuh"]
opt = [*loader, "opt", f"-load-pass-plugin={plugin}"]

expect = shlex.join([sys.executable, str(tests / "support" / "expect.py")]) + ' "%s" "%t" %{arch}'
config.environment["WARPFENCE_PTX"] = shlex.join(bare)
config.ptx_with_toolkit = shlex.join([*toolkit, "--cuda-device-only", "-S"])
config.environment["WARPFENCE_OPT"] = shlex.join(opt)
config.environment["WARPFENCE_PLUGIN"] = str(plugin)

# Each pattern is tried in turn, so a longer name comes before its prefix.
config.substitutions += [
    ("%plugin_path", shlex.quote(str(plugin))),
    ("%plugin", shlex.quote(f"-fpass-plugin={plugin}")),
    ("%ptx", shlex.join(bare) + " --cuda-gpu-arch=%{arch}"),
    ("%cuda_libdir", shlex.quote(config.cuda_libdir)),
    ("%cuda", shlex.join(toolkit) + " --cuda-gpu-arch=%{arch}"),
    ("%clang", shlex.join(clang)),
    ("%opt", shlex.join(opt)),
    *((f"%{name}", f"{expect} {name}") for name in ("repairs", "warns", "leaves_alone")),
    ("%cutlass", shlex.quote(config.cutlass)),
    ("%build", shlex.quote(str(build))),
    ("%llvm_include", shlex.quote(config.llvm_include)),
    ("%python", shlex.quote(sys.executable)),
    ("%{arch}", "sm_90a"),
]
config.recursiveExpansionLimit = 4

runtimes = Path(subprocess.check_output([config.clang, "-print-resource-dir"], text=True).strip())
features = {
    "libfuzzer": any(runtimes.glob("lib/*/libclang_rt.fuzzer*")),
    "nvcc": shutil.which("nvcc", path=path),
    "cuobjdump": shutil.which("cuobjdump", path=path),
    "llvm-stress": shutil.which("llvm-stress", path=path),
    "cutlass": Path(config.cutlass).is_dir(),
    "sanitize": config.preload,
}
config.available_features.update(name for name, present in features.items() if present)
