// Kernels that come with a launch. `any` is an argument or a grid that the file does not fix.
#pragma once

#include "../../launches/Inputs/runtime.cuh"
#include "sync.cuh"

extern int any;

#define LAUNCHED(name, grid, block, size)                                                                    \
  extern "C" __global__ void name(KERNEL_PARAMETERS);                                                        \
  void launch_##name(const int *in, int *out, int *scratch) { name<<<grid, block>>>(in, out, scratch, size); } \
  extern "C" __global__ void name(KERNEL_PARAMETERS)

#define T ((int)threadIdx.x)
