// Instructions that are easy to take for hints, but read or write memory.
// RUN: %ptx -O1 %plugin -Rpass=warpfence %s -o - 2>%t.err | FileCheck %s
// RUN: not grep warning: %t.err
#include "sync.cuh"

// CHECK-LABEL: .entry tensor_map
// CHECK: st.shared
// CHECK: bar{{(rier)?}}.sync
// CHECK: tensormap.replace
// CHECK: bar.warp.sync
// CHECK: tensormap.cp_fenceproxy
extern "C" __global__ __launch_bounds__(64) void tensor_map(const int *in, int *out) {
  __shared__ __align__(128) int map[32];
  const unsigned t = threadIdx.x;
  if (t >= 32) map[t - 32] = in[t];
  if (t >= 32) out[t] = 0;
  if (t == 0) PTX("tensormap.replace.tile.rank.shared::cta.b1024.b32 [%0], 1;", : "r"(shared_address(map)));
  if (t < 32)
    PTX("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;",
        : "l"(out), "r"(shared_address(map)));
}

// CHECK-LABEL: .entry discards
// CHECK: ld.global
// CHECK: bar.sync
// CHECK: discard
extern "C" __global__ __launch_bounds__(64) void discards(int *data, int *out) {
  out[threadIdx.x] = data[threadIdx.x];
  if (threadIdx.x == 0) PTX("discard.global.L2 [%0], 128;", : "l"(data + 32));
}

// CHECK-LABEL: .entry uniform_load
// CHECK: bar.sync
// CHECK-NOT: ldu
// CHECK: ld.global.v2
using Pair = int __attribute__((ext_vector_type(2)));
extern "C" __global__ __launch_bounds__(64) void uniform_load(int *data, Pair *out) {
  data[threadIdx.x] = 1;
  out[threadIdx.x] = __nvvm_ldu_i2((const Pair *)data);
}
