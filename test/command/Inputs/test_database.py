"""Command lines of nvcc and clang, and what is taken from them."""

import tempfile
import unittest
from pathlib import Path

from warpfence.database import Entry
from warpfence.failure import Failure


class Commands(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name).resolve()

    def unit(self, command):
        return Entry(self.folder / "a.cu", self.folder, command).unit()

    def architectures(self, command):
        return " ".join(map(str, self.unit(command).architectures))

    def test_nvcc(self):
        unit = self.unit(
            "ccache /opt/cuda/bin/nvcc -forward-unknown-to-host-compiler -Ia,b -isystem='/third party' -DN=4 "
            "-D 'LIST=1\\,2' -U M --pre-include x.h -G -O0 -Xptxas -Dnot -Xcudafe --diag_suppress=1 "
            "-Xcompiler '-Wall -DHOST,-fPIC' --std c++20 -rdc true --new-option -ccbin g++ -c a.cu -o a.o"
        )
        self.assertEqual(unit.nvcc, Path("/opt/cuda/bin/nvcc"))
        self.assertEqual(
            "|".join(unit.flags),
            "-O3|-Ia|-Ib|-isystem/third party|-DN=4|-DLIST=1,2|-UM|-includex.h|-std=c++20|-fgpu-rdc"
            "|-D__CUDACC_RDC__|-DHOST",
        )

    def test_architectures(self):
        for flags, expected in {
            "": "sm_75",
            "-arch sm_86": "sm_86",
            "-arch=compute_80 -code=sm_86": "sm_80",
            "-gencode arch=compute_80,code=sm_86 -gencode=arch=compute_90a,code=sm_90a": "sm_90a sm_80",
            "--generate-code=arch=compute_100f,code=[compute_100f,sm_103]": "sm_100a",
            "-arch=all-major": "sm_120 sm_100 sm_90 sm_80 sm_75",
        }.items():
            with self.subTest(flags):
                self.assertEqual(self.architectures(f"nvcc {flags} -c a.cu"), expected)
        self.assertEqual(
            self.architectures("clang++ --cuda-gpu-arch=sm_80 --offload-arch=sm_90"), "sm_90 sm_80"
        )

    def test_clang(self):
        unit = self.unit(
            "/usr/bin/clang++-19 -O2 -g -Werror -I inc --cuda-path=cuda -fpass-plugin=old.so -Xclang -foo "
            "-mllvm -warpfence-mode=fix -mllvm=-warpfence-block=64 -MD -MF a.d -x cuda -c ./a.cu -o a.o"
        )
        self.assertEqual(unit.flags, ("-O2", "-Iinc", "-Xclang", "-foo"))
        self.assertEqual(unit.plugin_options, ("-warpfence-block=64",))
        self.assertEqual((unit.toolkit, unit.written_for_nvcc), (self.folder / "cuda", False))

    def test_response_files(self):
        (self.folder / "outer.rsp").write_bytes(b'\xef\xbb\xbf-I"my includes"\r\n@inner.rsp\r\n')
        (self.folder / "inner.rsp").write_text("-DINNER")
        self.assertEqual(
            self.unit("nvcc --options-file outer.rsp").flags, ("-O3", "-Imy includes", "-DINNER")
        )
        (self.folder / "inner.rsp").write_text("-optf=outer.rsp")
        self.assertRaisesRegex(Failure, "includes itself", self.unit, "nvcc @outer.rsp")
        self.assertRaisesRegex(Failure, "cannot read the response file .*gone", self.unit, "nvcc @gone")


unittest.main()
