// Each kind of misuse that the plugin must never cause gets its own verdict.
// RUN: %ptx -O1 %s -o %t.ptx
// RUN: grep -o -- '--kernel=[a-z_]* --expect=.*' %s | grep -v grep > %t.batch
// RUN: ptxrun %t.ptx --batch=%t.batch
#include "sync.cuh"

#define CASE(name) extern "C" __global__ __launch_bounds__(64) void name(KERNEL_PARAMETERS)

__shared__ __align__(16) int slots[64];
__shared__ Mbarrier gate;

// --kernel=count_outlives_warp --expect=deadlock
CASE(count_outlives_warp) {
  if (threadIdx.x < 32) named_sync(1, 64);
}

// --kernel=lanes_wait_apart --expect=deadlock
CASE(lanes_wait_apart) {
  if (threadIdx.x % 2) __syncwarp();
  __syncthreads();
}

// --kernel=flag_never_set --expect=deadlock
CASE(flag_never_set) {
  while (!load_acquire(scratch)) {}
}

// --kernel=aligned_in_two_places --expect=barrier
CASE(aligned_in_two_places) {
  if (threadIdx.x < 32) asm volatile("bar.sync 0; // one");
  else asm volatile("bar.sync 0; // other");
}

// --kernel=partial_count --expect=barrier
CASE(partial_count) { named_sync(1, 48); }

// --kernel=arrives_twice --expect=barrier
CASE(arrives_twice) {
  cluster_arrive();
  cluster_arrive();
}

// --kernel=past_shared --expect=bounds
CASE(past_shared) { slots[threadIdx.x + 1] = 1; }

// --kernel=before_global --expect=bounds
CASE(before_global) { out[n - 5] = 1; }

// --kernel=misaligned --expect=bounds
CASE(misaligned) { PTX("st.shared.b64 [%0], 1;", : "r"(shared_address(&slots[1]))); }

// --kernel=exit_orders_nothing --expect=race
CASE(exit_orders_nothing) {
  if (threadIdx.x < 32) {
    slots[threadIdx.x] = n;
    return;
  }
  __syncthreads();
  out[threadIdx.x] = slots[threadIdx.x - 32];
}

// --kernel=one_byte_overlaps --expect=race
CASE(one_byte_overlaps) {
  if (threadIdx.x == 0) ((char *)slots)[3] = 1;
  if (threadIdx.x == 1) ((short *)slots)[1] = 0x202;
}

// --kernel=read_only_cache --expect=race
CASE(read_only_cache) {
  scratch[threadIdx.x] = n;
  __syncthreads();
  out[threadIdx.x] = __nvvm_ldg_i(&scratch[63 - threadIdx.x]);
}

// --kernel=fence_too_narrow --expect=race --grid=2
CASE(fence_too_narrow) {
  if (threadIdx.x) return;
  scratch[1 + blockIdx.x] = n;
  __threadfence_block();
  if (atomicAdd(scratch, 1) == 0) return;
  __threadfence();
  *out = scratch[2 - blockIdx.x];
}

// --kernel=mbarrier_overwritten --expect=mbarrier
CASE(mbarrier_overwritten) {
  if (threadIdx.x) return;
  mbarrier_init(&gate, 1);
  *(volatile Mbarrier *)&gate = 0;
}

// --kernel=traps --expect=trap
CASE(traps) { __builtin_trap(); }

// --kernel=unknown_instruction --expect=unsupported
CASE(unknown_instruction) { asm volatile("bar.sync.frob 0;"); }
