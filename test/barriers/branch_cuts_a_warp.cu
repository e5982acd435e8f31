// Each condition looks as if whole warps took it, but some launch or block cuts a warp in two. A plain warp
// barrier under it would hang.
// RUN: %repairs race --block=48 --grid=2 --n=2 "-DROW=(blockIdx.x * blockDim.x + x) / 32"
// RUN: %repairs race --block=128 --grid=5 --n=2 "-DROW=(blockIdx.x / 4 * 8 + x) / 32"
// RUN: %repairs race --block=16,16 --n=3 -DROW=threadIdx.y -DPLANE

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  const unsigned x = threadIdx.x;
#ifdef PLANE
  __shared__ int rows[32][32];
  const unsigned y = threadIdx.y;
#else
  __shared__ int rows[1][128];
  const unsigned y = 0;
#endif
  int value = 0;
#ifdef REFERENCE
  if (ROW < n) rows[y][x] = in[x];
  __syncthreads();
  if (ROW < n) value = rows[y][x ^ 1];
#else
  if (ROW < n) {
    rows[y][x] = in[x];
    value = rows[y][x ^ 1];
  }
#endif
  __syncthreads();
  out[blockIdx.x * 1024 + y * 32 + x] = value;
}
