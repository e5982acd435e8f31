// Blackwell: a tcgen05 GEMM on a pair of SMs.
#include "gemm.cuh"

auto *sm100_two_sm = cutlass::device_kernel<corpus::BlackwellTwoSm::Kernel>;
