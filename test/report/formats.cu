// The three formats are valid, tell the same story, and keep the user's names and source as text.
// REQUIRES: schemas
// RUN: rm -rf %t && mkdir -p "%t/a <b> & c" && cp %s "%t/a <b> & c/k#1.cu"
// RUN: %ptx %plugin -mllvm=-warpfence-report=%t/out "%t/a <b> & c/k#1.cu" -o /dev/null -w
// RUN: %check_reports %t/out | FileCheck %s --check-prefix=HTML
// RUN: cat %t/out/*.json | FileCheck %s --check-prefix=JSON
// RUN: cat %t/out/*.sarif | FileCheck %s --check-prefix=SARIF

// They are valid with no line information too, and the same input gives the same files.
// RUN: %ptx -emit-llvm %s -o %t/bare.ll
// RUN: %opt -passes=warpfence -warpfence-report=%t/bare -disable-output %t/bare.ll
// RUN: %check_reports %t/bare | FileCheck %s --check-prefix=BARE
// RUN: mv %t/bare %t/earlier
// RUN: %opt -passes=warpfence -warpfence-report=%t/bare -disable-output %t/bare.ll
// RUN: diff -r %t/earlier %t/bare
// BARE: Compile with -gline-tables-only to see the source.

#include <warpfence/controls.h>

template <class T> __global__ __launch_bounds__(64) void reverse(const T *in, T *out) {
  __shared__ T tile[64];
  tile[threadIdx.x] = in[threadIdx.x]; // </td><script>alert("x")</script> &amp;
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
template __global__ void reverse(const int *, int *);

__global__ __launch_bounds__(64) void collide(int *out) {
  __shared__ int one;
  one = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = one;
}

__device__ void elsewhere(int *);
__global__ __launch_bounds__(64) void unknown(int *out) {
  __shared__ int lent[64];
  elsewhere(lent);
  out[threadIdx.x] = lent[threadIdx.x];
}

__global__ void fine(int *out) { out[threadIdx.x] = 1; }
__global__ void WARPFENCE_SKIP ignored(int *out) { out[threadIdx.x] = 1; }

// HTML:      k#1.cu sm_90a
// HTML:      1 unsafe
// HTML-NEXT: 1 incomplete
// HTML-NEXT: 1 repaired
// HTML-NEXT: 1 clean
// HTML-NEXT: 1 skipped
// HTML:      unsafecollide
// HTML:      incompleteunknown
// HTML:      repaired{{.*}}reverse<int>
// HTML:      22| tile[threadIdx.x] = in[threadIdx.x]; // </td><script>alert("x")</script> &amp;|
// HTML-NEXT: ↑ earlier: thread
// HTML-NEXT: +| {{.*}}// inserted by warpfence
// HTML-NEXT: 23| out[threadIdx.x] = tile[63 - threadIdx.x];
// HTML-NEXT: ↑ later: thread
// HTML:      cleanfine
// HTML:      skippedignored

// JSON:      "source": "{{.*}}/a <b> & c/k#1.cu",
// JSON:      "name": "{{.*}}reverse<int>
// JSON:      "verdict": "repaired"
// JSON:      "rule": "read-after-write"
// JSON:      "first": {
// JSON:      "line": 22,
// JSON:      "second": {
// JSON:      "line": 23,
// JSON:      "inserted": "bar

// SARIF:      "ruleId": "read-after-write"
// SARIF:      "level": "note"
// SARIF:      "uri": "file:///{{.*}}/a%20%3Cb%3E%20%26%20c/k%231.cu"
// SARIF:      "startLine": 23,
// SARIF:      "relatedLocations": [
// SARIF:      "startLine": 22,
// SARIF:      "ruleId": "self-collision"
// SARIF:      "level": "warning"
// SARIF:      "ruleId": "not-understood"
