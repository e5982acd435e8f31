// Only one value of the argument puts the partner in the other warp.
// RUN: %repairs race --n=8
KERNEL(64) {
  __shared__ int slots[64];
  slots[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  out[threadIdx.x] = slots[threadIdx.x ^ 1 << (n - 3)];
}
