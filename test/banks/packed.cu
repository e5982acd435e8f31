// Variables that packing overlays share one map.
// REDEFINE: %{options} = -mllvm -warpfence-layout=always
// RUN: %{check}
#include "banks.cuh"
#include <warpfence/controls.h>

#define STATED(name) extern "C" __global__ void WARPFENCE_BLOCK(32, 1, 1) name(KERNEL_PARAMETERS)

// Packing overlays the two with no barrier between, since each thread keeps to its own bytes. Two maps would
// make them race.
// CHECK: packed the static shared memory of overlaid
// CHECK: had a 32-way bank conflict; swizzled
// shrinks --block=32 --schedule=reverse
STATED(overlaid) {
  __shared__ int first[1024], second[1024];
  int sum = 0;
  for (int i = 0; i < 32; ++i) static_cast<volatile int *>(first)[T * 32 + i] = in[i * 32 + T];
  for (int i = 0; i < 32; ++i) sum += static_cast<volatile int *>(first)[T * 32 + 31 - i] * i;
  second[T * 32] = sum;
  __syncthreads();
  out[T] = second[(31 - T) * 32];
}

// `small` lies inside `large`, and `third` beside it. `kept` shares its bytes with nothing.
// CHECK: packed the static shared memory of different_sizes
// CHECK-COUNT-2: had a 32-way bank conflict; swizzled
// shrinks
BOUNDED(different_sizes) {
  __shared__ int kept[1100], large[2300], small[1060], third[1124];
  fill_rows(kept + 76, in + 1);
  fill_rows(large + 1276, in);
  drain(large + 1276, out);
  fill_rows(small + 36, in + 2);
  fill_rows(third + 100, in + 3);
  drain(small + 36, out);
  drain(third + 100, out + 1024);
  drain(kept + 76, out);
}
