// Each lane gives the address of the row it wrote, but other lanes receive that row.
// RUN: %repairs race

KERNEL(32) {
  __shared__ __align__(16) int rows[32][4];
  const int t = threadIdx.x;
  for (int i = 0; i < 4; ++i) rows[t][i] = in[4 * t + i];
  NEEDED(__syncwarp();)
  int a, b, c, d;
  asm volatile("ldmatrix.sync.aligned.x4.m8n8.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(shared_address(rows[t])));
  out[t] = a + 2 * b + 3 * c + 4 * d;
}
