// cuda/std is in the folder that clang does not search by itself.
#include <cuda/std/cstdint>
#include <warpfence/warpfence.h>

__global__ void __launch_bounds__(64) reverse(const int *in, int *out) {
  __shared__ cuda::std::int32_t tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
