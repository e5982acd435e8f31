// The device compilation reads host code with __CUDA_ARCH__ defined. What rests on that is unknown.
// RUN: %launches | FileCheck %s --implicit-check-not="block 256"

#ifdef __CUDA_ARCH__
#define ON_DEVICE
#endif
#ifdef ON_DEVICE
#define THREADS 256
#else
#define THREADS 128
#endif
constexpr int TWICE = 2 * THREADS;
constexpr int threads_for_target() {
#if __CUDA_ARCH__ >= 700
  return 256;
#endif
  return 128;
}

PRIVATE(by_macro)
// CHECK-LABEL: launches of by_macro
// CHECK-NEXT: block ?,?,?
void run_by_macro() { by_macro<<<1, THREADS>>>(nullptr, 0); }

PRIVATE(by_constant)
static void start(int threads = THREADS) { by_constant<<<1, threads>>>(nullptr, 2); }
// CHECK-LABEL: launches of by_constant
// CHECK-NEXT: block ?
// CHECK-NEXT: grid 3,1,1 block ?,1,1 {{.*}} #1=0
// CHECK-NEXT: block ?,1,1 {{.*}} #1=1
void run_by_constant() {
  start();
  by_constant<<<3, TWICE / 2>>>(nullptr, 0);
  by_constant<<<1, threads_for_target()>>>(nullptr, 1);
}

PRIVATE(hidden)
// CHECK-LABEL: some launches of hidden
// CHECK-NEXT: block 64,1,1
void run_hidden() { hidden<<<1, 64>>>(nullptr, 0); }
#ifndef __CUDA_ARCH__
template <class T> void only_the_host_sees() { hidden<<<1, 32>>>(nullptr, 0); }
#endif

// The kernel's own text says nothing about its launches.
static __global__ void unaffected(int *out) {
#if __CUDA_ARCH__ >= 800
  *out = 1;
#endif
}
// CHECK-LABEL: all launches of unaffected
// CHECK-NEXT: block 64,1,1
void run_unaffected() { unaffected<<<1, 64>>>(nullptr); }
