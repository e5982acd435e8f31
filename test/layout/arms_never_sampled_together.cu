// Each arm has its own condition, and only few arguments meet both. The buffers may share only with a barrier between.
// RUN: %ptx %s -o %t.plain.ptx
// RUN: %ptx %plugin -mllvm -warpfence-layout=always %s -o %t.ptx
// RUN: ptxrun %t.ptx --n=81 --same-as=%t.plain.ptx

KERNEL(128) {
  __shared__ int a[128], b[128];
  const int t = threadIdx.x;
  int v = a[t] = in[t];
  __syncthreads();
  if (n & 1) v += a[127 - t];
  if (n >> 4 == 5) {
    b[t] = v;
    __syncthreads();
    v += b[127 - t];
  }
  out[t] = v;
}
