// Buffers, checks and timing for the layout programs.
#ifndef WF_TEST_LAYOUT_HARNESS_CUH
#define WF_TEST_LAYOUT_HARNESS_CUH

#include "../cuda_check.h"

#include <algorithm>
#include <cuda_runtime.h>

// Managed memory that lives until the program ends.
template <class T> T *allocate(size_t count) {
  T *memory = nullptr;
  CHECK(cudaMallocManaged(&memory, count * sizeof(T)));
  return memory;
}

inline void finish() {
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
}

inline void expect(bool holds, const char *claim) {
  printf("%s: %s\n", holds ? "ok" : "FAILED", claim);
  if (!holds) exit(EXIT_FAILURE);
}

template <class Kernel> size_t static_bytes(Kernel *kernel) {
  cudaFuncAttributes attributes;
  CHECK(cudaFuncGetAttributes(&attributes, kernel));
  return attributes.sharedSizeBytes;
}

template <class Launch> float milliseconds(Launch launch) {
  cudaEvent_t start, stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  CHECK(cudaEventRecord(start));
  launch();
  CHECK(cudaEventRecord(stop));
  finish();
  float elapsed = 0;
  CHECK(cudaEventElapsedTime(&elapsed, start, stop));
  CHECK(cudaEventDestroy(start));
  CHECK(cudaEventDestroy(stop));
  return elapsed;
}

// The best time of `first` over the best of `second`, in alternating runs.
template <class First, class Second> float time_ratio(First first, Second second) {
  float best[2] = {1e30f, 1e30f};
  for (int run = 0; run < 30; ++run) {
    best[0] = std::min(best[0], milliseconds(first));
    best[1] = std::min(best[1], milliseconds(second));
  }
  printf("%.4f ms against %.4f ms: ratio %.3f\n", best[0], best[1], best[0] / best[1]);
  return best[0] / best[1];
}

#endif
