// The swaps happen only if the last argument is zero or one, and the second level needs the first's.
// RUN: %repairs race --arg=ints --arg=zeros --arg=64 --arg=1

extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out, int length, unsigned ascending) {
  __shared__ int keys[128];
  const int t = threadIdx.x;
  keys[t] = in[t];
  keys[t + 64] = in[t + 64];
  __syncthreads();
  for (int stride = length; stride > 0; stride /= 2) {
    const int at = 2 * t - (t & (stride - 1)), a = keys[at], b = keys[at + stride];
    if ((a > b) == ascending) {
      keys[at] = b;
      keys[at + stride] = a;
    }
    NEEDED(__syncthreads();)
  }
  __syncthreads();
  out[t] = keys[t];
}
