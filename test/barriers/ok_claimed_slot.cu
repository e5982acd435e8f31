// A slot claimed with an atomic is the claimer's own.
// RUN: %leaves_alone

KERNEL(64) {
  __shared__ int used, queue[64];
  if (threadIdx.x == 0) used = 0;
  __syncthreads();
  const int slot = atomicAdd(&used, 1);
  queue[slot] = in[threadIdx.x];
  queue[slot] += 1;
  out[threadIdx.x] = queue[slot];
}
