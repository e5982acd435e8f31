// Only thread 32 is in another warp, and it reads a word of the first only for some n.
// RUN: %repairs race --arg=ints --arg=zeros --arg=zeros --arg=2
KERNEL(33) {
  __shared__ int slots[66];
  slots[2 * threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x == 15) slots[31] = in[0];
  __syncwarp();
  NEEDED(__syncthreads();)
  out[threadIdx.x] = slots[threadIdx.x * n % 33];
}
