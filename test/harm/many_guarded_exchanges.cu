// Each exchange needs a split branch of its own, and all of them get one.
// RUN: %ptx -O1 %plugin -Werror %s -o %t.ptx && ptxrun %t.ptx
template <int K> __device__ __forceinline__ int exchange(int *slots, int value, int n) {
  if ((int)threadIdx.x < n + K) {
    slots[threadIdx.x] = value;
    value += slots[(threadIdx.x + 33 + K) % 64];
  }
  if constexpr (K > 0) value = exchange<K - 1>(slots, value, n);
  return value;
}

KERNEL(64) {
  __shared__ int slots[64];
  slots[threadIdx.x] = 0;
  __syncthreads();
  out[threadIdx.x] = exchange<60>(slots, in[threadIdx.x], n);
}
