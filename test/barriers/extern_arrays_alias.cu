// All extern arrays start at one address.
// RUN: %repairs race --shared=256

extern __shared__ int words[];
extern __shared__ short halves[];

KERNEL(64) {
  words[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  out[threadIdx.x] = halves[threadIdx.x];
}
