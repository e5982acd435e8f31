// A tile's sync orders its own lanes, and the block's sync everyone.
// RUN: %repairs race
#include <cooperative_groups.h>

extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out) {
  __shared__ int values[64], firsts[4];
  const auto block = cooperative_groups::this_thread_block();
  const auto tile = cooperative_groups::tiled_partition<16>(block);
  const unsigned t = block.thread_rank();
  values[t] = in[t];
  tile.sync();
  if (tile.thread_rank() == 0) firsts[t / 16] = values[t + 15];
#ifdef REFERENCE
  block.sync();
#endif
  out[t] = firsts[t % 4];
}
