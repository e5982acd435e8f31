// What experts write, and atomics that hand nothing over, are left alone. A flag of the block's scope is not.
// RUN: %ptx -O2 %plugin -Rpass=warpfence -fno-caret-diagnostics -gline-tables-only %s -o %t.ptx 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=warpfence:
#include "sync.cuh"

#define NAMED(name) extern "C" __global__ __launch_bounds__(64) void name(KERNEL_PARAMETERS)
#define G (blockIdx.x * 64 + threadIdx.x)

NAMED(reads_past_the_cache) {
  __shared__ bool last;
  out[G] = in[G];
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) last = atomicAdd(scratch, 1) == gridDim.x - 1;
  __syncthreads();
  if (!last) return;
  int value;
  PTX("ld.global.cg.b32 %0, [%1];", "=r"(value) : "l"(out + threadIdx.x));
  scratch[1 + threadIdx.x] = value;
}

NAMED(work_queue) {
  for (int item; (item = atomicAdd(scratch, 1)) < n;) out[item] += in[item];
}

NAMED(first_visitor) {
  out[G] = in[G];
  if (atomicAdd(&scratch[in[G]], 1) == 0) out[G] += out[G + n * 64 * gridDim.x];
}

NAMED(spends_a_budget) {
  out[2 * G] = in[G];
  if (atomicAdd(scratch, 1) < n) out[2 * G + 1] += 1;
}

NAMED(stops_early) {
  for (int i = 0; i < n && !*(volatile int *)scratch; ++i) {
    out[G] = out[G] * 3 + in[i];
    if (in[i] == G) *(volatile int *)scratch = 1;
  }
}

NAMED(value_in_the_flag) {
  volatile int *words = scratch;
  if (threadIdx.x != 0) return;
  int before = 0;
  while (blockIdx.x && !(before = words[blockIdx.x - 1])) {}
  words[blockIdx.x] = (before + in[blockIdx.x] * 2) | 1;
}

// CHECK: warning: warpfence: {{.*}} the signal's scope leaves out the reader; give the flag's accesses the device's scope
NAMED(narrow_flag) {
  if (threadIdx.x != 0) return;
  while (load_acquire(scratch) != blockIdx.x) {}
  *out += in[blockIdx.x];
  __threadfence();
  PTX("st.relaxed.cta.b32 [%0], %1;", : "l"(scratch), "r"(blockIdx.x + 1));
}
