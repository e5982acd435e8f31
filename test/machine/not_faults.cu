// Patterns next to the faults that are correct.
// RUN: %ptx -O1 %s -o %t.ptx
// RUN: ptxrun %t.ptx --print=1:2 | FileCheck %s
// RUN: ptxrun %t.ptx --print=1:2 --schedule=11 | FileCheck %s
// CHECK: argument 1: 2016 32

KERNEL(64) {
  __shared__ int lock, total;
  __shared__ unsigned char bytes[64];
  const int t = threadIdx.x;
  // Stores of one value, and of neighbouring bytes.
  lock = total = 0;
  bytes[t] = t;
  // Barriers that are not aligned may meet from different places.
  if (t % 3) asm volatile("barrier.sync 0; // one" ::: "memory");
  else asm volatile("barrier.sync 0; // other" ::: "memory");
  // A lock made of atomics and fences.
  while (atomicCAS(&lock, 0, 1)) {}
  __threadfence_block();
  total += bytes[63 - t];
  __threadfence_block();
  atomicExch(&lock, 0);
  const int odd = __syncthreads_count(t % 2);
  // A barrier with no count excuses threads that have exited.
  if (t > 0) return;
  __syncthreads();
  out[0] = total;
  out[1] = odd;
}
