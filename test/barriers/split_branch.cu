// Both accesses lie under one thread-dependent branch, which a barrier may not enter.
// RUN: %repairs race --n=50

KERNEL(128) {
  __shared__ int slots[128];
  const int t = threadIdx.x;
  int seen = 0;
  if (t < n) {
    slots[t] = in[t];
    NEEDED(} __syncthreads(); if (t < n) {)
    seen = slots[n - 1 - t];
  }
  __syncthreads();
  out[t] = seen;
}
