// Only some thresholds let a score through, and its bin is a loaded index less one.
// RUN: %repairs race --n=0

KERNEL(64) {
  __shared__ int bins[64];
  const int t = threadIdx.x;
  bins[t] = 0;
  NEEDED(__syncthreads();)
  const int bin = (in[t] + n) % 64 - 1;
  if (n < 8 && bin >= 0) atomicAdd(&bins[bin], 1);
  __syncthreads();
  out[t] = bins[t];
}
