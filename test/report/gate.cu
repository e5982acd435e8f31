// check mode with -Werror gates a build, and changes no code.
// DEFINE: %{check} = %ptx -O2 %plugin -mllvm -warpfence-mode=check
// RUN: not %{check} -Werror %s -o /dev/null 2>&1 | FileCheck %s

// RUN: %{check} -Werror -DREFERENCE %s -o %t.checked.ptx
// RUN: %ptx -O2 -DREFERENCE %s -o %t.plain.ptx
// RUN: diff %t.plain.ptx %t.checked.ptx

// RUN: %{check} %s -o %t.checked.ptx
// RUN: %ptx -O2 %s -o %t.plain.ptx
// RUN: diff %t.plain.ptx %t.checked.ptx

// RUN: rm -rf %t && mkdir %t
// RUN: %ptx -O2 %plugin -fsave-optimization-record %s -o %t/gate.ptx
// RUN: cat %t/*.yaml | FileCheck %s --check-prefix=RECORD
// RECORD:      Pass: warpfence
// RECORD-NEXT: Name: read-after-write
// RECORD-NEXT: DebugLoc: { File: {{.*}}gate.cu

KERNEL(64) {
  __shared__ int tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  NEEDED(__syncthreads();)
  // CHECK: gate.cu:[[@LINE+1]]:{{[0-9]+}}: error: warpfence: {{.*}}gate.cu:[[@LINE-2]]
  out[threadIdx.x] = tile[63 - threadIdx.x];
}
