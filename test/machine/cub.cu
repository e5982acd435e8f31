// CUB's block algorithms, which rest on warp collectives and inline PTX, give the known answers.
// RUN: %cuda --cuda-device-only -S -O2 %s -o %t.ptx
// RUN: ptxrun %t.ptx --arg=zeros:4 --print=0 | FileCheck %s
// CHECK: argument 0: 2016 1953 0 64
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

extern "C" __global__ __launch_bounds__(64) void kernel(int *out) {
  using Reduce = cub::BlockReduce<float, 64>;
  using Scan = cub::BlockScan<int, 64, cub::BLOCK_SCAN_WARP_SCANS>;
  using Sort = cub::BlockRadixSort<unsigned, 64, 1>;
  __shared__ Reduce::TempStorage reducing;
  __shared__ Scan::TempStorage scanning;
  __shared__ Sort::TempStorage sorting;
  const int t = threadIdx.x;

  const float sum = Reduce(reducing).Sum(t);
  if (t == 0) out[0] = sum;
  int before;
  Scan(scanning).ExclusiveSum(t, before);
  if (t == 63) out[1] = before;
  unsigned keys[1] = {t * 37U % 64};
  Sort(sorting).Sort(keys, 0, 8);
  atomicAdd(&out[keys[0] == t ? 3 : 2], 1);
}
