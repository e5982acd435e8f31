// Each thread seems to have its own words. But a block of two rows runs every thread twice, which is harmless
// only while the arrays are apart.
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx && ptxrun %t.ptx --block=32,2
KERNEL(64) {
  __shared__ int first[64], second[64];
  const int t = threadIdx.x;
  first[t] = in[t];
  __syncthreads();
  const int v = first[t];
  second[t] = v + 1;
  __syncthreads();
  out[t] = second[t ^ 1];
}
