// setmaxnreg.inc waits for the other warpgroup's .dec, so that one may not be held at a barrier first.
// RUN: %ptx -O2 %plugin %s -o - 2>%t.log | FileCheck %s
// RUN: FileCheck %s --check-prefix=WARNS < %t.log
// CHECK: .entry kernel
// CHECK-NOT: {{bar(rier)?\.sync}}
// WARNS: warning: warpfence: {{.*}}no place for a barrier is proven safe
KERNEL(256) {
  __shared__ int box[128];
  const int t = threadIdx.x;
  if (t >= 128) {
    const int got = box[t - 128];
    asm volatile("setmaxnreg.dec.sync.aligned.u32 32;");
    out[t] = got;
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 240;");
    box[t] = in[t];
  }
}
