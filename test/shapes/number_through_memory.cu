// The width of the block shows only in how a thread's number is made.
// RUN: %repairs race --block=16,16

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int sums[8];
  const int number = threadIdx.y * 16 + threadIdx.x;
  if (__nvvm_read_ptx_sreg_laneid() == 0) sums[number >> 5] = in[threadIdx.y];
  NEEDED(__syncthreads();)
  if (number == 0) *out = sums[7];
}
