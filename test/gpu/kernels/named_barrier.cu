// 128 threads of 256 reduce through one scratch array, round after round. A block barrier would hang there.
// CHECK-COUNT-2: {{bar(rier)?(.cta)?.sync.*, }}
#include "kernel.cuh"

__device__ inline void meet_reducers() { asm volatile("bar.sync 1, 128;" ::: "memory"); }

KERNEL(256, named_barrier_reduction) {
  __shared__ int partial[4];
  const unsigned t = threadIdx.x;
  int result = 0;
  if (t < 128) {
    for (int round = 0; round < rounds; ++round) {
      const int sum = warp_sum(in[tile_start(128, round, rounds) + t]);
      if (t % 32 == 0) partial[t / 32] = sum;
      meet_reducers();
      // One slow warp makes the race show.
      if (t / 32 == 3) __nanosleep(2000);
      result ^= partial[0] + partial[1] + partial[2] + partial[3];
      SYNC(meet_reducers());
    }
  }
  __syncthreads();
  out[(blockIdx.x * 256) + t] = result + 1;
}
