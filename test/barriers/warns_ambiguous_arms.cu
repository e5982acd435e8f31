// The read could be meant to see the old value or the new one.
// RUN: %warns race

KERNEL(64) {
  __shared__ int level;
  if (threadIdx.x == 0) level = 1;
  __syncthreads();
  if (threadIdx.x == 0) level = 2 + in[0];
  else out[threadIdx.x] = level;
}
