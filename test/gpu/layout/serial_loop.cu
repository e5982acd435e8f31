// x[196608][3][1] * a[3][128] + b[3][128] on a grid capped at 65535 blocks, so that each block loops. `a` and
// `b` are staged before the loop and last read early in an iteration, before the result is staged.
#include "harness.cuh"

constexpr int ROWS = 196608, GROUPS = 3, COLUMNS = 128, TILE = GROUPS * COLUMNS, BLOCKS = 65535;

__global__ void __launch_bounds__(TILE)
    scale_rows(const float *x, const float *a, const float *b, float *out) {
  __shared__ float staged_a[TILE], staged_b[TILE], staged_x[GROUPS], result[TILE];
  const int t = threadIdx.x, mirrored = TILE - 1 - t;
  staged_a[t] = a[t];
  staged_b[t] = b[t];
  for (size_t row = blockIdx.x; row < ROWS; row += gridDim.x) {
    if (t < GROUPS) staged_x[t] = x[row * GROUPS + t];
    __syncthreads();
    const float value = staged_x[mirrored / COLUMNS] * staged_a[mirrored] + staged_b[mirrored];
    __syncthreads();
    result[mirrored] = value;
    __syncthreads();
    out[row * TILE + t] = result[t];
    __syncthreads();
  }
}

int main() {
  require_hopper();
  float *x = allocate<float>(ROWS * GROUPS), *a = allocate<float>(TILE), *b = allocate<float>(TILE);
  float *out = allocate<float>(size_t{ROWS} * TILE);
  // Small integers keep the arithmetic exact.
  for (int i = 0; i < ROWS * GROUPS; ++i) x[i] = static_cast<float>(i % 251);
  for (int i = 0; i < TILE; ++i) a[i] = static_cast<float>(i + 2), b[i] = static_cast<float>(1000 - i);
  scale_rows<<<BLOCKS, TILE>>>(x, a, b, out);
  finish();
  bool right = true;
  for (size_t i = 0; i < size_t{ROWS} * TILE; ++i)
    right &= out[i] == x[i / COLUMNS] * a[i % TILE] + b[i % TILE];
  expect(right, "every row is right");
  expect(static_bytes(scale_rows) == 3 * TILE * sizeof(float), "only the staged x shares with the result");
}
