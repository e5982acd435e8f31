// cuda::ptx wraps each instruction in assembly, with comments and without `volatile` on some.
// RUN: %repairs proxy
#include <cuda/ptx>

namespace ptx = cuda::ptx;

extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out) {
  __shared__ alignas(16) int tile[64];
  __shared__ cuda::std::uint64_t landed;
  if (threadIdx.x == 0) {
    ptx::mbarrier_init(&landed, 1);
    ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &landed, sizeof tile);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, tile, in, sizeof tile, &landed);
  }
  __syncthreads();
  while (!ptx::mbarrier_try_wait_parity(&landed, 0)) {}
  tile[threadIdx.x] *= 2;
#ifdef REFERENCE
  ptx::fence_proxy_async(ptx::space_shared);
#endif
  __syncthreads();
  if (threadIdx.x != 0) return;
  ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, out, tile, sizeof tile);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
}
