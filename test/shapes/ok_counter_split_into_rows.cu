// The step bounds the block, though the counter is divided by it.
// RUN: %leaves_alone --block=64

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[16][64];
  const int t = threadIdx.x;
  for (int i = t; i < 1024; i += 64) tile[i / 64][i % 64] = 0;
  for (int i = t; i < 1024; i += 64) tile[i / 64][i % 64] += in[i];
  __syncthreads();
  out[t] = tile[t % 16][t / 16];
}
