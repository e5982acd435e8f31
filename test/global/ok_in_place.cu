// A grid-stride update in place, and a scatter through a loaded permutation.
// RUN: %leaves_alone --grid=2 --block=64 --arg=iota:512 --arg=zeros:512 --arg=ints:512 --arg=300

extern "C" __global__ void kernel(const int *order, int *out, int *values, int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    values[i] = 2 * values[i] + 1;
    out[order[i]] = values[i];
  }
}
