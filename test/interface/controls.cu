// DEFINE: %{remarks} = %ptx -O2 %plugin -Rpass=warpfence -Werror %s -o %t.ptx

// A skipped kernel, and a variable whose races are accepted, stay as they are.
// RUN: %{remarks} -DATTRIBUTES=WARPFENCE_SKIP -mllvm -warpfence-mode=check
// RUN: %{remarks} -DATTRIBUTES=WARPFENCE_SKIP && ptxrun %t.ptx --block=64 --expect=race
// RUN: %{remarks} '-DPROLOGUE=WARPFENCE_ACCEPT_RACE(slots)' -mllvm -warpfence-mode=check
// RUN: %{remarks} '-DPROLOGUE=WARPFENCE_ACCEPT_RACE(slots)' && ptxrun %t.ptx --expect=race

// Accepting one variable's races says nothing about another's.
// RUN: %{remarks} '-DPROLOGUE=WARPFENCE_ACCEPT_RACE(out)' && ptxrun %t.ptx

// Each way of stating the shape shows that a warp barrier will do.
// RUN: %{remarks} -DATTRIBUTES= && ptxrun %t.ptx --block=32 | FileCheck %s --check-prefix=BLOCK
// RUN: %{remarks} '-DATTRIBUTES=WARPFENCE_BLOCK(32, 1, 1)' && ptxrun %t.ptx --block=32 | FileCheck %s
// RUN: %{remarks} -DATTRIBUTES= -mllvm -warpfence-block=32,1,1 && ptxrun %t.ptx --block=32 | FileCheck %s
// RUN: %{remarks} -DATTRIBUTES= '-DPROLOGUE=const int size = blockDim.x; __builtin_assume(size == 32)'
// RUN: ptxrun %t.ptx --block=32 | FileCheck %s
// BLOCK: warp=0 named=0 block=1
// CHECK: warp=1 named=0 block=0
#include <warpfence/controls.h>

#include "Inputs/mirror.cuh"
