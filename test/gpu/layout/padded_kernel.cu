#include "padded_kernel.cuh"

#include <stdint.h>

__global__ void reverse_sums_kernel(int *out, int count) {
  __shared__ int bias; // moves the dynamic base off a 128-byte boundary
  extern __shared__ int words[];
  int *workspace =
      reinterpret_cast<int *>((reinterpret_cast<uintptr_t>(words + count) + 127) & ~uintptr_t{127});
  if (threadIdx.x == 0) bias = count;
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] = i;
  __syncthreads();
  int sum = bias;
  for (int i = threadIdx.x; i < count; i += blockDim.x) sum += words[count - 1 - i];
  workspace[threadIdx.x] = sum;
  __syncthreads();
  out[threadIdx.x] = workspace[blockDim.x - 1 - threadIdx.x];
}

void (*const reverse_sums)(int *, int) = reverse_sums_kernel;

void launch_with_chevrons(int *out, int count, size_t bytes, cudaStream_t stream) {
  reverse_sums_kernel<<<1, THREADS, bytes, stream>>>(out, count);
}
