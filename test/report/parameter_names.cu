// Global memory goes by the names in the source, with no flag.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-mode=check %s -o /dev/null 2>&1 | FileCheck %s

struct Sizes {
  int rows, columns;
};
struct Buffers : Sizes {
  struct {
    int *data;
  } planes[2];
};

__global__ __launch_bounds__(64) void through_struct(int *out, Buffers buffers) {
  buffers.planes[1].data[threadIdx.x] = threadIdx.x;
  // CHECK: warning: warpfence: {{.*}} 'buffers.planes[1].data'
  out[threadIdx.x] = buffers.planes[1].data[63 - threadIdx.x];
}

__global__ __launch_bounds__(64) void through_pointer(int *out, int *staging) {
  staging[threadIdx.x] = threadIdx.x;
  // CHECK: warning: warpfence: {{.*}} 'staging'
  out[threadIdx.x] = staging[63 - threadIdx.x];
}
