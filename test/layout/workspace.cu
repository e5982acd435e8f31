// Without the plugin a workspace is a plain static buffer, and a bad request does not compile.
// RUN: %ptx -O2 -DBYTES=100 -DALIGNMENT=128 %s -o - | FileCheck %s
// RUN: not %ptx -DBYTES=100 -DALIGNMENT=2048 %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: not %ptx -DBYTES=0 -DALIGNMENT=4 %s -o %t.ptx 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: %if nvcc %{ nvcc -ptx -I%S/../../include -DBYTES=100 -DALIGNMENT=128 %s -o - | FileCheck %s %}
// CHECK-COUNT-2: .shared .align 128 .b8 {{.*}}workspace{{.*}}[100];
// BAD: error: {{.*}}WARPFENCE_WORKSPACE needs
#include <warpfence/warpfence.h>

__global__ void kernel(void **out) {
  out[0] = WARPFENCE_WORKSPACE(BYTES, ALIGNMENT);
  out[1] = WARPFENCE_WORKSPACE(BYTES, ALIGNMENT);
}
