// Which map each kind of conflict gets. No kernel's result changes.
// RUN: %{check}
// RUN: FileCheck %s --check-prefix=PTX < %t.ptx
#include "banks.cuh"

template <class Element, int Rows, int Columns> WRAPPER void transpose(const int *in, int *out) {
  __shared__ Element tile[Rows][Columns];
  for (int i = T % 32; i < Rows * Columns; i += 32) tile[i / Columns][i % Columns] = Element(in[i]);
  __syncthreads();
#pragma unroll 1
  for (int i = 0; i < Columns; ++i) out[i * 32 + T] = int(tile[T % Rows][i * 7 % Columns]);
}

// CHECK: 'tile' had a 32-way bank conflict; padded every 128 bytes with 4, which leaves about 6% of its passes
// grows
BOUNDED(words) { transpose<int, 32, 32>(in, out); }

// CHECK: of 8 bytes to 'tile' had a 16-way bank conflict; padded every 256 bytes with 8
// grows
BOUNDED(doubles) { transpose<double, 32, 32>(in, out); }

// CHECK: 'tile' had a 32-way bank conflict; padded every 128 bytes with 4
// grows
BOUNDED(halves) { transpose<short, 32, 64>(in, out); }

// CHECK: 'tile' had a 16-way bank conflict; padded every 192 bytes with 4
// grows
BOUNDED(rows_of_48) { transpose<int, 32, 48>(in, out); }

// CHECK: 'tile' had a 32-way bank conflict; swizzled every 128 bytes in pieces of 4
// keeps size --block=32
UNBOUNDED(any_block) { transpose<unsigned, 32, 32>(in, out); }

// CHECK: 'tile' had a 32-way bank conflict; swizzled every 128 bytes in pieces of 4
// keeps size --block=32
UNBOUNDED(any_block_with_rows_of_96) { transpose<unsigned, 32, 96>(in, out); }

// The bytes after the last whole period stay in place, so nothing leaves the variable.
// CHECK: 'ragged' had a 32-way bank conflict; swizzled
// keeps size --block=32
UNBOUNDED(ragged_end) {
  __shared__ int ragged[1024 + 131];
  fill_rows(ragged + 131, in);
  drain(ragged + 131, out);
}

// A subscript may run past its row, and terms may be negative or cancel only modulo 2^32.
// CHECK: 'tile' had a 32-way bank conflict; padded
// grows
BOUNDED(strange_subscripts) {
  __shared__ int tile[32][32];
  fill_rows(&tile[0][0], in);
  const unsigned huge = unsigned(n) << 29 | 77;
  int *flat = &tile[0][0];
  out[T] = tile[0][T * 31 + n] + tile[T | 1][-1 - n] + flat[huge * 32 + (T - huge * 32)] + flat[1023 - T * 32];
}

// CHECK: bank conflict; padded every 192 bytes
// grows
BOUNDED(negative_rest) {
  __shared__ int tile[32][48];
  for (int i = 0; i < 48; ++i) tile[T][i * 7 % 48] = in[i * 32 + T];
  __syncthreads();
  out[T] = tile[31][-n * int(T)] + tile[T | 1][-12 * n];
}

// CHECK: of 16 bytes to 'rows' had an 8-way bank conflict; padded every 128 bytes with 16
// PTX-LABEL: .entry vectors(
// PTX-NOT: {{(ld|st)}}.shared.b32
// PTX: ld.shared.v{{[24]}}
// PTX-NOT: {{(ld|st)}}.shared.b32
// PTX: ret;
// grows
BOUNDED(vectors) {
  __shared__ __align__(16) int rows[32 * 32];
  Vector *view = reinterpret_cast<Vector *>(rows);
  for (int i = T; i < 256; i += 32) view[i] = reinterpret_cast<const Vector *>(in)[i];
  __syncthreads();
  for (int i = 0; i < 8; ++i) {
    const Vector v = view[T * 8 + i];
    out[T] += (v.x + 2 * v.y + 3 * v.z + 5 * v.w) * (i + 1);
  }
}

// The swizzle leaves room for the vectors that LLVM then forms.
// CHECK: of 16 bytes to 'b' had an 8-way bank conflict; swizzled every 128 bytes in pieces of 16
// PTX-LABEL: .entry merged_loads(
// PTX-COUNT-8: ld.shared.v4
// PTX-NOT: ld.shared
// PTX: ret;
// keeps size --block=32
UNBOUNDED(merged_loads) {
  __shared__ int b[32][32];
  for (int i = 0; i < 32; ++i) b[i][T] = in[i * 32 + T];
  __syncthreads();
  int sum = 0;
  for (int i = 0; i < 32; ++i) sum += b[T][i] * (i + 3);
  out[T] = sum;
}

// CHECK: 'items' had a 4-way bank conflict unless ptxas merged it with its neighbours; aligned it to 16 bytes
// PTX-LABEL: .entry four_each(
// PTX: ld.shared.v4
// keeps size
BOUNDED(four_each) {
  __shared__ int items[128];
  for (int i = 0; i < 4; ++i) items[i * 32 + T] = in[i * 32 + T];
  __syncthreads();
  out[T] = items[4 * T] + 2 * items[4 * T + 1] + 3 * items[4 * T + 2] + 5 * items[4 * T + 3];
}

// An overrun whose value is unused stays where it was if the variable ends inside an allocation unit.
// CHECK: 'halo' had a 32-way bank conflict; swizzled
// PTX-LABEL: .entry overrun(
// PTX: min.u32
// keeps size, not run
UNBOUNDED(overrun) {
  __shared__ int halo[1025];
  if (T >= 32) return;
  fill_rows(halo, in);
  const int next = halo[T * 32 + 80];
  out[T] = T < 29 ? next : 0;
}

// Each load of a stencil has a constant offset, and a swizzle would cost it more than its 2-way conflict.
// CHECK: 'rows' has a 2-way bank conflict; giving its rows {{[0-9]+}} elements, not 64, {{.*}} no swizzle helps enough
// same
UNBOUNDED(stencil) {
  __shared__ int rows[2][64];
  if (T >= 32) return;
  for (int i = 0; i < 4; ++i) rows[T / 16][T % 16 + 16 * i] = in[32 * i + T];
  __syncthreads();
  for (int i = 0; i < 32; ++i) out[T] += rows[T / 16][T % 16 + i] * (i + 1);
}

// same
BOUNDED(padded_by_hand) { transpose<int, 32, 33>(in, out); }

// same
BOUNDED(broadcast) {
  __shared__ int tile[32][32];
  for (int i = 0; i < 32; ++i) tile[i][T] = in[i * 32 + T];
  __syncthreads();
  for (int i = 0; i < 32; ++i) out[T] += tile[i][T / 8];
}

// The sample's arguments and data are made up, and so are the conflicts that they cause.
// same
BOUNDED(stride_is_an_argument) {
  __shared__ int s[4096];
  for (int i = T; i < 4096; i += 32) s[i] = in[i];
  __syncthreads();
  for (int i = 0; i < 64; ++i) out[T] += s[(T * n + i) % 4096] + s[in[i * 32 + T] * 32 % 4096];
}

// One conflict beside many accesses with none.
// same
BOUNDED(small_share) {
  __shared__ int tile[32][32];
  for (int round = 0; round < n; ++round) {
    for (int i = 0; i < 32; ++i) tile[i][T] = in[round + i * 32 + T];
    __syncthreads();
    drain(&tile[0][0], out);
  }
  out[T] += tile[T][0];
}
