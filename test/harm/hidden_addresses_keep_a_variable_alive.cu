// The last read of `first` goes through an address that has passed through a reduction or a narrow integer.
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx
// RUN: ptxrun %t.ptx --kernel=reduced --same-as=%t.plain.ptx
// RUN: ptxrun %t.ptx --kernel=narrowed --same-as=%t.plain.ptx
template <class Hide> WRAPPER void run(const int *in, int *out, Hide hide) {
  __shared__ int first[64], second[64];
  const int t = threadIdx.x;
  first[t] = in[t];
  const unsigned long long address = hide(shared_address(first + t));
  __syncthreads();
  second[t] = t;
  __syncthreads();
  out[t] = second[63 - t];
  out[t] += *(int *)(__attribute__((address_space(3))) int *)address;
}

extern "C" __global__ __launch_bounds__(64) void reduced(KERNEL_PARAMETERS) {
  run(in, out, [](unsigned address) {
    asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(address));
    return address;
  });
}

extern "C" __global__ __launch_bounds__(64) void narrowed(KERNEL_PARAMETERS) {
  run(in, out, [n](unsigned address) {
    volatile unsigned short halves[2];
    halves[n & 1] = address;
    return halves[n & 1] + 0U;
  });
}
