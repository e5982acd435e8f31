// A variable whose layout can be told stays as it is, and the remark says what to type.
// RUN: %{check}
#include "banks.cuh"

#define TILE                                                                                                 \
  __shared__ __align__(128) int tile[32][32];                                                                \
  int *const flat = &tile[0][0];                                                                             \
  fill_rows(flat, in);                                                                                       \
  drain(flat, out)

// CHECK: 'tile' has a 32-way bank conflict; giving its rows 33 elements, not 32, leaves about 6% of its passes;
// CHECK-SAME: it is not remapped, since its address is stored in memory
// same
BOUNDED(stored) {
  TILE;
  reinterpret_cast<int **>(scratch)[T] = flat;
}

// CHECK: has a 32-way bank conflict{{.*}}its address is compared
// same
BOUNDED(compared) {
  TILE;
  for (const int *at = flat + T; at < flat + 64; at += 32) out[T] += *at;
}

// CHECK: has a 32-way bank conflict{{.*}}its address is used as a number
// same
BOUNDED(subtracted) {
  TILE;
  out[T] = int(&tile[T][1] - flat);
}

// CHECK: has a 32-way bank conflict{{.*}}its address is used as a number
// same
BOUNDED(read_by_inline_ptx) {
  TILE;
  asm volatile("ld.shared.b32 %0, [%1+128];" : "=r"(out[T]) : "r"(shared_address(flat)));
}

// CHECK: has a 32-way bank conflict{{.*}}inline PTX uses it
// same
BOUNDED(handed_to_inline_ptx) {
  TILE;
  asm volatile("ld.b32 %0, [%1+128];" : "=r"(out[T]) : "l"(flat));
}

// CHECK: has a 32-way bank conflict{{.*}}a pointer may point into it or elsewhere
// same
BOUNDED(shared_or_global) {
  TILE;
  out[T] = (n > 2 ? flat : in)[T];
}

// CHECK: has a 32-way bank conflict{{.*}}it is copied or filled in bulk
// same
BOUNDED(copied_in_bulk) {
  TILE;
  if (T == 0) __builtin_memcpy(scratch, flat, 4 * n);
}

// CHECK: has a 32-way bank conflict{{.*}}its address is passed to 'llvm.nvvm.mapa'
// same
BOUNDED(read_by_a_peer) {
  out += blockIdx.x * 1024;
  TILE;
  __nvvm_barrier_cluster_arrive(), __nvvm_barrier_cluster_wait();
  out[T] = static_cast<int *>(__nvvm_mapa(flat, 0))[T];
  __nvvm_barrier_cluster_arrive(), __nvvm_barrier_cluster_wait();
}

// CHECK: has a 32-way bank conflict{{.*}}shares pointers or bytes with another variable, and for one of them its
// same
BOUNDED(partner_escapes) {
  __shared__ int other[32];
  TILE;
  other[T] = n;
  reinterpret_cast<int **>(scratch)[T] = other;
  out[T] = (n > 2 ? flat : other)[T];
}

NOINLINE int sum_down(const int *words, int count) { return count ? words[count] ^ sum_down(words, count - 1) : 0; }

// CHECK: has a 32-way bank conflict{{.*}}the recursive call
// same
BOUNDED(recursion) {
  TILE;
  out[T] = sum_down(flat, n);
}

__shared__ int named[1024];

// CHECK: 'named' has a 32-way bank conflict; making room to index it with i + i / 32 leaves{{.*}}not remapped
// same
BOUNDED(named_in_inline_ptx) {
  fill_rows(named, in);
  asm volatile("ld.shared.b32 %0, [named+128];" : "=r"(out[T]));
}

// CHECK: 'memory' has a 32-way bank conflict; making room to index it with i + i / 32 leaves{{.*}}dynamic memory
// same
BOUNDED(dynamic) {
  extern __shared__ int memory[];
  fill_rows(memory, in);
  drain(memory, out);
}

// Only the variable that escapes is left.
// CHECK: 'tile' has a 32-way bank conflict
// CHECK: 'free' had a 32-way bank conflict
// grows
BOUNDED(one_of_two) {
  TILE;
  __shared__ int free[1024];
  fill_rows(free, in + 3);
  drain(free, out);
  drain(flat, out);
  out[T] += int(&tile[T][1] - flat);
}
