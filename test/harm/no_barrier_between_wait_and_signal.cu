// The exchange stays within a warp for the n that the kernel is given, but not for every n. A barrier for it
// would stand between a wait and the signal that ends it, however the two are spelled.
// RUN: %ptx -O2 %plugin %s -o %t.ptx -w -DLOCK_THAT_STORES && FileCheck %s < %t.ptx && ptxrun %t.ptx --n=8
// RUN: %ptx -O2 %plugin %s -o %t.ptx -w -DFLAG_IN_A_LOCAL && FileCheck %s < %t.ptx && ptxrun %t.ptx --n=8
// RUN: %ptx -O2 %plugin %s -o %t.ptx -w -DPLAIN_STORE && FileCheck %s < %t.ptx && ptxrun %t.ptx --n=8 --plain-signals
// CHECK: .entry kernel
// CHECK-NOT: {{bar(rier)?\.(sync|red)}}
KERNEL(64) {
  __shared__ int part[64];
  const int t = threadIdx.x, warp = t / 32;
  const bool leads = t % 32 == 0;
  volatile int *flags = scratch;
#if defined(LOCK_THAT_STORES)
  while (leads && atomicCAS(scratch, 0, 1)) scratch[100 + warp] += 1;
#elif defined(PLAIN_STORE)
  while (warp && !flags[0]) {}
#else
  for (int seen[2] = {0, 0}; warp && !seen[n & 1];) seen[n & 1] = flags[0];
#endif
  __threadfence();
  part[t] = in[t];
  __syncwarp();
  out[t] = part[t - t % n];
  __syncwarp();
  __threadfence();
#if defined(LOCK_THAT_STORES)
  if (leads) atomicExch(scratch, 0);
#elif defined(PLAIN_STORE)
  if (t == 0) scratch[0] = 1;
#else
  if (t == 0) flags[0] = 1;
#endif
}
