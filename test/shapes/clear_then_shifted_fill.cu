// These are two arrays of 64, or one that is cleared and then filled. Only the block's size can tell.
// RUN: %ptx -O1 %plugin -Rpass=warpfence -Rpass-missed=warpfence %s -o %t.ptx 2>&1 | FileCheck %s --implicit-check-not=warning: --implicit-check-not=inserted
// RUN: ptxrun %t.ptx --block=64 --shared=512
// RUN: %ptx -O1 %plugin -mllvm -warpfence-block=128,1,1 %s -o %t.ptx
// RUN: ptxrun %t.ptx --block=128 --shared=768
// CHECK: incomplete: this access races in a block of more than 64 threads

extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  extern __shared__ int slots[];
  slots[threadIdx.x] = 0;
  slots[threadIdx.x + 64] = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = slots[2 * threadIdx.x % 128];
}
