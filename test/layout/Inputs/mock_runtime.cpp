// Stands in for the CUDA runtime and prints each launch. Device 0 runs sm_80 code and allows 99 KiB a block;
// device 1 runs sm_90 code and allows 227 KiB. Every kernel has MOCK_STATIC_BYTES of static shared memory.
// MOCK_REFUSE_ABOVE refuses launches that the limits allow, and MOCK_FAIL=1 or 2 all queries or all opt-ins.
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace {

struct Runtime {
  std::mutex lock;
  std::map<const void *, std::string> names;
  std::map<std::pair<const void *, int>, int> allowed;
};

Runtime &runtime() {
  static Runtime instance;
  return instance;
}

thread_local int device = 0;
thread_local cudaError_t last_error = cudaSuccess;
thread_local std::optional<cudaLaunchConfig_t> pushed;

int setting(const char *name, int otherwise) {
  const char *text = getenv(name);
  return text ? static_cast<int>(strtol(text, nullptr, 10)) : otherwise;
}

int static_bytes() { return setting("MOCK_STATIC_BYTES", 0); }
int device_limit() { return (device ? 227 : 99) * 1024; }

int &allowed(const void *kernel) {
  return runtime().allowed.try_emplace({kernel, device}, 48 * 1024 - static_bytes()).first->second;
}

cudaError_t launch(const void *kernel, size_t bytes) {
  const std::scoped_lock guard(runtime().lock);
  const bool fits =
      bytes <= static_cast<size_t>(std::min(allowed(kernel), setting("MOCK_REFUSE_ABOVE", 1 << 30)));
  printf("%s %s %zu\n", fits ? "launch" : "refuse", runtime().names[kernel].c_str(), bytes);
  return fits ? cudaSuccess : last_error = cudaErrorInvalidValue;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,misc-use-internal-linkage,readability-inconsistent-*)
extern "C" {

void **__cudaRegisterFatBinary(void *) { return nullptr; }
void __cudaRegisterFatBinaryEnd(void **) {}
void __cudaUnregisterFatBinary(void **) {}
void __cudaRegisterFunction(void **, const void *stub, const char *name) { runtime().names[stub] = name; }

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t bytes, void *stream) {
  pushed = cudaLaunchConfig_t{grid, block, bytes, static_cast<cudaStream_t>(stream), nullptr, 0};
  return 0;
}

unsigned __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *bytes, cudaStream_t *stream) {
  const cudaLaunchConfig_t config = pushed.value_or(cudaLaunchConfig_t{});
  *grid = config.gridDim;
  *block = config.blockDim;
  *bytes = config.dynamicSmemBytes;
  *stream = config.stream;
  return 0;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3, dim3, void **, size_t bytes, cudaStream_t) {
  return launch(kernel, bytes);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *config, const void *kernel, void **) {
  return config ? launch(kernel, config->dynamicSmemBytes) : cudaErrorInvalidValue;
}

cudaError_t cudaSetDevice(int chosen) {
  if (chosen > 1) return last_error = cudaErrorInvalidDevice;
  device = chosen;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int *current) {
  *current = device;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() {
  const cudaError_t error = last_error;
  last_error = cudaSuccess;
  return error;
}

cudaError_t cudaPeekAtLastError() { return last_error; }

cudaError_t cudaDeviceReset() {
  const std::scoped_lock guard(runtime().lock);
  for (const auto &[kernel, name] : runtime().names) runtime().allowed.erase({kernel, device});
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int) {
  *value = attribute == cudaDevAttrMaxSharedMemoryPerBlockOptin ? device_limit() : 0;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  const std::scoped_lock guard(runtime().lock);
  if (setting("MOCK_FAIL", 0) == 1) return last_error = cudaErrorNotPermitted;
  *attributes = {};
  attributes->sharedSizeBytes = static_bytes();
  attributes->ptxVersion = device ? 90 : 80;
  attributes->maxDynamicSharedSizeBytes = allowed(kernel);
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute attribute, int value) {
  const std::scoped_lock guard(runtime().lock);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value + static_bytes() > device_limit())
    return last_error = cudaErrorInvalidValue;
  if (setting("MOCK_FAIL", 0) == 2) return last_error = cudaErrorNotPermitted;
  printf("allow %d\n", value);
  allowed(kernel) = value;
  // As in CUDA 13.0, this call alone clears a pending error.
  return last_error = cudaSuccess;
}
}
// NOLINTEND(bugprone-reserved-identifier,misc-use-internal-linkage,readability-inconsistent-*)
