// The GEMMs before Hopper: a cp.async pipeline on tensor cores, double buffering on tensor cores, and SIMT.
#include "prelude.cuh"

#include <cutlass/gemm/device/gemm.h>

template <class Element, class Unit, class Arch>
using KernelFor =
    typename cutlass::gemm::device::Gemm<Element, cutlass::layout::RowMajor, Element,
                                         cutlass::layout::ColumnMajor, Element, cutlass::layout::RowMajor,
                                         float, Unit, Arch>::GemmKernel;

auto *sm80_multistage =
    cutlass::Kernel<KernelFor<cutlass::half_t, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm80>>;
auto *sm75_pipelined =
    cutlass::Kernel<KernelFor<cutlass::half_t, cutlass::arch::OpClassTensorOp, cutlass::arch::Sm75>>;
auto *simt = cutlass::Kernel<KernelFor<float, cutlass::arch::OpClassSimt, cutlass::arch::Sm70>>;
