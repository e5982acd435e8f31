// Each thread reads the slot of a thread in another warp, at every optimisation level.
// RUN: %repairs race | FileCheck %s
// RUN: %repairs race -O0
// RUN: %repairs race -O0 -g
// RUN: %repairs race -O1
// RUN: %repairs race -O3 -g

KERNEL(128) {
  __shared__ int slots[128];
  slots[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  // CHECK: read_after_write.cu:[[@LINE+1]]:{{[0-9]+}}: remark: warpfence: thread {{[0-9]+}} {{.*}}'slots{{.*}}thread {{[0-9]+}} {{.*}}read_after_write.cu:[[@LINE-2]]
  out[threadIdx.x] = slots[(threadIdx.x + 40) % 128];
}
