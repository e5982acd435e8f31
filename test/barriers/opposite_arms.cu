// The read has no source but the other arm's write, so the write goes first.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int limit;
#ifdef REFERENCE
  if (threadIdx.x == 0) limit = in[0];
  __syncthreads();
  if (threadIdx.x != 0) out[threadIdx.x] = limit + threadIdx.x;
#else
  if (threadIdx.x == 0) limit = in[0];
  else out[threadIdx.x] = limit + threadIdx.x;
#endif
}
