// The word is loaded twice, and only its second load decides whether the exchange runs.
// RUN: %repairs race
KERNEL(64) {
  __shared__ int slots[64];
  const long long *header = reinterpret_cast<const long long *>(in);
  const int partner = 32 + (header[0] & 1);
  const int rounds = (header[0] >> 32) & 0xFFFF;
  int sum = 0;
  for (int k = 0; k < (rounds + 1023) / 1024; ++k) {
    slots[threadIdx.x] = in[k + threadIdx.x];
    NEEDED(__syncthreads();)
    sum += slots[threadIdx.x ^ partner];
    __syncthreads();
  }
  out[threadIdx.x] = sum;
}
