// A kernel that reads threadIdx.y alone has one thread in each row.
// RUN: %leaves_alone --block=1,64

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int slots[64];
  slots[threadIdx.y] = in[threadIdx.y];
  slots[threadIdx.y] += n;
  __syncthreads();
  out[threadIdx.y] = slots[63 - threadIdx.y];
}
