// The macro sets the real attribute, and lets a cluster barrier order the global scratch of its blocks.
// RUN: %ptx -O2 %plugin -Werror -DREFERENCE %s -o %t.reference.ptx
// RUN: %ptx -O2 %plugin -Werror %s -o %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: ptxrun %t.ptx --grid=4 --same-as=%t.reference.ptx
// RUN: ptxas -arch=sm_90a %t.ptx -o %t.cubin
// RUN: not %ptx -O2 %s -o %t.plain.ptx 2>&1 | FileCheck %s --check-prefix=PLAIN
// CHECK: .reqnctapercluster 2, 1, 1
// PLAIN: WARPFENCE_CLUSTER_DIMS needs -fpass-plugin
#include "sync.cuh"
#include <warpfence/controls.h>

extern "C" __global__ void WARPFENCE_CLUSTER_DIMS(2, 1, 1) __launch_bounds__(32) kernel(KERNEL_PARAMETERS) {
  scratch[blockIdx.x * 32 + threadIdx.x] = in[blockIdx.x * 32 + threadIdx.x];
  NEEDED(cluster_sync();)
  out[blockIdx.x * 32 + threadIdx.x] = scratch[(blockIdx.x ^ 1) * 32 + threadIdx.x];
}
