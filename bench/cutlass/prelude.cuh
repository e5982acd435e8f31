// Makes CUTLASS compile its Hopper and Blackwell kernels under clang. Include it before any CUTLASS header.
// CUTLASS looks for nvcc's version macros, and without them its kernels silently compile to nothing.
#pragma once

#define __CUDACC_VER_MAJOR__ 13
#define __CUDACC_VER_MINOR__ 0
#define __nv_atomic_load_n(pointer, order, scope) __atomic_load_n(pointer, order)
#define __NV_ATOMIC_RELAXED __ATOMIC_RELAXED

#include <cutlass/platform/platform.h>

// This macro switches off Blackwell and __grid_constant__, and clang 22 handles both.
#undef CUTLASS_CLANG_CUDA
#define CUTLASS_CLANG_CUDA 0
