// Benchmarks keep their work alive with a read that no block performs.
// RUN: %leaves_alone

KERNEL(64) {
  __shared__ int values[64];
  values[threadIdx.x] = in[threadIdx.x];
  if (blockIdx.x == gridDim.x) out[threadIdx.x] = values[63 - threadIdx.x];
  if (gridDim.y <= blockIdx.y) out[threadIdx.x] = values[threadIdx.x ^ 32];
}
