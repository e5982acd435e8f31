// An edge detector in one kernel: load, blur along x, blur along y, take the gradient, keep its ridges. Each
// stage has a tile of its own, and shared memory limits how many blocks an SM holds. Built twice, with EDGES
// defined as the launcher's name.
#include "edges.cuh"

namespace {

constexpr int THREADS = 128, TILE_X = 64, TILE_Y = 32, HALO = 3;
constexpr int WIDTH = TILE_X + 2 * HALO, HEIGHT = TILE_Y + 2 * HALO;

// Visits the tile's pixels that lie at least the given distances from its border.
template <int MarginX, int MarginY, class Visit> __device__ void each_pixel(Visit visit) {
  constexpr int columns = WIDTH - 2 * MarginX, rows = HEIGHT - 2 * MarginY;
  for (int i = threadIdx.x; i < columns * rows; i += blockDim.x)
    visit(i % columns + MarginX, i / columns + MarginY);
  __syncthreads();
}

__global__ void __launch_bounds__(THREADS) find_edges(const float *image, float *edges) {
  __shared__ float raw[HEIGHT][WIDTH], rows[HEIGHT][WIDTH], smooth[HEIGHT][WIDTH], slope[HEIGHT][WIDTH];
  const int left = blockIdx.x * TILE_X - HALO, top = blockIdx.y * TILE_Y - HALO;
  each_pixel<0, 0>([&](int x, int y) {
    raw[y][x] = image[min(max(top + y, 0), SIDE - 1) * SIDE + min(max(left + x, 0), SIDE - 1)];
  });
  each_pixel<1, 0>([&](int x, int y) { rows[y][x] = raw[y][x - 1] + 2 * raw[y][x] + raw[y][x + 1]; });
  each_pixel<1, 1>([&](int x, int y) { smooth[y][x] = rows[y - 1][x] + 2 * rows[y][x] + rows[y + 1][x]; });
  each_pixel<2, 2>([&](int x, int y) {
    slope[y][x] = fabsf(smooth[y][x + 1] - smooth[y][x - 1]) + fabsf(smooth[y + 1][x] - smooth[y - 1][x]);
  });
  each_pixel<HALO, HALO>([&](int x, int y) {
    const float across = fmaxf(slope[y][x - 1], slope[y][x + 1]),
                down = fmaxf(slope[y - 1][x], slope[y + 1][x]);
    edges[(top + y) * SIDE + left + x] = slope[y][x] >= fminf(across, down) ? slope[y][x] : 0;
  });
}

} // namespace

void EDGES(const float *image, float *edges) {
  find_edges<<<dim3(SIDE / TILE_X, SIDE / TILE_Y), THREADS>>>(image, edges);
}
