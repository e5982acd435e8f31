// Stores of one value do not conflict.
// RUN: %leaves_alone

KERNEL(64) {
  __shared__ int found, size;
  found = 0;
  size = n;
  __syncthreads();
  if (in[threadIdx.x] > 500) found = 1;
  __syncthreads();
  out[threadIdx.x] = found + size;
}
