// One call needs a barrier inside the callee. The other is made by a single thread, where one would hang.
// RUN: %repairs race

__device__ __attribute__((noinline)) int pass(int *to, const int *from, int value, bool together) {
  *to = value;
  NEEDED(if (together) __syncthreads();)
  return *from;
}

KERNEL(64) {
  __shared__ int slots[64], single;
  const int t = threadIdx.x;
  int value = pass(&slots[t], &slots[63 - t], in[t], true);
  if (t == 5) value += pass(&single, &single, 7, false);
  __syncthreads();
  out[t] = value;
}
