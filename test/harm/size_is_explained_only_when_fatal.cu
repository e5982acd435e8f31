// The optimiser removes the log unless something can switch it on.
// REDEFINE: %{arch} = sm_80
// RUN: %ptx -O2 %plugin -Werror %s -o %t.ptx && ptxas -arch=%{arch} %t.ptx -o %t.cubin
// RUN: not %ptx -O2 %plugin -DSWITCHABLE %s -o %t.ptx 2>&1 | FileCheck %s
// CHECK: error: {{.*}}warpfence: kernel needs 80000 bytes of static shared memory
#ifndef SWITCHABLE
static
#endif
__device__ int logging;

KERNEL(64) {
  __shared__ int values[10000], log[10000];
  const int t = threadIdx.x;
  values[t] = in[t];
  if (logging) log[t] = n;
  __syncthreads();
  out[t] = values[63 - t] + (logging ? log[63 - t] : 0);
}
