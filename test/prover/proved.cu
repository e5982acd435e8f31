// Kernels that are proved free of races for all arguments and data.
// RUN: %{verdicts}
#include "sync.cuh"
#define CASE(name) extern "C" __global__ __launch_bounds__(128) void name(KERNEL_PARAMETERS)
#define T ((int)threadIdx.x)

// CHECK-LABEL: kernel 'swizzle': clean
// CHECK-NEXT: assurance: proved
CASE(swizzle) {
  __shared__ int s[128];
  s[T ^ (T >> 3 & 7)] = in[T];
  __syncthreads();
  out[T] = s[in[T] & 127];
}

// CHECK-LABEL: kernel 'strided_loop': clean
// CHECK-NEXT: assurance: proved
CASE(strided_loop) {
  extern __shared__ int d[];
  for (int i = T; i < n; i += blockDim.x) d[i] = in[i];
  for (int i = T; i < n; i += blockDim.x) d[i] += 1;
  __syncthreads();
  out[T] = d[0];
}

// CHECK-LABEL: kernel 'tree_from_an_argument': clean
// CHECK-NEXT: assurance: proved
CASE(tree_from_an_argument) {
  __shared__ int s[256];
  s[T] = s[T + 128] = in[T];
  __syncthreads();
  for (int half = n / 2; half > 0; half /= 2) {
    if (T < half) s[T] += s[T + half];
    __syncthreads();
  }
  out[T] = s[0];
}

// CHECK-LABEL: kernel 'double_buffer': clean
// CHECK-NEXT: assurance: proved
CASE(double_buffer) {
  __shared__ int s[2][128];
  int side = 0;
  for (int k = 0; k < n; ++k, side ^= 1) {
    s[side][T] = in[k + T];
    __syncthreads();
    out[T] += s[side][127 - T];
  }
}

// CHECK-LABEL: kernel 'three_stages_in_flight': clean
// CHECK-NEXT: assurance: proved
CASE(three_stages_in_flight) {
  __shared__ int s[3][128];
  for (int k = 0; k < 2; ++k) copy_async(&s[k][T], in + T), copy_commit();
  for (int k = 0; k < n; ++k) {
    copy_wait<1>();
    __syncthreads();
    copy_async(&s[(k + 2) % 3][T], in + k + T);
    copy_commit();
    out[T] += s[k % 3][127 - T];
  }
  copy_wait<0>();
}

// CHECK-LABEL: kernel 'no_barrier_after_the_last_tile': clean
// CHECK-NEXT: assurance: proved
CASE(no_barrier_after_the_last_tile) {
  __shared__ int s[128];
  for (int k = 0; k < n; ++k) {
    s[T] = in[k + T];
    __syncthreads();
    out[T] += s[127 - T];
    if (k + 1 < n) __syncthreads();
  }
}

// CHECK-LABEL: kernel 'rows_of_warps': clean
// CHECK-NEXT: assurance: proved
CASE(rows_of_warps) {
  __shared__ int s[4][32];
  for (int k = T / 32; k < n; k += 4) {
    s[T / 32][T % 32] = in[k + T];
    __syncwarp();
    out[T] += s[T / 32][in[k] & 31];
    __syncwarp();
  }
}

// CHECK-LABEL: kernel 'early_return': clean
// CHECK-NEXT: assurance: proved
CASE(early_return) {
  __shared__ int s[128];
  if (T >= n) return;
  s[T] = in[T];
  __syncthreads();
  out[T] = s[T / 2];
}

// CHECK-LABEL: kernel 'rotation': clean
// CHECK-NEXT: assurance: proved
CASE(rotation) {
  __shared__ int s[128];
  s[(T + n) & 127] = in[T];
  __syncthreads();
  out[T] = s[T];
}

// CHECK-LABEL: kernel 'equal_stores': clean
// CHECK-NEXT: assurance: proved
CASE(equal_stores) {
  __shared__ int s[32], found;
  s[T % 32] = in[T % 32];
  if (in[T] == n) found = 1;
  __syncthreads();
  out[T] = s[T / 4] + found;
}

// CHECK-LABEL: kernel 'one_flag_guards_all': clean
// CHECK-NEXT: assurance: proved
CASE(one_flag_guards_all) {
  __shared__ int s[128];
  if (n > 5) s[T] = in[T];
  if (n > 5) __syncthreads();
  out[T] = s[127 - T];
}

// CHECK-LABEL: kernel 'tiles_of_eight_lanes': clean
// CHECK-NEXT: assurance: proved
CASE(tiles_of_eight_lanes) {
  __shared__ int s[128];
  const unsigned tile = 0xFFU << (T & 24);
  for (int k = 0; k < n; ++k) {
    s[T] = in[T + k];
    __syncwarp(tile);
    out[T] += s[T ^ 7];
    __syncwarp(tile);
  }
}

// CHECK-LABEL: kernel 'half_of_the_first_warp': clean
// CHECK-NEXT: assurance: proved
CASE(half_of_the_first_warp) {
  __shared__ int s[16];
  if (T >= 16) return;
  s[T] = in[T];
  __syncwarp(0xFFFF);
  out[T] = s[15 - T];
}
