// The host side, against a mock of the runtime.
// RUN: %cuda --cuda-host-only -c %S/Inputs/mock_runtime.cpp -o %t.mock.o
// RUN: %cuda --cuda-host-only -O1 %plugin -c %S/Inputs/other_file.cpp -o %t.other.o
// REDEFINE: %{arch} = sm_90
// RUN: %cuda --cuda-gpu-arch=sm_80 -O1 -g1 %plugin -c %s -o %t.o
// RUN: %clang %t.o %t.other.o %t.mock.o -pthread -o %t
// RUN: %t 2>%t.stderr | FileCheck %s --implicit-check-not=refuse
// RUN: FileCheck %s --check-prefix=SAID --implicit-check-not=warpfence: < %t.stderr
// RUN: env WARPFENCE_QUIET=1 %t 2>&1 | not grep warpfence
// RUN: env MOCK_STATIC_BYTES=16 %t padding | FileCheck %s --check-prefix=PADDING
// RUN: env MOCK_REFUSE_ABOVE=100 %t refused | FileCheck %s --check-prefix=REFUSED
// RUN: %t unseen | FileCheck %s --check-prefix=UNSEEN
// RUN: %t threads | FileCheck %s --check-prefix=THREADS --implicit-check-not=refuse
// RUN: %t reset | FileCheck %s --check-prefix=RESET --implicit-check-not=refuse
// RUN: %t pending | FileCheck %s --check-prefix=PENDING --implicit-check-not=refuse
// RUN: env MOCK_REFUSE_ABOVE=100 %t failing | FileCheck %s --check-prefix=FAILING
// RUN: env MOCK_FAIL=1 %t failing | FileCheck %s --check-prefix=FAILING
// RUN: env MOCK_FAIL=2 %t failing | FileCheck %s --check-prefix=FAILING
// RUN: %t cooperative 2>&1 | FileCheck %s --check-prefix=COOPERATIVE
#include <cstdio>
#include <cstring>
#include <initializer_list>
#include <pthread.h>

cudaError_t launch_from_other_file(const void *kernel, unsigned threads, size_t bytes, void **arguments);

struct Shape {
  char tag;
  short rows;
};

extern __shared__ int words[];

extern "C" {
__global__ void by_threads() { words[threadIdx.x] = 1; }
__global__ void by_count(int *, int count) {
  for (int i = threadIdx.x; i < count; i += blockDim.x) words[i] = i;
}
__global__ void by_field(Shape shape) { words[shape.rows * blockDim.x + threadIdx.x] = 1; }
__global__ void by_architecture() {
#ifdef __CUDA_ARCH__
  words[__CUDA_ARCH__] = 1;
#endif
}
__global__ void padded(int count) {
  reinterpret_cast<int *>((reinterpret_cast<size_t>(words + count) + 127) / 128 * 128)[threadIdx.x] = 1;
}
__global__ void plain(int *out) { *out = 1; }
}

static void *launch_many(void *which) {
  const int thread = static_cast<int>(reinterpret_cast<size_t>(which));
  cudaSetDevice(thread % 2);
  for (int i = 0; i < 200; ++i) by_count<<<1, 32>>>(nullptr, 13000 + 8 * i + thread);
  return nullptr;
}

// The plugin cannot see a call through a pointer.
static cudaError_t (*volatile set_unseen)(const void *, cudaFuncAttribute, int) = cudaFuncSetAttribute;
static cudaError_t (*volatile reset_unseen)() = cudaDeviceReset;

static void limit_unseen(int bytes) {
  set_unseen(reinterpret_cast<const void *>(by_threads), cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
}

// A reset undoes an opt-in, whether the request was enough or was raised, and whoever opted in.
// RESET: allow 60000
// RESET-NEXT: launch by_count 60000
// RESET-NEXT: launch by_count 60000
// RESET-NEXT: allow 60000
// RESET-NEXT: launch by_count 60000
// RESET-NEXT: allow 60000
// RESET-NEXT: launch by_count 60000
// RESET-NEXT: allow 90000
// RESET-NEXT: allow 70000
// RESET-NEXT: launch by_count 70000
static void launch_across_resets() {
  by_count<<<1, 32, 60000>>>(nullptr, 10);
  by_count<<<1, 32, 60000>>>(nullptr, 10);
  cudaDeviceReset();
  by_count<<<1, 32, 60000>>>(nullptr, 10);
  reset_unseen();
  by_count<<<1, 32>>>(nullptr, 15000);
  cudaFuncSetAttribute(by_count, cudaFuncAttributeMaxDynamicSharedMemorySize, 90000);
  reset_unseen();
  by_count<<<1, 32, 70000>>>(nullptr, 10);
}

// With an error pending, launches are still raised and opted in, on the right device.
// PENDING: allow 100
// PENDING-NEXT: allow 128
// PENDING-NEXT: launch by_threads 128
// PENDING-NEXT: error 101
static void launch_with_pending_error() {
  cudaSetDevice(1);
  by_threads<<<1, 8>>>();
  limit_unseen(100);
  cudaSetDevice(2);
  by_threads<<<1, 32, 100>>>();
  printf("error %d\n", cudaGetLastError());
}

// A call of the plugin's that fails neither adds an error nor takes one away.
// FAILING: launch by_count 100
// FAILING-NEXT: error 0
// FAILING: launch by_count 100
// FAILING-NEXT: error {{[1-9]}}
// FAILING: launch by_count 100
// FAILING-NEXT: error {{[1-9]}}
static void launch_with_failing_calls() {
  by_count<<<1, 32, 100>>>(nullptr, 15000);
  printf("error %d\n", cudaGetLastError());
  cudaSetDevice(2);
  by_count<<<1, 32, 100>>>(nullptr, 15000);
  printf("error %d\n", cudaGetLastError());
  cudaSetDevice(2);
  const cudaLaunchConfig_t config = {1, 32, 100, nullptr, nullptr, 0};
  cudaLaunchKernelEx(&config, by_count, nullptr, 15000);
  printf("error %d\n", cudaGetLastError());
}

// COOPERATIVE: by_threads needs 128 bytes {{.*}} the launch is cooperative, so it is unchanged
// COOPERATIVE: launch by_threads 100
// COOPERATIVE-NEXT: launch by_threads 128
static void launch_cooperatively() {
  cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributePriority}, {cudaLaunchAttributeCooperative}};
  const cudaLaunchConfig_t config = {1, 32, 100, nullptr, attributes, 2};
  for (const int is_cooperative : {1, 0}) {
    attributes[1].val.cooperative = is_cooperative;
    cudaLaunchKernelEx(&config, by_threads);
  }
}

