// Error handling for the host programs of the GPU tests.
#ifndef WF_TEST_CUDA_CHECK_H
#define WF_TEST_CUDA_CHECK_H

#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check_cuda((call), #call)

static inline void check_cuda(cudaError_t status, const char *call) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(status));
  exit(EXIT_FAILURE);
}

// The tests' code is built for sm_90a. Without such a GPU, exits with the status that ctest shows as skipped.
static inline void require_hopper(void) {
  int major = 0;
  if (cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0) == cudaSuccess && major == 9)
    return;
  puts("skipped: no Hopper GPU");
  exit(77);
}

#endif
