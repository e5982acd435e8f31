// Each caller of a helper gives a launch, and conditions tie an instance to its block.
// RUN: %launches > %t
// RUN: FileCheck %s < %t
// RUN: FileCheck %s --check-prefix=PICKED < %t

PRIVATE(closed)
static void start_closed(int *out, const dim3 &block) { closed<<<1, block>>>(out, 0); }
// CHECK-LABEL: all launches of closed
// CHECK-NEXT: block 32,1,1
// CHECK-NEXT: block 16,16,1
// CHECK-NEXT: end
void run_closed(int *out) {
  start_closed(out, 32);
  start_closed(out, {16, 16});
}

PRIVATE(open)
void start_open(int *out, int threads) { open<<<1, threads>>>(out, 0); }
// CHECK-LABEL: all launches of open
// CHECK-DAG: block 32,1,1
// CHECK-DAG: block ?,1,1
void run_open(int *out) { start_open(out, 32); }

PRIVATE(called_back)
static void start_called_back(int threads) { called_back<<<1, threads>>>(nullptr, 0); }
// CHECK-LABEL: all launches of called_back
// CHECK-DAG: block 32,1,1
// CHECK-DAG: block ?,1,1
void run_called_back() {
  start_called_back(32);
  lend((void *)start_called_back);
}

PRIVATE(handed_on)
template <class Kernel, class... Arguments> static void start(Kernel kernel, int threads, Arguments... arguments) {
  cudaFuncSetAttribute((const void *)kernel, 8, 1024);
  auto go = [&, threads](auto grid) { kernel<<<grid, threads>>>(arguments...); };
  go(7);
}
// CHECK-LABEL: all launches of handed_on
// CHECK-NEXT: grid 7,1,1 block 96,1,1 {{.*}} #1=3;
// CHECK-NEXT: end
void run_handed_on(int *out) { start(handed_on, 96, out, 3); }

PRIVATE(stored)
void (*table[])(int *, int) = {stored};
// CHECK-LABEL: some launches of stored
void run_stored() { stored<<<1, 32>>>(nullptr, 0); }

PRIVATE(given_away)
// CHECK-LABEL: some launches of given_away
void run_given_away() {
  given_away<<<1, 32>>>(nullptr, 0);
  lend((void *)given_away);
}

template <int N> static __global__ void picked(int *out) { *out = N; }
void run_picked(int *out, int threads, bool wide) {
  dim3 block(threads);
  int bytes = threads <= 32 ? 2 * threads * 4 : threads * 4;
  switch (threads) {
  // PICKED-LABEL: all launches of void picked<32>
  // PICKED-NEXT: block 32,1,1 {{.*}} bytes 256;
  // PICKED-NEXT: end
  case 32: picked<32><<<1, block, bytes>>>(out); break;
  case 48: anything();
  // PICKED-LABEL: all launches of void picked<64>
  // PICKED-NEXT: block ?,1,1
  case 64: picked<64><<<1, block, bytes>>>(out); break;
  }
  // PICKED-LABEL: all launches of void picked<96>
  // PICKED-NEXT: block 96,1,1
  if (wide && threads == 96) picked<96><<<1, block>>>(out);
  // PICKED-LABEL: all launches of void picked<128>
  // PICKED-NEXT: block 128,1,1
  // PICKED-NEXT: end
  auto kernel = picked<128>;
  block.x = 128;
  // PICKED-LABEL: all launches of void picked<256>
  // PICKED-NEXT: block 256,1,1
  // PICKED-NEXT: end
  if (wide) kernel = picked<256>, block = dim3(256);
  kernel<<<1, block>>>(out);
}
