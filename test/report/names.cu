// Reports never overwrite those of another compilation, and do replace their own.
// DEFINE: %{folder} = "%t/100%% new/reports"
// DEFINE: %{compile} = %ptx %plugin -mllvm=-warpfence-report=%{folder}
// RUN: rm -rf %t && mkdir -p %t/a %t/b && cp %s %t/a/same.cu && cp %s %t/b/same.cu

// Two files of one name; one file with other flags; one command with two architectures.
// RUN: cd %t/a && %{compile} same.cu
// RUN: cd %t/b && %{compile} same.cu
// RUN: %{compile} same.cu -DOTHER
// RUN: %{compile} same.cu --cuda-gpu-arch=sm_80
// RUN: ls -A %{folder} > %t/before.txt
// RUN: count 15 < %t/before.txt
// RUN: FileCheck %s < %t/before.txt
// CHECK: same.cu.sm_80.[[ID:[0-9a-f]{16}]].html
// CHECK-NEXT: same.cu.sm_80.[[ID]].json
// CHECK-NEXT: same.cu.sm_80.[[ID]].sarif
// CHECK-COUNT-12: same.cu.sm_90a.

// RUN: echo '__global__ void edited() {}' >> same.cu
// RUN: %{compile} same.cu --cuda-gpu-arch=sm_80
// RUN: ls -A %{folder} | diff - %t/before.txt
// RUN: grep -rl edited %{folder} --include=*.json | count 2

KERNEL(32) {}
