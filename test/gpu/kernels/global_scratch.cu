// A block reverses each tile through its own part of a global buffer.
// CHECK: st.global
// CHECK: {{bar(rier)?(.cta)?.sync}}
// CHECK-NOT: ld.global.nc
// CHECK: ld.global
#include "kernel.cuh"

KERNEL(256, global_scratch_loop) {
  int *mine = scratch + (static_cast<size_t>(blockIdx.x) * 256);
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(256, round, rounds);
    mine[t] = in[start + t];
    SYNC(__syncthreads());
    out[start + t] = mine[255 - t];
    SYNC(__syncthreads());
  }
}
