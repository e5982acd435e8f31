// A memory fence makes nobody wait.
// RUN: %repairs race

KERNEL(64) {
  scratch[threadIdx.x] = in[threadIdx.x];
  __threadfence();
  NEEDED(__syncthreads();)
  out[threadIdx.x] = scratch[63 - threadIdx.x];
}
