// Distributed shared memory, for any cluster size that is a power of two up to 8.
// CHECK: barrier.cluster.arrive
// CHECK: barrier.cluster.wait
#include "cluster.cuh"

// Each block owns a slice of the bins, and every block counts into all of them.
KERNEL(256, distributed_histogram) {
  __shared__ int bins[256];
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned t = threadIdx.x;
  bins[t] = 0;
  SYNC(cluster.sync());
  for (int round = 0; round < rounds; ++round) {
    const unsigned sample = in[tile_start(256, round, rounds) + t] * 5;
    atomicAdd(cluster.map_shared_rank(bins, (sample / 256) % cluster.num_blocks()) + (sample % 256), 1);
  }
  SYNC(cluster.sync());
  out[(blockIdx.x * 256) + t] = bins[t];
}

KERNEL(256, ring_exchange) { pass_round_the_ring(in, out, rounds); }

// Each block sums its tiles, and block 0 of the cluster collects the sums.
KERNEL(256, cluster_reduction) {
  __shared__ int partial[8];
  const auto cluster = cooperative_groups::this_cluster();
  const unsigned t = threadIdx.x;
  int sum = 0;
  for (int round = 0; round < rounds; ++round) sum += in[tile_start(256, round, rounds) + t];
  sum = warp_sum(sum);
  if (t % 32 == 0) partial[t / 32] = sum;
  SYNC(cluster.sync());
  if (cluster.block_rank() == 0 && t < 8) {
    int total = 0;
    for (unsigned rank = 0; rank < cluster.num_blocks(); ++rank)
      total += cluster.map_shared_rank(partial, rank)[t];
    out[(blockIdx.x * 8) + t] = total;
  }
  SYNC(cluster.sync());
}
