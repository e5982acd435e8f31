// The index is built from the thread's number and a table of strides, in a loop of unknown length.
// RUN: %repairs race --block=64 --n=1

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[1000];
  for (int i = threadIdx.x; i < 64 * n; i += blockDim.x) tile[i] = in[i];
  NEEDED(__syncthreads();)
  for (int i = threadIdx.x; i < 64 * n; i += blockDim.x) {
    int rest = i, offset = 0;
    for (int axis = 0; axis < n; ++axis) {
      const int above = rest * (0.5f + scratch[axis]);
      offset += (scratch[8 + axis] + 1) * (rest - above * (scratch[16 + axis] + 2));
      rest = above;
    }
    out[i] = tile[offset];
  }
}
