// Whole records are cleared and copied.
// RUN: %repairs race

struct Record {
  int fields[6];
};

KERNEL(64) {
  __shared__ Record records[64];
  const int t = threadIdx.x;
  __builtin_memset(&records[t], 0, sizeof(Record));
  records[t].fields[t % 6] = in[t];
  NEEDED(__syncthreads();)
  __builtin_memcpy(out + 6 * t, &records[63 - t], sizeof(Record));
}
