// Half of a warp waits for the other half. The new cluster barrier's arrival must not move up before the signal.
// RUN: %ptx -O2 %plugin %s -o %t.ptx && ptxrun %t.ptx --grid=2 --cluster=2
#include "sync.cuh"
KERNEL(64) {
  __shared__ int mail[64];
  const unsigned t = threadIdx.x;
  volatile int *flags = scratch + 64 * blockIdx.x;
  mail[t] = in[t];
  cluster_sync();
  if (t >= 16)
    while (!flags[t % 16]) {}
  const int v = in_block(mail, cluster_rank() ^ 1)[t];
  flags[t] = 1;
  out[64 * blockIdx.x + t] = v;
}
