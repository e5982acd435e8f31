// The report marks a kernel that compiles to nothing, since `clean` says nothing of the code that was left out.
// RUN: rm -rf %t && %ptx -O2 %plugin -mllvm -warpfence-report=%t %s -o /dev/null
// RUN: cat %t/*.json | FileCheck %s

extern "C" __device__ int vprintf(const char *, void *);
extern "C" __device__ void elsewhere();

// CHECK-LABEL: "symbol": "complains"
// CHECK: "empty": true
extern "C" __global__ void complains(const int *in) {
  int arguments[] = {in[threadIdx.x]};
  vprintf("no code for %d\n", arguments);
  __builtin_trap();
}

// CHECK-LABEL: "symbol": "stores"
// CHECK: "empty": false
extern "C" __global__ void stores(int *out) { out[threadIdx.x] = 1; }

// CHECK-LABEL: "symbol": "calls"
// CHECK: "empty": false
extern "C" __global__ void calls() { elsewhere(); }

// CHECK-LABEL: "symbol": "paints"
// CHECK: "empty": false
extern "C" __global__ void paints(unsigned long long surface) {
  asm volatile("sust.b.1d.b32.trap [%0, {%1}], {%1};" ::"l"(surface), "r"(0));
}
