// Nor is a step of a tree that stores where another warp did.
// RUN: %repairs race --block=256 --shared=1024

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int best[];
  const int t = threadIdx.x;
  best[t] = in[t];
  NEEDED(__syncthreads();)
  for (int half = 128; half > 0; half /= 2) {
    if (t < half) {
      best[t] += best[t + half];
      best[t + half] = -t;
    }
    __syncthreads();
  }
  out[t] = best[t];
}
