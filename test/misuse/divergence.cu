// A barrier that some threads skip on their way to another.
// RUN: %diagnoses
// RUN: ptxrun %t.ptx --kernel=half_skips --block=128 --expect=barrier

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 0 waits at this barrier, which thread 64 skips on its way to the one at divergence.cu:[[@LINE+3]]
LAUNCHED(half_skips, 1, 128, any) {
  if (T < 64) __syncthreads();
  __syncthreads();
}

// CHECK: [[@LINE+4]]:{{.*}}warning: warpfence: when only some threads pass the bounds check, thread 0 waits
LAUNCHED(tail_skips, any, 64, any) {
  const int g = blockIdx.x * 64 + T;
  for (int k = 0; k < 3; ++k) {
    if (g < n) __syncthreads();
    __syncthreads();
  }
}

// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 0 waits at this barrier, which thread 36 skips
LAUNCHED(uneven_loop, 1, 64, 100) {
  for (int i = T; i < n; i += 64) __syncthreads();
  __syncthreads();
}

// Only the last block has a tail.
// CHECK: [[@LINE+2]]:{{.*}}warning: warpfence: thread 0 waits at this barrier, which thread 8 skips
LAUNCHED(last_block, 4, 64, 200) {
  if (blockIdx.x * 64 + T < n) __syncthreads();
  __syncthreads();
}

LAUNCHED(whole_blocks, 4, 64, 256) {
  if (blockIdx.x * 64 + T < n) __syncthreads();
  __syncthreads();
}

LAUNCHED(size_may_be_even, 1, 64, any) {
  for (int i = T; i < n; i += 64) __syncthreads();
  __syncthreads();
}

LAUNCHED(data_may_be_alike, 1, 64, any) {
  if (in[T]) __syncthreads();
  __syncthreads();
}

LAUNCHED(block_is_unknown, 1, any, any) {
  if (T < 64) __syncthreads();
  __syncthreads();
}

LAUNCHED(early_return, 1, 64, 40) {
  __syncthreads();
  if (T >= n) return;
  __syncthreads();
}

LAUNCHED(staggered_on_purpose, 1, 128, 4) {
  if (T >= 64) PTX("barrier.sync 0;", :);
  for (int k = 0; k < n; ++k) PTX("barrier.sync 0;", :);
  if (T < 64) PTX("barrier.sync 0;", :);
}

// The launch shows that the bounds check cuts through no block.
#define GUARDED(name)                                                                                        \
  __global__ void name(int n) {                                                                              \
    if (blockIdx.x * 64 + T < n) __syncthreads();                                                            \
    __syncthreads();                                                                                         \
  }

GUARDED(grid_is_a_quotient)
GUARDED(size_is_a_product)
GUARDED(host_tests_the_size)

void launch_evenly(int n, int blocks) {
  grid_is_a_quotient<<<n / 64, 64>>>(n);
  size_is_a_product<<<blocks, 64>>>(blocks * 64);
  if (n % 64 != 0) return;
  host_tests_the_size<<<blocks, 64>>>(n);
}
