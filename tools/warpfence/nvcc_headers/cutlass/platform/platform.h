// Stands before CUTLASS's header of this name. There, clang is told from nvcc in order to switch off
// Blackwell and __grid_constant__, so that kernels silently compile to nothing. clang 22 handles both.
#pragma once

#include_next <cutlass/platform/platform.h>

#undef CUTLASS_CLANG_CUDA
#define CUTLASS_CLANG_CUDA 0
