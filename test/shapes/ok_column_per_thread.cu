// Each thread counts in a column of its own, so the block has no more threads than a row has bytes.
// RUN: %leaves_alone --block=128

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ unsigned char bins[16 * 128];
  const int t = threadIdx.x;
  for (unsigned i = t; i < sizeof bins; i += blockDim.x) bins[i] = 0;
  __syncthreads();
  ++bins[((in[t] & 15) << 8 >> 8) * 128 + t];
  out[t] = bins[t];
}
