// The padded tile has room for one long row or for several short ones. Only those have the race.
// RUN: %repairs race --block=8,4

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[56];
  const int x = threadIdx.x, y = threadIdx.y, pitch = blockDim.x + 1;
  tile[y * pitch + x] = in[y * blockDim.x + x];
  NEEDED(__syncthreads();)
  out[y * blockDim.x + x] = tile[(y ? y - 1 : y) * pitch + x];
}
