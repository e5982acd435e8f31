// Lifetimes through branches and loops. Buffers are 512 bytes unless they say otherwise.
// RUN: %{compare}
// REDEFINE: %{flags} = -O0 -g
// RUN: %{compare}
#include "cases.cuh"

// bytes: 512
CASE(one_after_another) {
  __shared__ int a[THREADS], b[THREADS], c[THREADS];
  out[T] = exchange(c, exchange(b, exchange(a, in[T])));
}

// bytes: 512
CASE(barrier_added) {
  __shared__ int a[THREADS], b[THREADS];
  a[T] = in[T];
  __syncthreads();
  b[T] = a[MIRROR];
  __syncthreads();
  out[T] = b[T ^ 40];
}

// bytes: 512
CASE(either_arm) {
  __shared__ int a[THREADS], b[THREADS];
  out[T] = n > 2 ? exchange(a, in[T]) : exchange(b, 5);
}

// The weights are last read early in an iteration, and are needed again in the next.
// bytes: 1024
CASE(live_round_loop) {
  __shared__ int weights[THREADS], result[THREADS], after[THREADS];
  weights[T] = in[T];
  __syncthreads();
  int value = 1;
  for (int i = 0; i < n; ++i) {
    value += weights[MIRROR];
    __syncthreads();
    value = exchange(result, value);
  }
  out[T] = exchange(after, value);
}

// bytes: 512
CASE(rewritten_each_iteration) {
  __shared__ int a[THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) value = exchange(b, exchange(a, value));
  out[T] = value;
}

// bytes: 512
CASE(used_again_later) {
  __shared__ int a[THREADS], b[THREADS];
  out[T] = exchange(a, exchange(b, exchange(a, in[T])));
}

// bytes: 1024
CASE(half_rewritten) {
  __shared__ int a[THREADS], b[THREADS];
  const int value = exchange(b, exchange(a, in[T]));
  if (T < 64) a[T] = value;
  __syncthreads();
  out[T] = a[MIRROR];
}

// bytes: 1024
CASE(rewritten_in_some_iterations) {
  __shared__ int a[THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    if (i % 2 == 0) a[T] = value;
    __syncthreads();
    value += a[MIRROR];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1024
CASE(rewritten_by_fewer_threads) {
  __shared__ int a[THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    if (T < THREADS - 9 * i) a[T] = value;
    __syncthreads();
    value += a[MIRROR];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1024
CASE(rewritten_as_data_says) {
  __shared__ int a[THREADS], b[THREADS];
  int value = exchange(a, in[T]);
  for (int i = 0; i < n; ++i) {
    if (value % 3) a[T] = value;
    __syncthreads();
    value += a[MIRROR];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1536
CASE(one_row_each_iteration) {
  __shared__ int rows[2][THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    rows[i % 2][T] = value;
    __syncthreads();
    if (i) value += rows[1 - i % 2][MIRROR];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1024
CASE(read_before_rewrite) {
  __shared__ int a[THREADS], b[THREADS];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    if (i) value += a[MIRROR];
    __syncthreads();
    a[T] = value;
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1024
CASE(accumulated) {
  __shared__ int sums[THREADS], b[THREADS];
  sums[T] = 0;
  for (int i = 0; i < n; ++i) sums[T] += exchange(b, in[T + i]);
  __syncthreads();
  out[T] = sums[MIRROR];
}

// bytes: 512
CASE(padded_tail) {
  __shared__ int a[THREADS], b[THREADS];
  int value = 0;
  for (int base = 0; base < 100 * n; base += THREADS) {
    if (base + T < 100 * n)
      a[T] = in[base + T];
    else
      a[T] = 0;
    __syncthreads();
    value += a[MIRROR];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 512
CASE(reduction_each_iteration) {
  __shared__ int tree[THREADS], b[THREADS], partials[4];
  int value = in[T];
  for (int i = 0; i < n; ++i) {
    tree[T] = value;
    for (unsigned half = THREADS / 2; half; half /= 2) {
      __syncthreads();
      if (T < half) tree[T] = tree[T] ^ tree[T + half];
    }
    __syncthreads();
    value += tree[0];
    __syncthreads();
    if (T % 32 == 0) partials[T / 32] = value;
    __syncthreads();
    value += partials[T % 4];
    __syncthreads();
    value = exchange(b, value);
  }
  out[T] = value;
}

// bytes: 1024
CASE(cleared_then_scattered) {
  __shared__ int marks[256], counts[256];
  int value = 0;
  for (int i = 0; i < n; ++i) {
    for (unsigned k = T; k < 256; k += blockDim.x) marks[k] = 0;
    __syncthreads();
    marks[in[T + i] % 256] = 1;
    __syncthreads();
    value += marks[2 * MIRROR];
    __syncthreads();
    for (int k = 0; k < 2; ++k) counts[k * THREADS + T] = 0;
    __syncthreads();
    atomicAdd(&counts[(in[T] + value) % 256], 1);
    __syncthreads();
    value += counts[T + 9];
    __syncthreads();
  }
  out[T] = value;
}

// bytes: 2048
CASE(scattered_past_the_clearing) {
  __shared__ int marks[256], b[256];
  int value = 0;
  marks[T + THREADS] = 0;
  for (int i = 0; i < n; ++i) {
    for (unsigned k = T; k < 255; k += blockDim.x) marks[k] = 0;
    __syncthreads();
    marks[in[T + i] % 256] = 1;
    __syncthreads();
    value += marks[2 * MIRROR + 1];
    __syncthreads();
    value = exchange(b + THREADS, value);
  }
  out[T] = value;
}

// The first row is written long before the last.
// bytes: 1536
CASE(filled_round_another) {
  __shared__ int rows[2][THREADS], b[THREADS];
  for (int k = 0; k < 2; ++k) rows[k][T] = exchange(b, in[T + k]);
  __syncthreads();
  out[T] = rows[0][MIRROR] - 2 * rows[1][MIRROR];
}

// bytes: 1024
CASE(ping_pong) {
  __shared__ int a[THREADS], b[THREADS], c[THREADS];
  int *from = a, *to = b;
  from[T] = in[T];
  for (int i = 0; i < n; ++i) {
    __syncthreads();
    to[T] = from[MIRROR] + T;
    int *spare = from;
    from = to;
    to = spare;
  }
  __syncthreads();
  const int value = from[T ^ 7];
  __syncthreads();
  out[T] = exchange(c, value);
}

// The address goes through memory, so nothing shows when `a` is last read.
// bytes: 1032
CASE(address_stored) {
  __shared__ int a[THREADS], b[THREADS];
  __shared__ int *volatile slot;
  if (T == 0) slot = a;
  const int value = exchange(b, exchange(a, in[T]));
  out[T] = value + slot[MIRROR];
}
