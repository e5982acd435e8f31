// The distance between two buffers of dynamic memory is the most threads that can fill one.
// RUN: %leaves_alone --block=128 --shared=1024

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int buffers[];
  for (int round = 0; round < n; ++round) {
    int *buffer = buffers + (round & 1) * 128;
    buffer[threadIdx.x] = in[round * 128 + threadIdx.x];
    __syncthreads();
    out[round * 128 + threadIdx.x] = buffer[round];
  }
}
