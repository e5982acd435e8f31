// A remainder by the row's length stays in the thread's own row.
// RUN: %leaves_alone --block=32 --shared=1024 --n=8
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int counts[];
  for (int c = 0; c < n; ++c) counts[threadIdx.x * n + c] = 0;
  ++counts[threadIdx.x * n + in[threadIdx.x] % n];
  __syncthreads();
  out[threadIdx.x] = counts[threadIdx.x];
}
