// The exchange happens only in an iteration that lies past the usual cut of a sampled loop.
// RUN: %repairs race --n=70

KERNEL(64) {
  __shared__ int flushed[64];
  int total = 0;
  for (int i = 0; i < n; ++i) {
    total += in[i * 64 + threadIdx.x];
    if (i % 64 != 63) continue;
    flushed[threadIdx.x] = total;
    NEEDED(__syncthreads();)
    total = flushed[63 - threadIdx.x];
    __syncthreads();
  }
  out[threadIdx.x] = total;
}
