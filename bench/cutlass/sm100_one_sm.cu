// Blackwell: a tcgen05 GEMM on one SM.
#include "gemm.cuh"

auto *sm100_one_sm = cutlass::device_kernel<corpus::BlackwellOneSm::Kernel>;
