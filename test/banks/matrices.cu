// ldmatrix, stmatrix and cp.async go through a map of 16-byte pieces, if their text shows all that they do.
// RUN: %{check}
#include "banks.cuh"

#define LOAD_MATRICES(text, address)                                                                         \
  ({                                                                                                         \
    int a, b, c, d;                                                                                          \
    asm volatile(text : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"(address) : "memory");                       \
    a + 2 * b + 3 * c + 5 * d;                                                                               \
  })
#define PLAIN "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
#define TILE                                                                                                 \
  __shared__ __align__(16) int tile[32][32];                                                                 \
  if (T >= 32) return;                                                                                       \
  for (int i = 0; i < 32; ++i) tile[i][T] = in[i * 32 + T];                                                  \
  __syncthreads()

// CHECK: 'tile' had an 8-way bank conflict; padded every 128 bytes with 16
// grows
BOUNDED(by_pointer) {
  TILE;
  for (int k = 0; k < 8; ++k) out[k * 32 + T] = LOAD_MATRICES(PLAIN, shared_address(&tile[T][4 * k]));
}

// CHECK: 'tile' had an 8-way bank conflict; swizzled every 128 bytes in pieces of 16
// keeps size --block=32
UNBOUNDED(by_number) {
  TILE;
  unsigned address = T * 128 + shared_address(tile);
  for (int k = 0; k < 8; ++k, address += 16) out[k * 32 + T] = LOAD_MATRICES(PLAIN, address);
}

// CHECK: 'tile' had {{.*}} bank conflict; padded every 128 bytes with 16
// grows
BOUNDED(copied_and_stored) {
  __shared__ __align__(16) int tile[32][32];
  for (int k = 0; k < 6; ++k)
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(&tile[T][4 * k])),
                 "l"(in + k * 128 + T * 4)
                 : "memory");
  for (int k = 24; k < 28; ++k)
    __nvvm_cp_async_ca_shared_global_4((__attribute__((address_space(3))) void *)&tile[T][k],
                                       (const __attribute__((address_space(1))) void *)(in + k + T));
  asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %1, %2, %2};" ::"r"(shared_address(&tile[T][28])),
               "r"(in[T]), "r"(T)
               : "memory");
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  drain(&tile[0][0], out);
}

#define LEFT_ALONE(text, address)                                                                            \
  TILE;                                                                                                      \
  for (int k = 0; k < 4; ++k) out[k * 32 + T] = LOAD_MATRICES(text, address)

// CHECK: has an 8-way bank conflict; giving its rows 36 elements, not 32,{{.*}}used as a number
// same
BOUNDED(offset_in_the_text) {
  LEFT_ALONE("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4+64];", shared_address(&tile[T][4 * k]));
}

// CHECK: has a 32-way bank conflict{{.*}}used as a number
// same
BOUNDED(second_instruction) {
  LEFT_ALONE(PLAIN "ld.shared.b32 %0, [%4+64];", shared_address(&tile[T][4 * k]));
}

// CHECK: has an 8-way bank conflict{{.*}}used as a number
// same
BOUNDED(bits_of_the_address) { LEFT_ALONE(PLAIN, shared_address(&tile[T][0]) ^ k << 4); }
