// The hazards lie inside a branch that cuts through a warp, so the threads that skip it must arrive too.
// CHECK: st.shared
// CHECK: {{bar(rier)?(.cta)?.sync}}
#include "kernel.cuh"

__device__ inline void meet_from_any_branch() { asm volatile("barrier.sync 0;" ::: "memory"); }

KERNEL(128, first_hundred) {
  __shared__ int tile[100];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(128, round, rounds);
    if (t < 100) {
      tile[t] = in[start + t];
      SYNC(meet_from_any_branch());
      out[start + t] = tile[99 - t];
    } else {
      SYNC(meet_from_any_branch());
    }
    SYNC(__syncthreads());
  }
}

KERNEL(128, odd_and_even_lanes) {
  __shared__ int odd[64];
  __shared__ int even[64];
  const unsigned t = threadIdx.x;
  for (int round = 0; round < rounds; ++round) {
    const unsigned start = tile_start(128, round, rounds);
    if (t % 2 == 1) {
      odd[t / 2] = in[start + t];
      SYNC(meet_from_any_branch());
      out[start + t] = odd[63 - (t / 2)];
    } else {
      even[t / 2] = in[start + t] * 3;
      SYNC(meet_from_any_branch());
      out[start + t] = even[((t / 2) + 17) % 64] + 1;
    }
    SYNC(__syncthreads());
  }
}
