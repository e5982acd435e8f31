// One lane takes and frees a lock for its warp, and every lane fences its own writes before that.
// RUN: %ptx -O2 %plugin -Werror -Rpass=warpfence '-DFENCE=__threadfence()' %s -o %t 2>&1 | count 0
// RUN: %ptx -O2 %plugin -DFENCE= %s -o %t 2>&1 | FileCheck %s
// CHECK: warning: warpfence: {{.*}} 'sums[

KERNEL(64) {
  __shared__ int lock, sums[32];
  const int t = threadIdx.x, lane = t % 32;
  if (t == 0) lock = 0;
  if (t < 32) sums[t] = 0;
  __syncthreads();
  if (lane == 0) {
    while (atomicCAS(&lock, 0, 1)) {}
    __threadfence();
  }
  __syncwarp();
  sums[lane] += in[t];
  FENCE;
  __syncwarp();
  if (lane == 0) atomicExch(&lock, 0);
  __syncthreads();
  out[t] = sums[lane];
}
