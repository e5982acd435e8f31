// The last column of each shape's footprint needs a wait, and the one after it does not.
// DEFINE: %{shape} =
// DEFINE: %{last} =
// DEFINE: %{check} = %repairs tmem -DSHAPE=%{shape} -DCOLUMN=%{last} && %leaves_alone -DSHAPE=%{shape} -DCOLUMN=%{last}+1
// REDEFINE: %{shape} = 0
// REDEFINE: %{last} = 3
// RUN: %{check}
// REDEFINE: %{shape} = 1
// REDEFINE: %{last} = 7
// RUN: %{check}
// REDEFINE: %{shape} = 2
// RUN: %{check}
// REDEFINE: %{shape} = 3
// RUN: %{check}
// REDEFINE: %{shape} = 4
// RUN: %{check}
// REDEFINE: %{shape} = 5
// REDEFINE: %{last} = 19
// RUN: %{check}
#include "tmem.cuh"

#define STORE(shape, gap) PTX("tcgen05.st.sync.aligned." shape ".b32 [%0], " gap "{%1, %1, %1, %1};", : "r"(base), "r"(value))

KERNEL(32) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32), value = in[threadIdx.x];
  if (SHAPE == 0) STORE("32x32b.x4", "");
  if (SHAPE == 1) STORE("32x32b.x4.unpack::16b", "");
  if (SHAPE == 2) STORE("16x64b.x4", "");
  if (SHAPE == 3) STORE("16x128b.x2", "");
  if (SHAPE == 4) STORE("16x256b.x1", "");
  if (SHAPE == 5) STORE("16x32bx2.x4", "16, ");
  NEEDED(tmem_wait_store();)
  out[threadIdx.x] = tmem_load(base + COLUMN);
  tmem_wait_load();
  tmem_wait_store();
  tmem_end(base, 32);
}
