// Bytes written through one member are read as words through the other.
// RUN: %repairs race

KERNEL(128) {
  __shared__ union {
    unsigned char bytes[128];
    int words[32];
  } storage;
  storage.bytes[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  out[threadIdx.x] = storage.words[threadIdx.x % 32];
}
