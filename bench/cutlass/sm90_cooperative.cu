// Hopper: the persistent cooperative GEMM.
#include "gemm.cuh"

auto *sm90_cooperative = cutlass::device_kernel<corpus::HopperCooperative::Kernel>;
