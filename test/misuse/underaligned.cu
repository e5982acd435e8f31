// A byte array that holds wider values is given their alignment, unless the code aligns its own pointer.
// RUN: %repairs bounds | FileCheck %s
// RUN: %leaves_alone -DBY_HAND
// CHECK: remark: warpfence: this access needs an alignment of 8 bytes, and 'bytes' is declared with 1; gave it alignas(8)

KERNEL(32) {
  NEEDED(alignas(8)) __shared__ char bytes[33 * 8];
#ifdef BY_HAND
  auto *wide = reinterpret_cast<long long *>(bytes + (-shared_address(bytes) & 7));
#else
  auto *wide = reinterpret_cast<long long *>(bytes);
#endif
  wide[threadIdx.x] = in[threadIdx.x] * 5000000000LL;
  __syncthreads();
  out[threadIdx.x] = wide[31 - threadIdx.x] >> 20;
}
