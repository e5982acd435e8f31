// The same rules hold for LLVM's intrinsics as for assembly.
// RUN: %repairs tmem
#include "tmem.cuh"

using Tensor = __attribute__((address_space(6))) void *;
__device__ void store(Tensor, int, bool) asm("llvm.nvvm.tcgen05.st.32x32b.x1");
__device__ int load(Tensor, bool) asm("llvm.nvvm.tcgen05.ld.32x32b.x1");
__device__ void wait_store() asm("llvm.nvvm.tcgen05.wait.st");
__device__ void wait_load() asm("llvm.nvvm.tcgen05.wait.ld");

KERNEL(32) {
  __shared__ unsigned slot;
  const unsigned base = tmem_begin(&slot, 32);
  store((Tensor)(unsigned long)base, in[threadIdx.x], false);
  NEEDED(wait_store();)
  out[threadIdx.x] = load((Tensor)(unsigned long)base, false);
  wait_load();
  tmem_end(base, 32);
}
