// The array says that a row has two warps, whatever the warp barrier suggests.
// RUN: %repairs race --block=64,2
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int rows[2][64];
  rows[threadIdx.y][threadIdx.x] = in[threadIdx.x] + threadIdx.y;
  __syncwarp();
  NEEDED(__syncthreads();)
  out[threadIdx.y * 64 + threadIdx.x] = rows[threadIdx.y][1];
}
