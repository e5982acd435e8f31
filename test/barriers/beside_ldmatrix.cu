// Only the caller knows that the lanes leave this loop together, but ldmatrix needs that anyway. So each warp's
// own tile takes warp barriers, and the main loop gets none for the block.
// RUN: %repairs race --block=32,2 --n=192 | FileCheck %s --implicit-check-not='inserted barrier'
// CHECK-COUNT-2: inserted bar.warp.sync 0xffffffff
// RUN: %ptx -O2 %plugin -Rpass=warpfence -DONLY_BOUNDS %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=BOUNDS
// BOUNDS: inserted barrier.red.or {{.*}} (a warp barrier may do if you state the block with WARPFENCE_BLOCK)

#include <warpfence/controls.h>

#ifdef ONLY_BOUNDS
#define SHAPE __launch_bounds__(64)
#else
#define SHAPE WARPFENCE_BLOCK(32, 2, 1)
#endif

extern "C" __global__ SHAPE void kernel(KERNEL_PARAMETERS) {
  __shared__ __align__(16) int rows[2][32][4];
  const int lane = threadIdx.x, warp = threadIdx.y;
  int total = 0;
  for (int k = warp * 32 + lane; k < n; k += 64) {
    for (int i = 0; i < 4; ++i) rows[warp][lane][i] = in[4 * k + i];
    NEEDED(__syncwarp();)
    int a, b, c, d;
    asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(shared_address(rows[warp][lane])));
    NEEDED(__syncwarp();)
    total += a + 2 * b + 3 * c + 4 * d;
  }
  __syncthreads();
  out[warp * 32 + lane] = total + rows[1 - warp][lane][0];
}
