// threadIdx.x is the lane and the thread's number picks the row, so the block has several rows.
// RUN: %repairs race --block=32,2
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int rows[2][32];
  const int number = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  rows[number / 32][threadIdx.x] = in[number];
  NEEDED(__syncthreads();)
  out[number] = rows[0][threadIdx.x];
}
