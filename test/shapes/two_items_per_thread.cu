// The array has room for a larger block, whose further threads would repeat the second store and then race.
// That is no reason for a barrier, and the limit on the block is said.
// RUN: %ptx -O1 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=inserted
// RUN: ptxrun %t.ptx --block=64
// CHECK: incomplete: this access races in a block of more than 64 threads

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int items[256];
  const int t = threadIdx.x;
  for (int round = 0; round < n; ++round) {
    items[t] = in[128 * round + t];
    items[t + 64] = in[128 * round + t + 64];
    __syncthreads();
    if (t < 64) items[2 * t + 1] += items[2 * t];
    __syncthreads();
    out[128 * round + t] = items[t];
    out[128 * round + t + 64] = items[t + 64];
  }
}
