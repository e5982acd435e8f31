// The buffer is reached through an object's member and its methods.
// RUN: %repairs race
// RUN: %repairs race -O0

struct Ring {
  int *slots;
  int size;
  __device__ void put(int value) { slots[threadIdx.x] = value; }
  __device__ int get(int distance) const { return slots[(threadIdx.x + distance) % size]; }
};

KERNEL(64) {
  __shared__ int storage[64];
  Ring ring{storage, (int)blockDim.x};
  ring.put(in[threadIdx.x]);
  NEEDED(__syncthreads();)
  out[threadIdx.x] = ring.get(17);
}
