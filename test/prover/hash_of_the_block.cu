// The product wraps to a negative number in block 2, whose quotient is not the same in a whole warp.
// RUN: %repairs race --grid=4
KERNEL(64) {
  __shared__ int cells[64];
  const unsigned t = threadIdx.x;
  cells[t] = 0;
  __syncthreads();
  const bool is_drawn = (int)(blockIdx.x * 0x40000000U + t) / 32 & 1;
  int sum = 0;
#ifdef REFERENCE
  if (is_drawn) cells[t] = in[t];
  __syncwarp();
  if (is_drawn) sum = cells[t ^ 1];
#else
  if (is_drawn) {
    cells[t] = in[t];
    sum = cells[t ^ 1];
  }
#endif
  __syncthreads();
  out[64 * blockIdx.x + t] = sum;
}
