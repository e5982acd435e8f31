// The loop is left only to exit, and the whole block leaves it together.
// RUN: %repairs race | FileCheck %s
// CHECK: inserted bar.sync 0

KERNEL(128) {
  __shared__ int ticket;
  for (;;) {
    if (threadIdx.x == 0) ticket = atomicAdd(scratch, 1);
    __syncthreads();
    const int tile = ticket;
    if (tile >= n) break;
    out[tile * 128 + threadIdx.x] = in[tile * 128 + threadIdx.x];
    NEEDED(__syncthreads();)
  }
}
