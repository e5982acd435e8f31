// The Hopper and Blackwell GEMMs of the corpus: D = alpha * A * B + beta * C, in half precision.
#pragma once

#include "headers.cuh"

namespace corpus {

using cute::_1, cute::_2, cute::_64, cute::_128, cute::_256, cute::Shape;
using Half = cutlass::half_t;
using RowMajor = cutlass::layout::RowMajor;
using ColumnMajor = cutlass::layout::ColumnMajor;

template <class Arch, class Tile, class Cluster, class MainloopSchedule, class EpilogueSchedule> struct Gemm {
  static constexpr int alignment = 8;
  using Epilogue = typename cutlass::epilogue::collective::CollectiveBuilder<
      Arch, cutlass::arch::OpClassTensorOp, Tile, Cluster, cutlass::epilogue::collective::EpilogueTileAuto,
      float, float, Half, RowMajor, alignment, Half, RowMajor, alignment, EpilogueSchedule>::CollectiveOp;
  using Stages = cutlass::gemm::collective::StageCountAutoCarveout<sizeof(typename Epilogue::SharedStorage)>;
  using Mainloop = typename cutlass::gemm::collective::CollectiveBuilder<
      Arch, cutlass::arch::OpClassTensorOp, Half, RowMajor, alignment, Half, ColumnMajor, alignment, float,
      Tile, Cluster, Stages, MainloopSchedule>::CollectiveOp;
  using Kernel = cutlass::gemm::kernel::GemmUniversal<Shape<int, int, int, int>, Mainloop, Epilogue>;
};

// One producer warp and one consumer warpgroup, with a TMA epilogue.
template <class Cluster>
using HopperOn = Gemm<cutlass::arch::Sm90, Shape<_64, _64, _64>, Cluster,
                      cutlass::gemm::KernelTmaWarpSpecialized, cutlass::epilogue::TmaWarpSpecialized>;

using Hopper = HopperOn<Shape<_1, _1, _1>>;
using HopperMulticast = HopperOn<Shape<_2, _1, _1>>;

// Persistent, with two consumer warpgroups that share each tile.
using HopperCooperative = Gemm<cutlass::arch::Sm90, Shape<_128, _128, _64>, Shape<_1, _1, _1>,
                               cutlass::gemm::KernelTmaWarpSpecializedCooperative,
                               cutlass::epilogue::TmaWarpSpecializedCooperative>;

// Persistent, with two consumer warpgroups that take turns.
using HopperPingpong =
    Gemm<cutlass::arch::Sm90, Shape<_64, _128, _64>, Shape<_1, _1, _1>,
         cutlass::gemm::KernelTmaWarpSpecializedPingpong, cutlass::epilogue::TmaWarpSpecialized>;

using BlackwellOneSm =
    Gemm<cutlass::arch::Sm100, Shape<_128, _128, _64>, Shape<_1, _1, _1>,
         cutlass::gemm::KernelTmaWarpSpecialized1SmSm100, cutlass::epilogue::TmaWarpSpecialized1Sm>;

using BlackwellTwoSm =
    Gemm<cutlass::arch::Sm100, Shape<_256, _128, _64>, Shape<_2, _1, _1>,
         cutlass::gemm::KernelTmaWarpSpecialized2SmSm100, cutlass::epilogue::TmaWarpSpecialized2Sm>;

} // namespace corpus
