// Pairs of threads store different values to one slot in one statement, which no barrier mends.
// RUN: %warns race | FileCheck %s

KERNEL(64) {
  __shared__ int slots[32];
  // CHECK: warns_colliding_stores.cu:[[@LINE+1]]:{{[0-9]+}}: warning: warpfence: {{.*}}'slots
  slots[threadIdx.x / 2] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x % 32];
}
