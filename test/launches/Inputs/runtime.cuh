// The little of the CUDA runtime that a launch needs, laid out as the toolkit's.
#pragma once

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

struct cudaLaunchAttribute {
  int id;
  alignas(8) union {
    char pad[64];
    struct {
      unsigned x, y, z;
    } clusterDim;
  } val;
};

struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  unsigned long dynamicSmemBytes;
  void *stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
};

extern "C" {
int cudaConfigureCall(dim3, dim3, unsigned long = 0, void * = nullptr);
unsigned __cudaPushCallConfiguration(dim3, dim3, unsigned long = 0, void * = nullptr);
int cudaLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaLaunchCooperativeKernel(const void *, dim3, dim3, void **, unsigned long, void *);
int cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *, void **);
int cudaFuncSetAttribute(const void *, int, int);
int cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *, int, unsigned long);
}

int anything();
void lend(const void *);

#define PRIVATE(name) static __global__ void name(int *out, int n) { *out = n; }
#define PUBLIC(name) __global__ void name(int *out, int n) { *out = n; }
