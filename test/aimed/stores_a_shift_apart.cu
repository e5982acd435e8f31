// Two stores meet for one value of the shift, which no usual sample has.
// RUN: %repairs race --arg=ints --arg=zeros --arg=zeros --arg=16
KERNEL(64) {
  __shared__ int slots[128];
  slots[threadIdx.x] = slots[threadIdx.x + 64] = 0;
  __syncthreads();
  if (threadIdx.x < 8) slots[threadIdx.x + n] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  if (threadIdx.x == 40) slots[20] = in[100];
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x];
}
