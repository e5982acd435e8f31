// Each thread keeps to its own bytes: by stride, by swizzle, and within one word.
// RUN: %leaves_alone
// RUN: %leaves_alone -O0 -g

KERNEL(64) {
  __shared__ int columns[4 * 64], swizzled[64];
  __shared__ unsigned char bytes[64];
  const int t = threadIdx.x, own = t ^ (t >> 3);
  for (int i = 0; i < 4; ++i) columns[i * 64 + t] = in[i * 64 + t];
  swizzled[own] = columns[(n & 3) * 64 + t];
  bytes[t] = swizzled[own];
  out[t] = bytes[t] + swizzled[own];
}
