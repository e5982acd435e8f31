// Hopper: the GEMM on a 2x1 cluster whose blocks share an operand by multicast.
#include "gemm.cuh"

auto *sm90_multicast = cutlass::device_kernel<corpus::HopperMulticast::Kernel>;
