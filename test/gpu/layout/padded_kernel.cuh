// A kernel whose dynamic memory is `count` words and then a workspace at the next 128-aligned address.
#ifndef WF_TEST_LAYOUT_PADDED_KERNEL_CUH
#define WF_TEST_LAYOUT_PADDED_KERNEL_CUH

#include <stddef.h>

constexpr int THREADS = 128;

// Each thread writes reversed_sum(count, threadIdx.x). It is a pointer because nvlink rejects a kernel that
// clang sees declared in one file and defined in another.
extern void (*const reverse_sums)(int *out, int count);

// What a careless host asks for: the sizes, without the padding between them.
constexpr size_t unpadded_bytes(int count) { return (count + THREADS) * sizeof(int); }

constexpr int reversed_sum(int count, int thread) {
  int sum = count;
  for (int i = THREADS - 1 - thread; i < count; i += THREADS) sum += count - 1 - i;
  return sum;
}

// Defined with the kernel.
void launch_with_chevrons(int *out, int count, size_t bytes, cudaStream_t stream);

#endif
