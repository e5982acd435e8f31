// What each mode does with a conflict, and how it is reported.
// DEFINE: %{build} = %ptx -O2 -gline-tables-only -I%S/Inputs -Werror %s
// DEFINE: %{fenced} = %{build} %plugin -Rpass=warpfence -o %t.ptx
// RUN: %{build} -o %t.plain.ptx
// RUN: %{fenced} -mllvm -warpfence-layout=off 2>&1 | count 0
// RUN: diff %t.plain.ptx %t.ptx
// RUN: rm -rf %t.report
// RUN: %{fenced} -mllvm -warpfence-mode=check -mllvm -warpfence-report=%t.report 2>&1 | FileCheck %s
// RUN: diff %t.plain.ptx %t.ptx
// RUN: cat %t.report/*.html | FileCheck %s --check-prefix=ADVICE
// RUN: %{fenced} -mllvm -warpfence-layout=always 2>&1 | FileCheck %s --check-prefix=ALWAYS
// RUN: %{build} -O0 -o %t.plain.ptx
// RUN: %{fenced} -O0 2>&1 | FileCheck %s --check-prefixes=CHECK,DEBUG
// RUN: diff %t.plain.ptx %t.ptx

// RUN: rm -rf %t.report
// RUN: %{fenced} -mllvm -warpfence-report=%t.report
// RUN: cat %t.report/*.json | FileCheck %s --check-prefix=JSON
// RUN: cat %t.report/*.html | FileCheck %s --check-prefix=HTML

// A second run finds nothing more to do.
// RUN: %{build} -emit-llvm -Xclang -disable-llvm-passes -o %t.ll
// RUN: %opt -passes=warpfence-layout -S < %t.ll > %t.once.ll
// RUN: grep -q _warpfence_padded %t.once.ll
// RUN: %opt -passes=warpfence -S < %t.once.ll | diff %t.once.ll -
#include "banks.cuh"

BOUNDED(transpose) {
  __shared__ int tile[32][32];
  for (int i = 0; i < 32; ++i) tile[i][T] = in[i * 32 + T];
  __syncthreads();
  // CHECK: modes.cu:[[@LINE+2]]:{{.*}}remark: warpfence: this access to 'tile' has a 32-way bank conflict; giving its rows 33 elements, not 32,
  // DEBUG-SAME: since the kernel is not optimised
  for (int i = 0; i < 32; i += 2) out[i * 32 + T] = tile[T][i];
}

// ALWAYS: swizzled every 128 bytes

// JSON: "verdict": "clean"
// JSON: "rule": "bank-conflict",
// JSON-NEXT: "status": "note",
// JSON: "variable": "tile",
// JSON: "bytes_before": 4096,
// JSON-NEXT: "bytes_after": 4352,

// HTML: <b>Before</b> 32 passes
// HTML: lane 31: bank 0, pass 32
// HTML: <b>After</b> 1 pass
// HTML: lane 31: bank 31, pass 1<
// ADVICE: <b>As written</b> 32 passes
// ADVICE: <b>If padded</b> 1 pass
