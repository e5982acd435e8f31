// Counts that do not add up, and other hangs.
// RUN: %diagnoses
// RUN: ptxrun %t.ptx --kernel=too_few_come --block=128 --expect=deadlock
// RUN: ptxrun %t.ptx --kernel=crossed --block=64 --expect=deadlock

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 0 waits here for ever at barrier 1, which counts 96 threads and gets 64; the other threads have exited
LAUNCHED(too_few_come, 1, 128, any) {
  if (T < 64) named_sync(1, 96);
}

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: more threads arrive here together than the 64 that barrier 1 counts
LAUNCHED(too_many_come, 1, 128, any) { named_sync(1, 64); }

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 0 counts 64 threads for barrier 2 here, while thread 95 counts 96 at counts.cu:[[@LINE+3]]
LAUNCHED(two_counts, 1, 96, any) {
  if (T < 32) named_arrive(2, 64);
  else named_sync(2, 96);
}

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: this barrier counts 256 threads, and a block has at most 128
KERNEL(128) { named_sync(1, 256); }

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 32 waits here for ever at barrier 2, {{.*}} while thread 0 waits at counts.cu:[[@LINE+2]]
LAUNCHED(crossed, 1, 64, any) {
  if (T < 32) named_sync(1, 64), named_arrive(2, 64);
  else named_sync(2, 64), named_arrive(1, 64);
}

// It hangs in the first iteration, whatever the size.
// CHECK: [[@LINE+7]]:{{.*}}warning: warpfence: thread 0 waits here for ever on the mbarrier 'full', whose phase 0 gets 2 of its 64 arrivals
LAUNCHED(one_lane_per_warp, 1, 64, any) {
  __shared__ Mbarrier full;
  if (T == 0) mbarrier_init(&full, 64);
  __syncthreads();
  for (int k = 0; k < n; ++k) {
    if (T % 32 == 0) mbarrier_arrive(&full);
    mbarrier_wait(&full, k & 1);
  }
}

// CHECK: [[@LINE+7]]:{{.*}}warning: warpfence: thread 0 waits here for ever on the mbarrier 'full', whose phase 0 gets 128 bytes fewer than it expects
LAUNCHED(wrong_bytes, 1, 32, any) {
  __shared__ __align__(16) int tile[64];
  __shared__ Mbarrier full;
  if (T == 0) mbarrier_init(&full, 1);
  __syncthreads();
  if (T == 0) mbarrier_expect(&full, 256), bulk_load(tile, in, 128, &full);
  mbarrier_wait(&full, 0);
  out[T] = tile[T];
}

// CHECK: [[@LINE+9]]:{{.*}}warning: warpfence: thread 32 waits here for ever on the mbarrier 'full', whose phase 0 gets 0 of its 32 arrivals, while thread 0 waits at
LAUNCHED(wrong_first_parity, 1, 64, 4) {
  __shared__ Mbarrier full, empty;
  if (T == 0) mbarrier_init(&full, 32), mbarrier_init(&empty, 32);
  __syncthreads();
  if (T < 32)
    for (int k = 0; k < n; ++k)
      mbarrier_wait(&empty, k & 1), mbarrier_arrive(&full);
  else
    for (int k = 0; k < n; ++k) mbarrier_wait(&full, k & 1), mbarrier_arrive(&empty);
}

// CHECK: [[@LINE+5]]:{{.*}}warning: warpfence: thread 0 reaches the mbarrier 'done' here in phase 0 or in phase 1
LAUNCHED(second_producer, 1, 64, any) {
  __shared__ Mbarrier done;
  if (T == 0) mbarrier_init(&done, 32);
  __syncthreads();
  if (T < 32) out[T] = 1, mbarrier_arrive(&done);
  else mbarrier_arrive(&done);
}

WRAPPER void await_flag(bool meets_first) {
  __shared__ volatile int flag;
  if (T == 0) flag = 0;
  __syncthreads();
  if (T < 32)
    while (!flag) {}
  if (meets_first) __syncthreads();
  if (T == 32) flag = 1;
}

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: thread 0 waits here for ever for a flag that no thread gets to set, while thread 32 waits {{.*}} 'flag_behind_barrier'
LAUNCHED(flag_behind_barrier, 1, 64, 1) { await_flag(n); }
LAUNCHED(flag_in_time, 1, 64, 0) { await_flag(n); }
LAUNCHED(flag_may_be_in_time, 1, 64, any) { await_flag(n); }

WRAPPER void ring(int sent, int received) {
  __shared__ Mbarrier full, empty;
  if (T == 0) mbarrier_init(&full, 32), mbarrier_init(&empty, 32);
  __syncthreads();
  if (T < 32)
    for (int k = 0; k < sent; ++k) mbarrier_wait(&empty, ~k & 1), mbarrier_arrive(&full);
  else
    for (int k = 0; k < received; ++k) mbarrier_wait(&full, k & 1), mbarrier_arrive(&empty);
}

LAUNCHED(right_ring, 1, 64, 9) { ring(n, n); }
// The caller may pass only multiples of the tile, or counts that agree.
LAUNCHED(rounds_may_agree, 1, 64, any) { ring(n / 4096, (n + 4095) / 4096); }
LAUNCHED(counts_may_agree, 1, 64, any) { ring(in[0], in[1]); }
LAUNCHED(each_warp_alone, 1, 128, any) { named_sync(1, 32); }

// The caller asks for no more chunks than there are.
WRAPPER void await_chunks(int sent, int received) {
  __shared__ Mbarrier ready[4];
  if (T < 4) mbarrier_init(&ready[T], 32);
  __syncthreads();
  if (T < 32)
    for (int k = 0; k < sent; ++k) mbarrier_arrive(&ready[k]);
  else
    for (int k = 0; k < received; ++k) mbarrier_wait(&ready[k], 0);
}

LAUNCHED(one_mbarrier_per_chunk, 1, 64, any) { await_chunks(n, n); }
LAUNCHED(sender_knows_the_size, 1, 64, any) { await_chunks(3, n); }

// CHECK: [[@LINE+7]]:{{.*}}warning: warpfence: thread 0 waits here for ever on the mbarrier 'full', whose phase 1
LAUNCHED(hangs_in_the_second_round, 1, 32, any) {
  __shared__ Mbarrier full;
  if (T == 0) mbarrier_init(&full, 32);
  __syncthreads();
  for (int k = 0; k < n; ++k) {
    if (T >= k) mbarrier_arrive(&full);
    mbarrier_wait(&full, k & 1);
  }
}
