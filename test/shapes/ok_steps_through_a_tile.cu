// The step of a loop bounds the block, also when rows and columns are worked out from the counter.
// RUN: %leaves_alone --block=64 -DFILL='for (int i = t; i < 256; i += 64) tile[i / 8][i % 8] = in[i] + t'
// RUN: %leaves_alone --block=64 -DFILL='for (int i = 0; i < 32; i += 8) tile[t / 8 + i][t % 8] = in[i] + t'

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int tile[32][8];
  const int t = threadIdx.x;
  FILL;
  __syncthreads();
  out[t] = tile[t % 32][0];
}
