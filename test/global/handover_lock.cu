// A lock with no fences.
// RUN: %repairs race --grid=3

KERNEL(32) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(scratch, 0, 1) != 0) {}
  NEEDED(__threadfence();)
  *out += in[blockIdx.x];
  NEEDED(__threadfence();)
  atomicExch(scratch, 0);
}
