// A remapped kernel still fits the registers of the largest block that the file launches it with.
// That block also shows that there is room to pad.
// RUN: %ptx -O2 %plugin -I%S/Inputs %s -o - | FileCheck %s
#include "banks.cuh"

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};
extern "C" int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);

template <int Rows> WRAPPER void transpose(const int *in, int *out) {
  __shared__ int tile[32][32];
  for (int y = threadIdx.y; y < 32; y += Rows) tile[y][T] = in[y * 32 + T];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += Rows) out[y * 32 + T] = tile[T][y];
}

// CHECK-LABEL: .entry large(
// CHECK: .maxnreg 64
// CHECK: tile_warpfence_padded
UNBOUNDED(large) { transpose<32>(in, out); }

// CHECK-LABEL: .entry small(
// CHECK-NOT: .maxnreg
// CHECK: tile_warpfence_padded
UNBOUNDED(small) { transpose<8>(in, out); }

// Its launch asks for dynamic memory, which would leave less room if the tile grew.
// CHECK-LABEL: .entry with_a_request(
// CHECK-NOT: .maxnreg
// CHECK: tile[4096]
// CHECK: xor
extern "C" __global__ __launch_bounds__(256) void with_a_request(KERNEL_PARAMETERS) {
  __shared__ int tile[32][32];
  tile[threadIdx.y][T] = in[threadIdx.y * 32 + T];
  __syncthreads();
  out[threadIdx.y * 32 + T] = tile[T][threadIdx.y];
}

void launch(const int *in, int *out) {
  large<<<1, dim3(32, 32)>>>(in, out, nullptr, 0);
  small<<<1, dim3(32, 8)>>>(in, out, nullptr, 0);
  with_a_request<<<1, dim3(32, 8), 45056>>>(in, out, nullptr, 0);
}
