// Blocks add to one tile in turn. A fence of the block's scope does not reach the next one.
// RUN: %repairs race --grid=3 -DLEFT_OUT=1 | FileCheck %s --check-prefix=SPREAD
// RUN: %repairs race --grid=3 -DLEFT_OUT=2 | FileCheck %s --check-prefix=RELEASE
// SPREAD: some readers do not wait for the thread that gets the signal; inserted bar.sync 0
// RELEASE: no fence comes before the signal; inserted fence.acq_rel.gpu

KERNEL(64) {
  const unsigned t = threadIdx.x;
  if (t == 0) {
    while (*(volatile unsigned *)scratch != blockIdx.x) {}
    __threadfence();
  }
  STEP(1, __syncthreads();)
  out[t] = out[t] * 3 + in[blockIdx.x * 64 + t];
  __syncthreads();
  if (t == 0) {
    __threadfence_block();
    STEP(2, __threadfence();)
    atomicExch(scratch, blockIdx.x + 1);
  }
}
