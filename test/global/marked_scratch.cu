// A loaded index into global memory is only a hazard once the buffer is marked as scratch.
// RUN: %repairs race -DMARK
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -Werror %s -o - | diff %t.plain.ptx -
#include <warpfence/controls.h>

KERNEL(64) {
#ifdef MARK
  WARPFENCE_SCRATCH(scratch);
#endif
  scratch[threadIdx.x] = threadIdx.x + 1;
  NEEDED(__syncthreads();)
  out[threadIdx.x] = scratch[in[threadIdx.x]];
}
