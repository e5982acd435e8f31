// A buffer that peers access shares its bytes only across a cluster barrier.
// RUN: %{compare}
// RUN: FileCheck %s < %t.ptx
#include "cases.cuh"

// CHECK-LABEL: .entry barrier_serves(
// CHECK-COUNT-2: barrier.cluster.wait
// CHECK-NOT: barrier.cluster.wait
// bytes: 512 --grid=2 --cluster=2
CASE(barrier_serves) {
  __shared__ int exported[THREADS], after[THREADS];
  exported[T] = in[blockIdx.x * THREADS + T];
  cluster_sync();
  const int value = in_block(exported, cluster_rank() ^ 1)[MIRROR];
  cluster_sync();
  out[blockIdx.x * THREADS + T] = exchange(after, value);
}

// CHECK-LABEL: .entry barrier_added(
// CHECK-COUNT-3: barrier.cluster.wait
// CHECK-NOT: barrier.cluster.wait
// bytes: 512 --grid=2 --cluster=2
CASE(barrier_added) {
  __shared__ int exported[THREADS], after[THREADS];
  exported[T] = in[blockIdx.x * THREADS + T];
  cluster_sync();
  const int value = in_block(exported, cluster_rank() ^ 1)[MIRROR];
  __syncthreads();
  out[blockIdx.x * THREADS + T] = exchange(after, value);
  cluster_sync();
}

// `local` can share with `kept` for nothing, so it is not put over `exported`.
// CHECK-LABEL: .entry barrier_avoided(
// CHECK-COUNT-2: barrier.cluster.wait
// CHECK-NOT: barrier.cluster.wait
// bytes: 1024 --grid=2 --cluster=2
CASE(barrier_avoided) {
  __shared__ int exported[THREADS], kept[THREADS], local[THREADS];
  exported[T] = in[blockIdx.x * THREADS + T];
  kept[T] = in[T + 300];
  cluster_sync();
  const int value = in_block(exported, cluster_rank() ^ 1)[MIRROR] + kept[MIRROR];
  __syncthreads();
  out[blockIdx.x * THREADS + T] = exchange(local, value);
  cluster_sync();
}

// A peer writes the mailbox while this block may still be in its first exchange.
// CHECK-LABEL: .entry mailbox(
// bytes: 512 --grid=2 --cluster=2
CASE(mailbox) {
  __shared__ int before[THREADS], box[THREADS];
  cluster_sync();
  in_block(box, cluster_rank() ^ 1)[T] = exchange(before, in[blockIdx.x * THREADS + T]);
  cluster_sync();
  out[blockIdx.x * THREADS + T] = box[MIRROR];
}

// bytes: 1024 --grid=2 --cluster=2
CASE(blocks_in_different_arms) {
  __shared__ int exported[THREADS], local[THREADS];
  exported[T] = in[blockIdx.x * THREADS + T];
  cluster_sync();
  out[blockIdx.x * THREADS + T] = cluster_rank() ? in_block(exported, 0)[MIRROR] : exchange(local, in[T]);
  cluster_sync();
}
