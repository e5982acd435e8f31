// There are fewer bins than threads, so the increments must collide.
// RUN: %warns race

KERNEL(64) {
  __shared__ int bins[8];
  if (threadIdx.x < 8) bins[threadIdx.x] = 0;
  __syncthreads();
  ++bins[in[threadIdx.x] & 7];
  __syncthreads();
  out[threadIdx.x] = bins[threadIdx.x % 8];
}
