// A thread that traps ends the kernel, so the path to a trap does not make a place unsafe.
// RUN: %repairs race

KERNEL(64) {
  __shared__ int slots[64];
  const int value = in[threadIdx.x];
  slots[threadIdx.x] = value;
  if (value < 0) __builtin_trap();
  if (value > 5000) __builtin_unreachable();
  NEEDED(__syncthreads();)
  out[threadIdx.x] = slots[63 - threadIdx.x];
}
