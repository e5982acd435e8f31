// Whatever the arguments, each warp stays in its own rows, so a warp barrier is enough.
// RUN: %repairs race "-DSLOT(j)=rows[0][warp][j]"
// RUN: %repairs race "-DSLOT(j)=rows[i % 2][warp][j]"
// RUN: %repairs race "-DSLOT(j)=flat[warp * 32 + (j)]"
// RUN: %repairs race "-DSLOT(j)=flat[(warp * 32) | (j)]"
// RUN: %repairs race "-DSLOT(j)=flat[(j) * 4 + warp]"

KERNEL(128) {
  __shared__ int rows[2][4][33], flat[128];
  const int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
  int total = 0;
  for (int i = 0; i < n; ++i) {
    SLOT(lane) = in[i * 128 + threadIdx.x];
    NEEDED(__syncwarp();)
    total += SLOT((lane + n) % 32);
    __syncwarp();
  }
  out[threadIdx.x] = total;
}
