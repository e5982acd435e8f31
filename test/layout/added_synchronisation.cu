// Overlaps that are safe only once the hazard engine has added something, and ones that it cannot make safe.
// RUN: %{compare}
#include "cases.cuh"

// bytes: 512
CASE(on_the_back_edge) {
  __shared__ int a[THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    a[T] = value;
    __syncthreads();
    b[T] = a[MIRROR] + T;
    __syncthreads();
    value = b[T ^ 33];
  }
  out[T] = value;
}

static __device__ __attribute__((noinline)) int rotate(int *buffer, int value) {
  buffer[T] = value;
  __syncthreads();
  return buffer[(T + 37) % THREADS];
}

// bytes: 512
CASE(between_calls) {
  __shared__ int a[THREADS], b[THREADS];
  out[T] = rotate(b, rotate(a, in[T]));
}

// Each thread keeps to its own bytes of either buffer, but they are not the same bytes.
// bytes: 512
CASE(private_slots) {
  __shared__ int wide[THREADS];
  __shared__ short narrow[THREADS];
  static_cast<volatile int *>(wide)[T] = in[T];
  static_cast<volatile short *>(narrow)[T] = static_cast<volatile int *>(wide)[T];
  out[T] = static_cast<volatile short *>(narrow)[T];
}

// bytes: 512
CASE(rows_of_warps) {
  __shared__ int a[4][32], b[4][32];
  a[T / 32][T % 32] = in[T];
  __syncwarp();
  b[T / 32][T % 32] = a[T / 32][31 - T % 32];
  __syncwarp();
  out[T] = b[T / 32][T % 32 ^ 3];
}

// bytes: 512
CASE(inside_a_role) {
  __shared__ int a[THREADS], b[THREADS];
  if (T >= 64) return;
  a[T] = in[T];
  named_sync(1, 64);
  b[T] = a[63 - T];
  named_sync(1, 64);
  out[T] = b[T ^ 35];
}

// bytes: 512
CASE(under_a_partial_branch) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  if (T < 100) b[T] = a[MIRROR];
  __syncthreads();
  out[T] = b[T % 100];
}

// bytes: 512 --n=77
CASE(on_a_rare_path) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  int value = a[T];
  if (n * n % 1000 == 929) value += a[MIRROR];
  b[T] = value;
  __syncthreads();
  out[T] = b[T ^ 70];
}

// bytes: 512
CASE(by_loaded_index) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  b[T] = a[in[T] % THREADS];
  __syncthreads();
  out[T] = b[MIRROR];
}

// bytes: 512
CASE(atomics_then_stores) {
  __shared__ int counts[THREADS], b[THREADS];
  counts[T] = 0;
  __syncthreads();
  atomicAdd(&counts[in[T] % THREADS], 1);
  __syncthreads();
  b[MIRROR] = counts[T];
  __syncthreads();
  out[T] = b[T];
}

// bytes: 1024
CASE(opposite_arms) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  if (T % 2)
    out[T] = a[MIRROR];
  else
    b[T] = in[T + 9];
  __syncthreads();
  if (T % 2 == 0) out[T] = b[126 - T];
}

// bytes: 512
CASE(after_an_uneven_loop) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  int value = 0;
  for (int i = 0; i < in[T] % 9; ++i) value += a[(T + 17 * i) % THREADS];
  b[T] = value;
  __syncthreads();
  out[T] = b[MIRROR];
}

// bytes: 512
CASE(copy_over_values_read) {
  __shared__ int a[THREADS], fetched[THREADS];
  const int value = rotate(a, in[T]);
  copy_async(fetched + T, in + T + 300);
  copy_commit();
  copy_wait<0>();
  __syncthreads();
  out[T] = value + fetched[MIRROR];
}

// bytes: 1024
CASE(after_a_pipeline) {
  __shared__ int stages[2][THREADS], epilogue[2 * THREADS];
  int value = 0;
  copy_async(&stages[0][T], in + T);
  copy_commit();
  for (int i = 0; i < n; ++i) {
    copy_wait<0>();
    __syncthreads();
    if (i + 1 < n) copy_async(&stages[(i + 1) % 2][T], in + (i + 1) * THREADS + T);
    copy_commit();
    value += stages[i % 2][MIRROR];
  }
  copy_wait<0>();
  out[T] = rotate(epilogue + THREADS, value);
}

// bytes: 520
CASE(after_a_ring) {
  __shared__ Mbarrier full;
  __shared__ __align__(16) int tile[THREADS], after[THREADS];
  if (T == 0) mbarrier_init(&full, 1);
  __syncthreads();
  int value = 0;
  for (int i = 0; i < n; ++i) {
    if (T == 0) {
      mbarrier_expect(&full, sizeof tile);
      bulk_load(tile, in + i * THREADS, sizeof tile, &full);
    }
    mbarrier_wait(&full, i % 2);
    value += tile[MIRROR];
    __syncthreads();
  }
  out[T] = exchange(after, value);
}

// Only the roles' protocol, and no proof, says that the last copy has landed by the barrier.
// bytes: 1040
CASE(after_producer_and_consumer) {
  __shared__ Mbarrier full, empty;
  __shared__ __align__(16) int tile[THREADS], after[THREADS];
  if (T == 0) {
    mbarrier_init(&full, 1);
    mbarrier_init(&empty, 96);
  }
  __syncthreads();
  int value = 0;
  if (T == 0) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&empty, (i + 1) % 2);
      mbarrier_expect(&full, sizeof tile);
      bulk_load(tile, in + i * THREADS, sizeof tile, &full);
    }
  } else if (T >= 32) {
    for (int i = 0; i < n; ++i) {
      mbarrier_wait(&full, i % 2);
      value += tile[MIRROR];
      mbarrier_arrive(&empty);
    }
  }
  __syncthreads();
  out[T] = exchange(after, value);
}
