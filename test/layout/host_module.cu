// What happens to the host module in builds other than the plain one.
// DEFINE: %{host} = %cuda %plugin -Rpass-missed=warpfence -c %s -o %t.o -Xarch_host -mllvm=-print-after=always-inline
// DEFINE: %{check} = FileCheck %s --check-prefix

// RUN: %{host} -fgpu-rdc 2>&1 | %{check}=GUARDED
// GUARDED-LABEL: define {{.*}}__device_stub__dynamic
// GUARDED: call {{.*}}@warpfence_v1_launch(
// GUARDED-LABEL: define {{.*}}__device_stub__fixed
// GUARDED: call {{.*}}@cudaLaunchKernel(

// RUN: %{host} -Xcuda-fatbinary --compress-all 2>&1 | %{check}=UNREADABLE --implicit-check-not=warpfence_v1
// RUN: %{host} --cuda-host-only 2>&1 | %{check}=UNREADABLE --implicit-check-not=warpfence_v1
// UNREADABLE: remark: warpfence: launches of this file's kernels are left alone

// RUN: %{host} -mllvm -warpfence-layout=off 2>&1 | not grep warpfence

extern __shared__ int words[];

__global__ void dynamic() { words[threadIdx.x] = 1; }
__global__ void fixed(int *out) { *out = 1; }
