// The samples give both bounds one value.
// RUN: %repairs race --arg=ints --arg=zeros --arg=2 --arg=5
extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out, int lo, int hi) {
  __shared__ int row[64];
  for (int i = lo; i < hi; ++i) {
    row[threadIdx.x] = in[i + threadIdx.x];
    __syncthreads();
    out[threadIdx.x] += row[63 - threadIdx.x];
    NEEDED(__syncthreads();)
  }
}
