// The start of a row is no constant: rows go round their loop unequally often, and only later rows carry.
// RUN: %leaves_alone --block=32,4 --n=160
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: %ptx -O2 %plugin -mllvm -warpfence-layout=always %s -o %t.ptx
// RUN: ptxrun %t.ptx --block=32,4 --n=160 --same-as=%t.plain.ptx
extern "C" __global__ void kernel(KERNEL_PARAMETERS) {
  __shared__ int lanes[128], carried[128];
  const int first = threadIdx.y * blockDim.x, t = first + threadIdx.x;
  int sum = 0;
  if (first) carried[t] = in[t];
  for (int at = first; at < n; at += blockDim.x * blockDim.y) {
    lanes[t] = in[at + threadIdx.x];
    __syncwarp();
    sum += lanes[t ^ 7];
    __syncwarp();
  }
  __syncthreads();
  out[t] = sum + (first ? carried[t ^ 1] : 0);
}
