// Under __restrict__, loads are merged across barriers, so the repair must also drop noalias.
// RUN: %repairs race -O3

#ifdef REFERENCE
#define RESTRICT
#else
#define RESTRICT __restrict__
#endif

extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out, int *RESTRICT scratch) {
  const int t = threadIdx.x;
  scratch[t] = in[t];
  NEEDED(__syncthreads();)
  const int first = scratch[t + 1];
  NEEDED(__syncthreads();)
  scratch[t] = in[t + 64];
  NEEDED(__syncthreads();)
  out[t] = 1000 * first + scratch[t + 1];
}
