// Lanes exchange only with their own warp, so a warp barrier does.
// RUN: %repairs race

KERNEL(128) {
  __shared__ int slots[128];
  slots[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncwarp();)
  out[threadIdx.x] = slots[threadIdx.x ^ 5];
}
