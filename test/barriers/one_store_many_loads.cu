// All threads use one loaded index, but nothing makes it theirs alone, and only one of them stores.
// RUN: %repairs race --arg=ones --arg=zeros --arg=zeros --arg=4

KERNEL(64) {
  __shared__ int slots[128];
  const int t = threadIdx.x, slot = in[t] % 128;
  if (t == 12) slots[slot] = n;
  NEEDED(__syncthreads();)
  out[t] = slots[slot];
}
