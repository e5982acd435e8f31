// The ring exchange that the cluster tests share.
#pragma once

#include "kernel.cuh"

// NOLINTNEXTLINE(bugprone-reserved-identifier): cooperative groups hides this_cluster() from clang without it
#define _CG_CLUSTER_INTRINSICS_AVAILABLE
#include <cooperative_groups.h>

// In each round, every block of 256 threads posts its values to the next block of the cluster.
__device__ __forceinline__ void pass_round_the_ring(const int *in, int *out, int rounds) {
  __shared__ int mailbox[256];
  const auto cluster = cooperative_groups::this_cluster();
  int *next = cluster.map_shared_rank(mailbox, (cluster.block_rank() + 1) % cluster.num_blocks());
  const unsigned t = threadIdx.x;
  int value = 0;
  for (int round = 0; round < rounds; ++round) {
    value += in[tile_start(256, round, rounds) + t];
    SYNC(cluster.sync());
    next[t] = value;
    SYNC(cluster.sync());
    value = mailbox[255 - t];
  }
  out[(blockIdx.x * 256) + t] = value;
}
