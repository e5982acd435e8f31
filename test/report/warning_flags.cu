// The command line decides what becomes of a warning. A pragma that hides LLVM's own does not.
// DEFINE: %{compile} = %ptx %plugin %s -o /dev/null
// RUN: %{compile} 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: %{compile} -Werror -Wno-error=pass-failed 2>&1 | FileCheck %s --check-prefix=WARNING
// RUN: not %{compile} -Werror 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: not %{compile} -Werror=pass-failed 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: %{compile} -Werror -Wno-pass-failed 2>&1 | count 0
// RUN: %{compile} -Werror -w 2>&1 | count 0
// RUN: %{compile} -w -fsave-optimization-record -foptimization-record-file=%t.yaml
// RUN: cat %t*.yaml | FileCheck %s --check-prefix=RECORD
// RECORD:      !Failure
// RECORD-NEXT: Pass: warpfence
// RECORD-NEXT: Name: self-collision

#pragma clang diagnostic ignored "-Wpass-failed"
#pragma clang diagnostic ignored "-Weverything"
KERNEL(64) {
  __shared__ int last;
  // WARNING: warning_flags.cu:[[@LINE+2]]:8: warning: warpfence: {{.*}} [-Wpass-failed=warpfence]
  // ERROR: warning_flags.cu:[[@LINE+1]]:8: error: warpfence: {{.*}} [-Werror,-Wpass-failed=warpfence]
  last = threadIdx.x;
  __syncthreads();
  out[threadIdx.x] = last;
}
