// No sample shows that these overlaps race: they take a late iteration, a larger block than a stride suggests,
// and one thread that skips the wait for its copy.
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx
// RUN: ptxrun %t.ptx --kernel=late --same-as=%t.plain.ptx
// RUN: ptxrun %t.ptx --kernel=stride --block=128 --same-as=%t.plain.ptx
// RUN: ptxrun %t.ptx --kernel=in_flight --n=777 --same-as=%t.plain.ptx
#include "sync.cuh"

extern "C" __global__ __launch_bounds__(64) void late(KERNEL_PARAMETERS) {
  __shared__ int stage[64], total[64];
  const int t = threadIdx.x;
  int sum = 0;
  for (int k = 199; k >= 0; --k) {
    stage[t] = in[k + t];
    __syncthreads();
    sum += stage[t ^ 32];
    if (k) __syncthreads();
  }
  total[t] = sum;
  __syncthreads();
  out[t] = total[t ^ 33];
}

extern "C" __global__ void stride(KERNEL_PARAMETERS) {
  __shared__ int weights[64], first[128], second[128];
  const int t = threadIdx.x;
  for (int i = t; i < 64; i += 32) weights[i] = in[i];
  first[t] = in[t];
  __syncthreads();
  second[t] = first[blockDim.x - 1 - t] * weights[t % 64];
  __syncthreads();
  out[t] = second[blockDim.x - 1 - t];
}

extern "C" __global__ __launch_bounds__(64) void in_flight(KERNEL_PARAMETERS) {
  __shared__ int fetched[64], passed[64];
  const int t = threadIdx.x;
  copy_async(&fetched[t], in + t);
  copy_commit();
  int value = 0;
  if (t * t + n * n != 777 * 777 + 25) {
    copy_wait<0>();
    value = fetched[t];
  }
  __syncthreads();
  passed[t] = value;
  __syncthreads();
  out[t] = passed[63 - t];
  copy_wait<0>();
}
