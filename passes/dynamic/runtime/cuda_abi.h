// The little of the CUDA runtime's ABI that the launch code uses, so that building the plugin needs no
// toolkit.
#ifndef WF_DYNAMIC_RUNTIME_CUDA_ABI_H
#define WF_DYNAMIC_RUNTIME_CUDA_ABI_H

#include <stddef.h>

enum { CUDA_SUCCESS = 0, CUDA_FUNCTION_MAX_DYNAMIC_BYTES = 8, CUDA_DEVICE_OPT_IN_BYTES = 97 };
enum { CUDA_LAUNCH_COOPERATIVE = 2 };
// The shared memory, static and dynamic, that a kernel may have in a new context.
enum { CUDA_BYTES_WITHOUT_OPT_IN = 48 * 1024 };

typedef struct cuda_dim3 {
  unsigned x, y, z;
} cuda_dim3;

typedef struct cuda_launch_attribute {
  int id;
  _Alignas(8) int value[16];
} cuda_launch_attribute;

typedef struct cuda_launch_config {
  cuda_dim3 grid, block;
  size_t dynamic_bytes;
  void *stream;
  const cuda_launch_attribute *attributes;
  unsigned attribute_count;
} cuda_launch_config;

typedef struct cuda_function_attributes {
  size_t static_bytes, constant_bytes, local_bytes;
  int max_threads, registers, ptx_version, binary_version, cache_mode, max_dynamic_bytes;
  int later_fields[128]; // each release adds some
} cuda_function_attributes;

typedef int cuda_launcher(const void *kernel, cuda_dim3 grid, cuda_dim3 block, void **arguments,
                          size_t dynamic_bytes, void *stream);
typedef int cuda_config_launcher(const cuda_launch_config *config, const void *kernel, void **arguments);
typedef int cuda_attribute_setter(const void *kernel, int attribute, int value);

int cudaGetDevice(int *device);
int cudaSetDevice(int device);
int cudaGetLastError(void);
int cudaPeekAtLastError(void);
int cudaDeviceGetAttribute(int *value, int attribute, int device);
int cudaFuncGetAttributes(cuda_function_attributes *attributes, const void *kernel);
int cudaFuncSetAttribute(const void *kernel, int attribute, int value);

#endif
