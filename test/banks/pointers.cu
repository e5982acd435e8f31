// Every kind of access and pointer goes through the map.
// RUN: %{check}
// REDEFINE: %{flags} = -O1 -g
// RUN: %{check}
#include "banks.cuh"

NOINLINE void copy_out(const int *from, int *to, int count) {
  for (int i = T; i < count; i += 32) to[i] += from[i];
}

// CHECK: 'tile' had a 32-way bank conflict; padded
// grows
BOUNDED(callee_for_shared_and_global) {
  __shared__ int tile[1024];
  fill_rows(tile, in);
  copy_out(tile, out, 1024);
  copy_out(in, out + 1024, 64);
}

__shared__ int common[1024];
NOINLINE void drain_common(int *out) { drain(common, out); }

// CHECK: 'common' had a 32-way bank conflict; padded
// grows
BOUNDED(pads_a_common_variable) {
  fill_rows(common, in);
  drain_common(out);
}

// CHECK: 'common' had a 32-way bank conflict; swizzled
// keeps size --block=32
UNBOUNDED(swizzles_a_common_variable) {
  fill_rows(common, in);
  drain_common(out);
}

// same
BOUNDED(has_no_conflict_on_it) {
  for (int i = T; i < 1024; i += 32) common[i] = in[i];
  __syncthreads();
  drain_common(out);
}

// CHECK: had a 32-way bank conflict; padded
// grows --n=3
BOUNDED(swapped_buffers) {
  __shared__ int a[1024], b[1056];
  int *now = a, *next = b + 32;
  fill_rows(now, in);
  for (int round = 0; round < n; ++round) {
    fill_rows(next, in + round + 1);
    drain(now, out);
    int *old = now;
    now = next;
    next = old;
  }
  drain(T % 2 ? a : b + 32, out + 1024);
}

// CHECK: had a 32-way bank conflict; swizzled
// keeps size --block=32
UNBOUNDED(chosen_buffer) {
  __shared__ int a[1024], b[1200];
  if (T >= 32) return;
  fill_rows(a, in);
  fill_rows(b + 176, in + 7);
  const int *first = a, *second = b + 176, *chosen;
  switch (n % 4) {
  case 0:
  case 2: chosen = first; break;
  default: chosen = second;
  }
  drain(chosen, out);
  out[T] += (T % 2 ? first : second)[T * 7];
}

struct View {
  int *words;
  int pitch;
  __device__ int &at(int row, int column) const { return words[row * pitch + column]; }
};

// CHECK: 'tile' had {{.*}} bank conflict; padded
// grows
BOUNDED(held_in_objects) {
  __shared__ int tile[1024];
  const View view = {tile, 32};
  const auto put = [&](int i) { view.at(T, i * 5 % 32) = in[i * 32 + T]; };
  for (int i = 0; i < 32; ++i) put(i);
  __syncthreads();
  const int *walker = tile + T;
  for (int i = 0; i < 32; ++i, walker += 32) out[i * 32 + T] = *walker;
}

// CHECK: 'counts' had a 32-way bank conflict; padded
// grows
BOUNDED(atomics) {
  __shared__ int counts[1024];
  fill_rows(counts, in);
  atomicAdd(&counts[T * 32 + 3], 5);
  atomicCAS(&counts[T * 32 + 4], in[T], -1);
  *static_cast<volatile int *>(&counts[T * 32 + 9]) = n;
  __syncthreads();
  drain(counts, out);
}

struct Triple {
  int a, b, c;
};
typedef int Loose __attribute__((vector_size(16), aligned(4)));

// Each of these crosses the end of a row for some lane.
// CHECK: 'tile' had a 32-way bank conflict; padded every 128 bytes with 4
// grows
BOUNDED(copies_and_fills) {
  __shared__ int tile[1024];
  fill_rows(tile, in);
  Triple *triples = reinterpret_cast<Triple *>(tile);
  triples[T] = triples[T + 40];
  __builtin_memset(tile + 250 + T * 3, in[T], 10);
  __builtin_memmove(tile + 400 + T * 5, tile + 401 + T * 5, 16);
  *reinterpret_cast<Loose *>(tile + 601 + T * 5) = *reinterpret_cast<const Loose *>(tile + 803 + T * 5);
  __syncthreads();
  reinterpret_cast<Triple *>(out + 1024)[T] = triples[T + 5];
  drain(tile, out);
}

// CHECK: 'state' had a 32-way bank conflict; padded
// grows
BOUNDED(members_of_a_struct) {
  __shared__ struct {
    char flags[6];
    int tile[1024];
    short tail[32];
  } state;
  state.tail[T] = short(in[T]);
  if (T < 6) state.flags[T] = char(T);
  fill_rows(state.tile, in);
  drain(state.tile, out);
  out[T] += state.tail[31 - T] + state.flags[T % 6];
}
