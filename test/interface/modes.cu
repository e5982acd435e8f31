// RUN: %ptx -O2 -gline-tables-only %s -o %t.plain.ptx
// DEFINE: %{compile} = %ptx -O2 -gline-tables-only %plugin %s

// A repair is silent unless remarks are asked for, and the same every time.
// RUN: %{compile} -o %t.ptx 2>&1 | count 0
// RUN: ptxrun %t.ptx
// RUN: %{compile} -mllvm -warpfence-mode=fix -o - | diff %t.ptx -

// RUN: %{compile} -mllvm -warpfence-mode=off -Werror -o - | diff %t.plain.ptx -

// RUN: not %{compile} -mllvm -warpfence-mode=check -Werror -o %t.ptx 2>&1 | FileCheck %s
// RUN: %{compile} -mllvm -warpfence-mode=check -Werror -DREFERENCE -o %t.ptx
// CHECK: mirror.cuh:16:{{[0-9]+}}: error: warpfence: {{.*}}mirror.cuh:14

// clang needs no flag for the lines, and they leave no trace. opt has only those in its input.
// RUN: not %ptx -O2 %plugin -mllvm -warpfence-mode=check -Werror %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: %ptx -O2 %plugin -DREFERENCE -emit-llvm %s -o - | not grep DILocation
// RUN: %ptx -O2 -emit-llvm -Xclang -disable-llvm-passes %s -o %t.ll
// RUN: %opt -passes=warpfence -warpfence-mode=check -disable-output %t.ll 2>&1 | FileCheck %s --check-prefix=NO-LINES
// NO-LINES: warning: {{.*}}warpfence: {{.*}}-gline-tables-only
#include "Inputs/mirror.cuh"
