// Only the last steps are shorter than the block.
// RUN: %repairs race --n=32
KERNEL(32) {
  for (int step = n; step > 0; step >>= 1) {
    const int above = out[threadIdx.x + step];
    NEEDED(__syncwarp();)
    for (int k = 0; k < n; ++k)
      if (threadIdx.x < step) out[threadIdx.x] += above + 1;
    NEEDED(__syncwarp();)
  }
}
