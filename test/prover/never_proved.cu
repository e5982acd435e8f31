// Each of these races for some input, however unlikely, so none may be both clean and proved.
// RUN: %{verdicts} --implicit-check-not="': clean{{[[:space:]]+}}assurance: proved"
#include "sync.cuh"
#define CASE(name) extern "C" __global__ __launch_bounds__(128) void name(KERNEL_PARAMETERS)
#define T ((int)threadIdx.x)

// CHECK: kernel 'narrow_counter_wraps':
CASE(narrow_counter_wraps) {
  __shared__ int s[256];
  unsigned char at = T;
  for (int k = 0; k < n; ++k, at += 129) s[at] = T;
}

// CHECK: kernel 'product_wraps':
CASE(product_wraps) {
  __shared__ int s[128];
  s[(unsigned)T * 0x4000000U >> 26] = T;
}

// CHECK: kernel 'counter_differs_without_a_barrier':
CASE(counter_differs_without_a_barrier) {
  extern __shared__ int d[];
  for (int k = 0; k < n; ++k) d[k + T] = T;
}

// CHECK: kernel 'barrier_on_one_path':
CASE(barrier_on_one_path) {
  __shared__ int s[128];
  s[T] = in[T];
  if (in[0] == 123456789 + n * n) out[T] = 0; else __syncthreads();
  out[T] = s[127 - T];
}

// CHECK: kernel 'leaver_publishes_nothing':
CASE(leaver_publishes_nothing) {
  __shared__ int s[128];
  s[T] = in[T];
  if (in[T] == 77777) return;
  __syncthreads();
  out[T] = s[127 - T];
}

// CHECK: kernel 'one_stage_too_few':
CASE(one_stage_too_few) {
  __shared__ int s[3][128];
  for (int k = 0; k < n; ++k) {
    copy_async(&s[k % 3][T], in + k + T);
    copy_commit();
    copy_wait<2>();
    __syncthreads();
    out[T] += s[(k + 2) % 3][127 - T];
    __syncthreads();
  }
  copy_wait<0>();
}

// CHECK: kernel 'warps_drift_apart':
CASE(warps_drift_apart) {
  __shared__ int s[4][32];
  for (int k = 0; k < n; ++k) {
    s[(T / 32 + k) & 3][T % 32] = T;
    __syncwarp();
  }
}

// CHECK: kernel 'late_iteration':
CASE(late_iteration) {
  __shared__ int s[128];
  for (int k = 0; k < n; ++k) {
    s[T] = k;
    __syncthreads();
    out[T] += s[127 - T];
    if (k != 1000000) __syncthreads();
  }
}

// CHECK: kernel 'threads_leave_a_loop_at_different_counts':
CASE(threads_leave_a_loop_at_different_counts) {
  __shared__ int s[256];
  int k = 0;
  while (in[k * 128 + T] == 99999) ++k;
  s[k + T] = T;
}

// CHECK: kernel 'step_changes_later':
CASE(step_changes_later) {
  extern __shared__ int d[];
  for (int k = 0, at = T; k < n; ++k, at += k < 500 ? 128 : 127) d[at] = T;
}

// CHECK: kernel 'leaver_wrote_an_iteration_ago':
CASE(leaver_wrote_an_iteration_ago) {
  __shared__ int s[128];
  for (int k = 0; k < n; ++k) {
    if (k > 50 && in[T] == 77777) return;
    s[T] = k;
  }
  __syncthreads();
  out[T] = s[127 - T];
}

// CHECK: kernel 'address_comes_back_from_memory':
CASE(address_comes_back_from_memory) {
  __shared__ int s[128];
  int *volatile *slot = ((int ***)scratch)[T];
  *slot = s;
  (*slot)[T] = in[T];
  out[T] = s[127 - T];
}

// CHECK: kernel 'address_is_a_distance':
CASE(address_is_a_distance) {
  __shared__ int s[128];
  scratch[s - scratch + T] = in[T];
  out[T] = s[127 - T];
}

// CHECK: kernel 'partner_is_in_another_tile':
CASE(partner_is_in_another_tile) {
  __shared__ int s[128];
  s[T] = in[T];
  __syncwarp(0xFFU << (T & 24));
  out[T] = s[T ^ (n == 77777 ? 8 : 1)];
}

// CHECK: kernel 'tile_barrier_is_skipped':
CASE(tile_barrier_is_skipped) {
  __shared__ int s[128];
  s[T] = in[T];
  if (in[T / 8] != 77777) __syncwarp(0xFFU << (T & 24));
  out[T] = s[T ^ 1];
}

// CHECK: kernel 'mask_names_every_other_lane':
CASE(mask_names_every_other_lane) {
  __shared__ int s[128];
  s[T] = in[T];
  __syncwarp(0x55555555U << (T & 1));
  out[T] = s[T ^ 1];
}

// CHECK: kernel 'tile_barrier_comes_too_late':
CASE(tile_barrier_comes_too_late) {
  __shared__ int s[128];
  for (int k = 0; k < n; ++k) {
    s[T] = in[T + k];
    __syncwarp(0xFFU << (T & 24));
    out[T] += s[T ^ 7];
    if (k != 77777) __syncwarp(0xFFU << (T & 24));
  }
}
