// The halo lies after `rows` rows. It meets a read only if that is near the block's height, and the pitch is wide.
// RUN: %ptx -O2 %plugin %s -o %t.ptx
// RUN: ptxrun %t.ptx --block=32,4 --shared=1024 --arg=ints --arg=zeros --arg=4 --arg=32
extern "C" __global__ void kernel(const int *in, int *out, unsigned rows, unsigned pitch) {
  extern __shared__ int tile[];
  const unsigned x = threadIdx.x, y = threadIdx.y;
  tile[y * pitch + x] = in[y * 32 + x];
  __syncthreads();
  if (y == 0) tile[rows * pitch + x] = tile[x];
  out[y * 32 + x] = tile[(y + 1) * pitch + x];
}
