// A byte or a mask says how far a loaded index reaches, past a stride, a row or a pointer into the array.
// RUN: %repairs race -DSLOT='flat[4 * t + (unsigned char)in[t]]' --shared=2048
// RUN: %repairs race -DSLOT='(&rows[t][0])[in[t] & 63]' --shared=2048
// RUN: %repairs race -DSLOT='dynamic[(in[t] | 256) & 511]' --shared=2048

KERNEL(64) {
  __shared__ int flat[512], rows[128][4];
  extern __shared__ int dynamic[];
  const int t = threadIdx.x;
  int *upper = dynamic + 256;
  for (int i = 0; i < 4; ++i) flat[4 * t + i] = rows[t][i] = upper[4 * t + i] = t;
  NEEDED(__syncthreads();)
  out[t] = SLOT;
}
