// A thread reads its own copy too early, but only if the guard holds and the buffer's index is even.
// RUN: %repairs async --arg=ints --arg=zeros --arg=1002 --arg=3
#include "sync.cuh"
extern "C" __global__ __launch_bounds__(64) void kernel(const int *in, int *out, int buffer, int count) {
  __shared__ int slots[128];
  slots[threadIdx.x] = 0;
  if (count == 3) {
    copy_async(&slots[(buffer % 4 != 2) * 64 + threadIdx.x], &in[threadIdx.x]);
    copy_commit();
  }
  NEEDED(copy_wait<0>();)
  out[threadIdx.x] = slots[threadIdx.x];
}
