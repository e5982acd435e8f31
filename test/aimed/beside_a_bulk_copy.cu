// The prover cannot follow the copy, but its open pairs still say which block and which count show a race.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DLEFT_OUT=1 %s -o %t.ptx 2>&1 | FileCheck %s
// RUN: ptxrun %t.ptx --grid=9
// RUN: %repairs race -DLEFT_OUT=2
// CHECK: reads 'rows{{.*}} inserted
#include "sync.cuh"

KERNEL(64) {
  __shared__ __align__(16) int weights[64];
  __shared__ int rows[64], stages[2][64];
  __shared__ Mbarrier loaded;
  const int t = threadIdx.x;
  if (t == 0) mbarrier_init(&loaded, 1);
  __syncthreads();
  if (t == 0) mbarrier_expect(&loaded, sizeof weights), bulk_load(weights, in, sizeof weights, &loaded);
  mbarrier_wait(&loaded, 0);

  rows[t] = weights[63 - t];
  STEP(1, __syncthreads();)
  int sum = rows[(t + blockIdx.x / 8) % 64];
  for (int i = 0; i <= n; ++i) {
    stages[i & 1][t] = in[64 * i + t];
    __syncthreads();
    sum += stages[i & 1][63 - t];
  }
  STEP(2, __syncthreads();)
  stages[0][t] = sum;
  __syncthreads();
  out[64 * blockIdx.x + t] = stages[0][t ^ 1];
}
