// The repaired build declares its cluster and is launched without one. The reference gets it at launch.
// CHECK: .reqnctapercluster 4, 1, 1
#include "cluster.cuh"

#include <warpfence/warpfence.h>

#ifdef DROP_SYNC
WARPFENCE_CLUSTER_DIMS(4, 1, 1)
#endif
__global__ void __launch_bounds__(256) declared_ring(const int *in, int *out, int *, int rounds) {
  pass_round_the_ring(in, out, rounds);
}
