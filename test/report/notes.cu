// A finding stands at the user's line, once for all instances, and leads to both accesses and to the edit.
// DEFINE: %{compile} = %ptx %plugin -I%S/Inputs -fno-diagnostics-show-note-include-stack %s -o /dev/null
// RUN: rm -rf %t && %{compile} -mllvm -warpfence-mode=check -fdiagnostics-parseable-fixits \
// RUN:   -mllvm=-warpfence-report=%t 2>&1 | grep -v "^ " | FileCheck %s --implicit-check-not=warning:
// RUN: cat %t/*.json | FileCheck %s --check-prefix=JSON
// RUN: cat %t/*.sarif | FileCheck %s --check-prefix=SARIF
// RUN: %if schemas %{ %check_reports %t | FileCheck %s --check-prefix=HTML %}
// RUN: %{compile} -Rpass=warpfence 2>&1 | FileCheck %s --check-prefix=REMARK --implicit-check-not=remark:
// RUN: %{compile} 2>&1 | count 0

#include "library.cuh"

namespace app {
template <class T> __global__ __launch_bounds__(64) void reverse(const T *in, T *out) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  out[threadIdx.x] = mirrored(tile);
}
template __global__ void reverse(const int *, int *);
template __global__ void reverse(const char *, char *);
template __global__ void reverse(const long *, long *);
} // namespace app

// CHECK:      notes.cu:17:22: warning: warpfence: {{.*}} 'tile[{{.*}} at notes.cu:16;
// CHECK-SAME: add __syncthreads() before line 17 (in kernel 'reverse' and 2 more; block of 64
// CHECK:      library.cuh:5:{{.*}} note: in 'mirrored', 'peek' is called here
// CHECK:      library.cuh:4:{{.*}} note: in 'peek', the later access is here
// CHECK:      notes.cu:16:{{.*}} note: the earlier access, by thread {{[0-9]+}}, is here
// CHECK:      notes.cu:17:3: note: add __syncthreads() before line 17
// CHECK-NEXT: fix-it:"{{.*}}notes.cu":{17:3-17:3}:"__syncthreads();\n  "

// JSON:      "assurance": null,
// JSON:      "second": {
// JSON:      "file": "{{.*}}library.cuh",
// JSON:      "calls": [
// JSON:      "function": "reverse",
// JSON:      "line": 17,
// JSON:      "function": "mirrored",
// JSON:      "function": "peek",
// JSON:      "summary": "add __syncthreads() before line 17",
// JSON:      "name": "void sized<1>
// JSON:      "assurance": "{{proved|sampled}}",

// SARIF: "kernels": [
// SARIF: "assurance": "{{proved|sampled}}",
// SARIF: "threadFlows": [
// SARIF: "text": "__syncthreads();\n  "

// HTML: Later access: reverse at notes.cu:17 → mirrored at library.cuh:5 → peek at library.cuh:4
// HTML: sized<1>{{.*}} · {{proved|sampled}}

// REMARK: notes.cu:17:22: remark: {{.*}} in the source, add __syncthreads() before line 17
// REMARK: remark: {{.*}} bytes of dynamic shared memory (the report has 1 more instance)
template <int N> __global__ __launch_bounds__(64) void sized(int *out) {
  extern __shared__ int rows[];
  rows[N * threadIdx.x] = N;
  __syncthreads();
  out[threadIdx.x] = rows[0];
}
template __global__ void sized<1>(int *);
template __global__ void sized<3>(int *);
