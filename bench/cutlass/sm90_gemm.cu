// Hopper: a warp-specialised TMA and wgmma GEMM with a TMA epilogue.
#include "gemm.cuh"

auto *sm90_gemm = cutlass::device_kernel<corpus::Hopper::Kernel>;
