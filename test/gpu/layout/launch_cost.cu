// The host time that the plugin adds to a launch, which is measured against the runtime's own launcher.
#include "harness.cuh"
#include "padded_kernel.cuh"

#include <chrono>

constexpr int COUNT = 1022, BATCH = 100, OPTED_IN = 65536;

// The plugin redirects only direct calls.
static cudaError_t (*volatile unguarded)(const void *, dim3, dim3, void **, size_t,
                                         cudaStream_t) = cudaLaunchKernel;

template <class Launch> static double nanoseconds(Launch launch) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < BATCH; ++i) CHECK(launch());
  const std::chrono::duration<double, std::nano> elapsed = std::chrono::steady_clock::now() - start;
  finish();
  return elapsed.count() / BATCH;
}

int main() {
  require_hopper();
  int *out = allocate<int>(THREADS), count = COUNT;
  void *arguments[] = {&out, &count};
  const void *kernel = reinterpret_cast<const void *>(reverse_sums);
  const size_t enough = unpadded_bytes(COUNT) + 128;
  double bare = 1e30, checked = 1e30, raised = 1e30, large_bare = 1e30, large = 1e30;
  CHECK(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, OPTED_IN));
  for (int run = 0; run < 300; ++run) {
    bare = std::min(bare,
                    nanoseconds([&] { return unguarded(kernel, 1, THREADS, arguments, enough, nullptr); }));
    checked = std::min(checked,
                       nanoseconds([&] { return cudaLaunchKernel(kernel, 1, THREADS, arguments, enough); }));
    raised =
        std::min(raised, nanoseconds([&] { return cudaLaunchKernel(kernel, 1, THREADS, arguments, 0); }));
    large_bare = std::min(
        large_bare, nanoseconds([&] { return unguarded(kernel, 1, THREADS, arguments, OPTED_IN, nullptr); }));
    large = std::min(large,
                     nanoseconds([&] { return cudaLaunchKernel(kernel, 1, THREADS, arguments, OPTED_IN); }));
  }
  printf("a launch takes %.0f ns; checking adds %.0f ns and raising %.0f ns\n", bare, checked - bare,
         raised - bare);
  printf("above 48 KiB, checking adds %.0f ns\n", large - large_bare);
  expect(checked - bare < 1000 && raised - bare < 1000, "the plugin adds under a microsecond");
}
