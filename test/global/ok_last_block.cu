// The block that takes the last ticket adds up what the others published.
// RUN: %leaves_alone --grid=4

KERNEL(32) {
  if (threadIdx.x != 0) return;
  scratch[1 + blockIdx.x] = in[blockIdx.x];
  __threadfence();
  if (atomicAdd(scratch, 1) != gridDim.x - 1) return;
  __threadfence();
  for (unsigned block = 0; block < gridDim.x; ++block) *out += scratch[1 + block];
}
