// Hopper: the persistent ping-pong GEMM.
#include "gemm.cuh"

auto *sm90_pingpong = cutlass::device_kernel<corpus::HopperPingpong::Kernel>;
