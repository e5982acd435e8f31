// Masks that do not match the lanes that run them.
// RUN: %diagnoses
// RUN: ptxrun %t.ptx --kernel=lane_not_named --block=32 --expect=barrier
// RUN: ptxrun %t.ptx --kernel=partial_warp --block=48 --undefined --expect=undefined
// RUN: ptxrun %t.ptx --kernel=absent_lanes_unused --block=16 --undefined

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: thread 16 runs this shuffle, but its lane is not in the mask 0x0000ffff
LAUNCHED(lane_not_named, 1, 32, any) { out[T] = __shfl_xor_sync(0xffff, in[T], 1); }

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: the mask 0xffffffff of this warp barrier names thread 8, which skips it and waits at masks.cu:[[@LINE+3]]
LAUNCHED(named_lanes_skip, 1, 64, any) {
  if (T < 8) __syncwarp();
  __syncthreads();
}

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: for some contents of the input, thread {{[0-9]+}} runs this vote
LAUNCHED(ballot_is_no_guard, 1, 32, any) {
  out[T] = __ballot_sync(__ballot_sync(~0U, in[T] > 1), T & 1);
}

// CHECK: [[@LINE+3]]:{{.*}}warning: warpfence: thread 32 shuffles from lane 16 here, which takes no part, and such a value reaches thread 32's store
LAUNCHED(partial_warp, 1, 48, any) {
  int sum = in[T];
  for (int by = 16; by; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (T % 32 == 0) out[T / 32] = sum;
}

// CHECK: [[@LINE+1]]:{{.*}}warning: warpfence: thread 1 gives this vote the mask 0x00000003 and thread 0 gives it 0x00000001
LAUNCHED(masks_differ, 1, 32, any) { out[T] = __ballot_sync((2U << T) - 1, in[T]); }

LAUNCHED(one_mask_per_half, 1, 32, any) { out[T] = __ballot_sync(0xffffU << (T & 16), in[T]); }

LAUNCHED(absent_lanes_unused, 1, 16, any) {
  int sum = in[T];
  for (int by = 8; by; by /= 2) sum += __shfl_down_sync(~0U, sum, by);
  if (T == 0) *out = sum;
}

// Experts count on zeros from lanes that a mask leaves idle.
// RUN: %ptx -O1 -include %S/Inputs/launch.cuh %plugin -mllvm -warpfence-strict %s -o %t.strict.ptx 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// STRICT: warning: warpfence: thread 0 shuffles from lane 8 here, {{.*}} 'idle_lanes'
LAUNCHED(idle_lanes, 1, 32, any) {
  if (T < 8) out[T] = __shfl_down_sync(0xff, in[T], 8);
}

LAUNCHED(ballot_guards, 1, 32, any) {
  const unsigned mask = __ballot_sync(~0U, in[T] > 1);
  if (in[T] > 1) out[T] = __ballot_sync(mask, T & 1);
}

LAUNCHED(meet_from_two_arms, 1, 32, any) {
  if (T & 1) out[T] = __shfl_sync(~0U, in[T], 0);
  else scratch[T] = __shfl_sync(~0U, T, 1);
  __syncthreads();
}

LAUNCHED(size_may_be_whole_warps, 1, 64, any) {
  if (T < n) __syncwarp();
  __syncthreads();
}

WRAPPER int swap_in_both_arms(int value) {
  if (T % 2) return __shfl_xor_sync(~0U, value, 1);
  return __shfl_xor_sync(~0U, -value, 1);
}

LAUNCHED(arms_meet, 1, 32, any) { out[T] = swap_in_both_arms(in[T]); }
LAUNCHED(arms_meet_before_a_barrier, 1, 64, any) {
  out[T] = swap_in_both_arms(in[T]);
  __syncthreads();
}

LAUNCHED(arms_meet_before_a_vote, 1, 32, any) { out[T] = __ballot_sync(~0U, swap_in_both_arms(in[T])); }
