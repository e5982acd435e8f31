// A value that may have changed is unknown.
// RUN: %launches | FileCheck %s --implicit-check-not="block 64"

PRIVATE(lent)
// CHECK-LABEL: all launches of lent
// CHECK-NEXT: block ?,1,1
void run_lent(int *out) {
  int threads = 64;
  lend(&threads);
  threads = 64;
  anything();
  lent<<<1, threads>>>(out, 0);
}

PRIVATE(aliased)
// CHECK-LABEL: all launches of aliased
// CHECK-NEXT: block 96,1,1
// CHECK-NEXT: block 128,1,1
// CHECK-NEXT: block ?,1,1
void run_aliased(int *out) {
  int threads = 64, &same = threads, other = 0;
  same = 96;
  aliased<<<1, threads>>>(out, 0);
  [&] { threads = 128; }();
  aliased<<<1, threads>>>(out, 0);
  threads = 64;
  *(anything() ? &threads : &other) = 32;
  aliased<<<1, threads>>>(out, 0);
}

PRIVATE(looped)
// CHECK-LABEL: all launches of looped
// CHECK-NEXT: grid 5,1,1 block ?,1,1
// CHECK-NEXT: end
void run_looped(int *out) {
  int threads = 64, next = 64, blocks = 5;
  while (anything()) {
    looped<<<blocks, threads>>>(out, 0);
    threads = next;
    next *= 2;
  }
}

PRIVATE(one_axis)
// CHECK-LABEL: all launches of one_axis
// CHECK-NEXT: block ?,?,2
// CHECK-NEXT: end
void run_one_axis(int *out) {
  for (dim3 block(64, 64, 2); anything(); block.y /= 2) {
    one_axis<<<1, block>>>(out, 0);
    block.x = block.y;
  }
}

PRIVATE(lent_later)
// CHECK-LABEL: all launches of lent_later
// CHECK-NEXT: block ?,1,1
void run_lent_later(int *out) {
  int threads = 64;
  do {
    lent_later<<<1, threads>>>(out, 0);
    lend(&threads);
  } while (anything());
}

PRIVATE(jumped)
// CHECK-LABEL: all launches of jumped
// CHECK-NEXT: grid 2,1,1 block ?,1,1
void run_jumped(int *out) {
  int threads = 64;
again:
  jumped<<<2, threads>>>(out, 0);
  threads = 32;
  if (anything()) goto again;
}

struct Doubles {
  int &value;
  ~Doubles() { value *= 2; }
};
int global_threads = 64;
PRIVATE(outlived)
// CHECK-LABEL: all launches of outlived
// CHECK-NEXT: block ?,1,1 {{.*}} #1=0
// CHECK-NEXT: block ?,1,1 {{.*}} #1=1
// CHECK-NEXT: block ?,1,1 {{.*}} #1=2
void run_outlived(int *out) {
  int threads = 64;
  { Doubles at_exit{threads}; }
  outlived<<<1, threads>>>(out, 0);
  outlived<<<1, global_threads>>>(out, 1);
  static int kept = 64;
  outlived<<<1, kept++>>>(out, 2);
}

static void give_up() { throw 1; }
PRIVATE(after_a_throw)
// CHECK-LABEL: all launches of after_a_throw
// CHECK-NEXT: block 32,1,1
// CHECK-NEXT: block 128,1,1
void run_after_a_throw(int *out) {
  after_a_throw<<<1, 32>>>(out, 0);
  try {
    if (anything()) give_up();
  } catch (...) {
  }
  after_a_throw<<<1, 128>>>(out, 0);
}