static int run_scenario(const char *name) {
  if (!strcmp(name, "reset")) launch_across_resets();
  if (!strcmp(name, "pending")) launch_with_pending_error();
  if (!strcmp(name, "failing")) launch_with_failing_calls();
  if (!strcmp(name, "cooperative")) launch_cooperatively();

  // PADDING: launch padded 240
  if (!strcmp(name, "padding")) padded<<<1, 32, 4 * 3 + 4 * 32>>>(3);

  // REFUSED: refuse by_threads 128
  // REFUSED-NEXT: launch by_threads 100
  if (!strcmp(name, "refused")) by_threads<<<1, 32, 100>>>();

  // A refusal would ruin a stream capture, so a raised launch does not rest on the cached limit.
  // UNSEEN: allow 100
  // UNSEEN-NEXT: allow 128
  // UNSEEN-NEXT: launch by_threads 128
  if (!strcmp(name, "unseen")) {
    by_threads<<<1, 32, 100>>>();
    limit_unseen(100);
    by_threads<<<1, 32, 100>>>();
  }

  // THREADS-COUNT-1600: launch by_count {{5[0-9][0-9][0-9][0-9]$}}
  pthread_t threads[8];
  for (size_t i = 0; i < 8 && !strcmp(name, "threads"); ++i)
    pthread_create(&threads[i], nullptr, launch_many, reinterpret_cast<void *>(i));
  for (size_t i = 0; i < 8 && !strcmp(name, "threads"); ++i) pthread_join(threads[i], nullptr);
  return cudaGetLastError();
}

int main(int argc, char **argv) {
  if (argc > 1) return run_scenario(argv[1]);

  // A request is raised, and never lowered. Each kernel is mentioned once.
  // CHECK: launch by_threads 256
  // CHECK-NEXT: launch by_threads 512
  // CHECK-NEXT: launch by_threads 9000
  // CHECK-NEXT: launch plain 0
  // SAID: warpfence: by_threads needs 256 bytes of dynamic shared memory and was launched with 100; raised
  by_threads<<<1, 64, 100>>>();
  by_threads<<<1, 128>>>();
  by_threads<<<1, 64, 9000>>>();
  plain<<<1, 1>>>(nullptr);

  // CHECK-NEXT: launch by_count 40
  // CHECK-NEXT: launch by_count 40
  // CHECK-NEXT: launch by_count 28
  // CHECK-NEXT: launch by_count 0
  // SAID: warpfence: by_count needs 40
  int *none = nullptr, count = 10;
  void *arguments[] = {&none, &count};
  cudaLaunchKernel(by_count, 1, 32, arguments);
  launch_from_other_file(reinterpret_cast<const void *>(by_count), 32, 4, arguments);
  const cudaLaunchConfig_t config = {1, 32, 0, nullptr, nullptr, 0};
  cudaLaunchKernelEx(&config, by_count, none, 7);
  by_count<<<1, 32>>>(nullptr, -5);

  // CHECK-NEXT: launch by_field 512
  // SAID: warpfence: by_field needs 512
  by_field<<<1, 32>>>({'x', 3});

  // Opting in happens once, and again if the program lowers the limit.
  // CHECK-NEXT: allow 80000
  // CHECK-NEXT: launch by_count 80000
  // CHECK-NEXT: launch by_count 60000
  // CHECK-NEXT: allow 390
  // CHECK-NEXT: allow 400
  // CHECK-NEXT: launch by_count 400
  by_count<<<1, 32>>>(nullptr, 20000);
  by_count<<<1, 32>>>(nullptr, 15000);
  cudaFuncSetAttribute(by_count, cudaFuncAttributeMaxDynamicSharedMemorySize, 390);
  by_count<<<1, 32, 390>>>(nullptr, 100);

  // A need that the device cannot meet leaves the launch alone, and each device has its own code and limits.
  // CHECK-NEXT: launch by_count 8
  // CHECK-NEXT: launch by_architecture 3204
  // CHECK-NEXT: allow 160000
  // CHECK-NEXT: launch by_count 160000
  // CHECK-NEXT: launch by_architecture 3604
  // SAID: warpfence: by_architecture needs 3204
  for (int device = 0; device < 2; ++device) {
    cudaSetDevice(device);
    by_count<<<1, 32, 8>>>(nullptr, 40000);
    by_architecture<<<1, 1>>>();
  }

  // Bad calls reach the runtime as they are.
  // CHECK-NEXT: launch by_count 4
  cudaLaunchKernel(by_count, 1, 32, nullptr, 4);
  if (cudaLaunchKernelExC(nullptr, nullptr, nullptr) != cudaErrorInvalidValue) return 1;
  return cudaGetLastError();
}
