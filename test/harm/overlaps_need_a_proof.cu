// No sample shows that these overlaps race: one takes a late iteration, the other a larger block than a stride
// suggests.
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx
// RUN: ptxrun %t.ptx --kernel=late --same-as=%t.plain.ptx
// RUN: ptxrun %t.ptx --kernel=stride --block=128 --same-as=%t.plain.ptx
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
