// CUB's block algorithms with every block barrier defined away.
// RUN: %repairs race,bounds
#ifndef REFERENCE
#define __syncthreads() ((void)0)
#endif
#include <cub/block/block_exchange.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out) {
  using Exchange = cub::BlockExchange<int, 64, 2>;
  using Scan = cub::BlockScan<int, 64>;
  using Reduce = cub::BlockReduce<int, 64>;
  __shared__ union {
    Exchange::TempStorage exchange;
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
  } storage;
  int items[2] = {in[threadIdx.x], in[64 + threadIdx.x]};
  Exchange(storage.exchange).StripedToBlocked(items, items);
  __syncthreads();
  Scan(storage.scan).InclusiveSum(items, items);
  __syncthreads();
  const int total = Reduce(storage.reduce).Sum(items);
  out[threadIdx.x] = threadIdx.x ? items[1] : total;
}
