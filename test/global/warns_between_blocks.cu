// No barrier can order blocks that are not in one cluster.
// RUN: %warns race --grid=2

KERNEL(64) {
  scratch[blockIdx.x * 64 + threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  out[blockIdx.x * 64 + threadIdx.x] = scratch[(blockIdx.x ^ 1) * 64 + threadIdx.x];
}
