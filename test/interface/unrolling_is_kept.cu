// A repair inside a loop leaves `#pragma unroll 1` and `noinline` as they were.
// RUN: %ptx -O3 %plugin -Werror %s -o %t.ptx && ptxrun %t.ptx
// RUN: grep st.shared %t.ptx | count 1
// RUN: grep 'call.*scale' %t.ptx | count 1

__device__ __attribute__((noinline)) int scale(int value) { return 3 * value + 1; }

KERNEL(64) {
  __shared__ int slots[64];
  int value = in[threadIdx.x];
#pragma unroll 1
  for (int round = 0; round < 4; ++round) {
    slots[threadIdx.x] = value;
    value = scale(slots[63 - threadIdx.x]);
  }
  out[threadIdx.x] = value;
}
