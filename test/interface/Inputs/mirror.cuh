// The smallest kernel with a race that a barrier mends.
#pragma once

#ifndef ATTRIBUTES
#define ATTRIBUTES __launch_bounds__(64)
#endif
#ifndef PROLOGUE
#define PROLOGUE
#endif

extern "C" __global__ ATTRIBUTES void kernel(KERNEL_PARAMETERS) {
  __shared__ int slots[1024];
  PROLOGUE;
  slots[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  out[threadIdx.x] = slots[blockDim.x - 1 - threadIdx.x];
}
