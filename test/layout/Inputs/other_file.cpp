// Launches a kernel of launches.cu from a file that holds no device code.
#include <cuda_runtime_api.h>

// NOLINTNEXTLINE(misc-use-internal-linkage): launches.cu calls it.
cudaError_t launch_from_other_file(const void *kernel, unsigned threads, size_t bytes, void **arguments) {
  const cudaLaunchConfig_t config = {dim3(1), dim3(threads), bytes, nullptr, nullptr, 0};
  return cudaLaunchKernelExC(&config, kernel, arguments);
}
