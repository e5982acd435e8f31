// Padding never costs a resident block, breaks the size limit or moves what must stay.
// REDEFINE: %{arch} = sm_90
// RUN: %{check}
#include "banks.cuh"

template <int Words> WRAPPER void exchange(const int *in, int *out) {
  __shared__ int tile[Words];
  fill_rows(tile + Words - 1024, in);
  drain(tile + Words - 1024, out);
}

// An SM holds eight blocks of up to 28,160 bytes.
// CHECK: had a 32-way bank conflict; padded
// grows
BOUNDED(has_room) { exchange<6752>(in, out); }

// CHECK: had a 32-way bank conflict; swizzled
// keeps size
BOUNDED(would_lose_a_block) { exchange<7040>(in, out); }

// CHECK: had a 32-way bank conflict; swizzled
// keeps size
BOUNDED(at_the_limit) { exchange<12288>(in, out); }

// CHECK: had a 32-way bank conflict; swizzled
// keeps size --shared=128
BOUNDED(with_dynamic_memory) {
  extern __shared__ int extra[];
  extra[T] = n;
  exchange<1024>(in, out);
  out[T] += extra[31 - T];
}

// `quads` is aligned only because of what lies before it. Once that is repaired, the tile may grow.
// CHECK: had a 32-way bank conflict; padded
// grows, not run
BOUNDED(neighbour_relies_on_its_place) {
  __shared__ int tile[1024], quads[128];
  fill_rows(tile, in);
  Vector *view = reinterpret_cast<Vector *>(quads);
  view[T] = reinterpret_cast<const Vector *>(in)[T];
  __syncthreads();
  drain(tile, out);
  out[T] += quads[127 - T] + tile[T];
}
