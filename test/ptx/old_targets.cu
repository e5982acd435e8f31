// A repair uses only what the target's architecture and PTX version have.
// DEFINE: %{compile} = %clang -x cuda -nocudainc -nocudalib --cuda-device-only -S -I%S/../support \
// DEFINE:   -include prelude.cuh -w -O1 %plugin %s -o -
// RUN: %{compile} --cuda-gpu-arch=sm_52 --cuda-feature=+ptx42 | FileCheck %s --check-prefix=OLD
// RUN: %{compile} --cuda-gpu-arch=sm_90 --cuda-feature=+ptx78 | FileCheck %s --check-prefixes=NEW,PLAIN
// RUN: %{compile} --cuda-gpu-arch=sm_90 --cuda-feature=+ptx80 | FileCheck %s --check-prefixes=NEW,RELAXED

// OLD: bar.sync 0
// NEW: bar.warp.sync
KERNEL(32) {
  __shared__ int slots[32];
  slots[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = slots[threadIdx.x ^ 1];
}

// OLD: bar.sync 0
// NEW: barrier.sync 0
extern "C" __global__ __launch_bounds__(128) void some_leave(const int *in, int *out) {
  __shared__ int slots[128];
  if (in[threadIdx.x / 64]) return;
  slots[threadIdx.x] = threadIdx.x;
  out[threadIdx.x] = slots[threadIdx.x ^ 32];
}

#if __CUDA_ARCH__ >= 900
// PLAIN: barrier.cluster.arrive.aligned
// RELAXED: barrier.cluster.arrive.relaxed
extern "C" __global__ __launch_bounds__(32) void peer_may_not_have_started() {
  __shared__ int slots[32];
  ((volatile int *)__nvvm_mapa(slots, __nvvm_read_ptx_sreg_cluster_ctarank() ^ 1))[threadIdx.x] = 1;
  __nvvm_barrier_cluster_arrive();
  __nvvm_barrier_cluster_wait();
}
#endif
