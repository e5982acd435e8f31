// Each step of a hand-over by ticket is restored: the barrier before it, and the fences on both sides.
// RUN: %repairs race --grid=3 -DLEFT_OUT=1 | FileCheck %s --check-prefix=GATHER
// RUN: %repairs race --grid=3 -DLEFT_OUT=2 | FileCheck %s --check-prefix=RELEASE
// RUN: %repairs race --grid=3 -DLEFT_OUT=3 | FileCheck %s --check-prefix=ACQUIRE
// GATHER: reads 'scratch' here, {{.*}} one thread signals before the others may have written; inserted bar.sync 0
// RELEASE: no fence comes before the signal; inserted fence.acq_rel.gpu
// ACQUIRE: no fence follows the wait; inserted fence.acq_rel.gpu

KERNEL(64) {
  __shared__ bool last;
  const unsigned t = threadIdx.x;
  scratch[64 + blockIdx.x * 64 + t] = in[blockIdx.x * 64 + t];
  STEP(1, __syncthreads();)
  if (t == 0) {
    STEP(2, __threadfence();)
    last = atomicAdd(scratch, 1) == gridDim.x - 1;
    STEP(3, __threadfence();)
  }
  __syncthreads();
  if (!last) return;
  for (unsigned block = 0; block < gridDim.x; ++block) out[t] += scratch[64 + block * 64 + t];
}
