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

// RUN: %ptx -O2 %plugin -mllvm -warpfence-mode=check %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=NO-LINES
// NO-LINES: warning: warpfence: {{.*}}-gline-tables-only
#include "Inputs/mirror.cuh"
