// The dynamic shared memory that a kernel needs, for code that launches through the driver API. C and C++.
//
// The plugin stores the need in the device code, as the constant WARPFENCE_NEED_PREFIX + the kernel's symbol.
// Copy it out with cuModuleGetGlobal and cuMemcpyDtoH, check it once with warpfence_need_is_valid, and pass
// it to warpfence_need_bytes before each launch.
#ifndef WARPFENCE_NEED_H
#define WARPFENCE_NEED_H

// NOLINTBEGIN(modernize-*): this is also a C header.
#include <stddef.h>
#include <stdint.h>

#define WARPFENCE_NEED_PREFIX "__warpfence_need_"
// "wfneed", a zero and the version of the format, as little-endian bytes.
#define WARPFENCE_NEED_MAGIC 0x01006465656E6677ULL
#define WARPFENCE_NEED_MAX_STEPS 192

// The start of a record. Its steps follow, and then the kernel's symbol with a closing zero.
typedef struct warpfence_need {
  uint64_t magic;
  uint32_t checksum;     // of the rest of the record
  uint32_t size;         // of the whole record, in bytes
  uint32_t architecture; // 90 for sm_90 and sm_90a
  uint32_t step_count;
} warpfence_need;

typedef struct warpfence_launch {
  uint32_t block[3], grid[3];
  size_t static_bytes; // CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
  void **arguments;    // as for cuLaunchKernel
} warpfence_launch;

// The rest of the format. Each step computes a signed 64-bit number, and the last one is the need.
typedef enum warpfence_need_operation {
  WARPFENCE_NEED_CONSTANT, // value
  WARPFENCE_NEED_BLOCK,    // block[value]
  WARPFENCE_NEED_GRID,     // grid[value]
  WARPFENCE_NEED_STATIC,   // static_bytes
  WARPFENCE_NEED_ARGUMENT, // the signed integer of `b` bytes at byte `value` of argument `a`
  WARPFENCE_NEED_ADD,      // from here on, `a` and `b` are earlier steps
  WARPFENCE_NEED_MULTIPLY,
  WARPFENCE_NEED_DIVIDE, // these two round as C does, and give zero unless b is positive
  WARPFENCE_NEED_REMAINDER,
  WARPFENCE_NEED_SHIFT_LEFT,
  WARPFENCE_NEED_SHIFT_RIGHT,
  WARPFENCE_NEED_AND,
  WARPFENCE_NEED_OR,
  WARPFENCE_NEED_XOR,
  WARPFENCE_NEED_MIN,
  WARPFENCE_NEED_MAX,
  WARPFENCE_NEED_LESS,
  WARPFENCE_NEED_EQUAL,
  WARPFENCE_NEED_SIGNED,   // the low b bits of a, sign-extended
  WARPFENCE_NEED_UNSIGNED, // the low b bits of a
  WARPFENCE_NEED_OPERATION_COUNT
} warpfence_need_operation;

typedef struct warpfence_need_step {
  uint32_t operation;
  uint16_t a, b;
  int64_t value;
} warpfence_need_step;

static inline const warpfence_need_step *warpfence_detail_steps(const warpfence_need *need) {
  return (const warpfence_need_step *)(const void *)(need + 1);
}

static inline uint32_t warpfence_detail_checksum(const warpfence_need *need) {
  uint32_t sum = 0;
  for (size_t i = offsetof(warpfence_need, size); i < need->size; ++i)
    sum = (sum ^ ((const unsigned char *)need)[i]) * 16777619U;
  return sum;
}

static inline int64_t warpfence_detail_apply(uint32_t operation, int64_t a, int64_t b) {
  const unsigned shift = (unsigned)b & 63U, spare = (64U - shift) & 63U;
  switch (operation) {
  case WARPFENCE_NEED_ADD: return (int64_t)((uint64_t)a + (uint64_t)b);
  case WARPFENCE_NEED_MULTIPLY: return (int64_t)((uint64_t)a * (uint64_t)b);
  case WARPFENCE_NEED_DIVIDE: return b > 0 ? a / b : 0;
  case WARPFENCE_NEED_REMAINDER: return b > 0 ? a % b : 0;
  case WARPFENCE_NEED_SHIFT_LEFT: return (int64_t)((uint64_t)a << shift);
  case WARPFENCE_NEED_SHIFT_RIGHT: return a >> shift;
  case WARPFENCE_NEED_AND: return a & b;
  case WARPFENCE_NEED_OR: return a | b;
  case WARPFENCE_NEED_XOR: return a ^ b;
  case WARPFENCE_NEED_MIN: return a < b ? a : b;
  case WARPFENCE_NEED_MAX: return a > b ? a : b;
  case WARPFENCE_NEED_LESS: return a < b;
  case WARPFENCE_NEED_EQUAL: return a == b;
  case WARPFENCE_NEED_SIGNED: return (int64_t)((uint64_t)a << spare) >> spare;
  default: return (int64_t)((uint64_t)a << spare >> spare);
  }
}

static inline int64_t warpfence_detail_argument(const warpfence_need_step *step, void **arguments) {
  const unsigned char *bytes = (const unsigned char *)arguments[step->a] + step->value;
  uint64_t bits = 0;
  for (unsigned i = 0; i < step->b; ++i) bits |= (uint64_t)bytes[i] << (8 * i);
  return warpfence_detail_apply(WARPFENCE_NEED_SIGNED, (int64_t)bits, 8 * (int64_t)step->b);
}

static inline int warpfence_detail_step_is_valid(const warpfence_need_step *step, uint32_t index) {
  switch (step->operation) {
  case WARPFENCE_NEED_CONSTANT:
  case WARPFENCE_NEED_STATIC: return 1;
  case WARPFENCE_NEED_BLOCK:
  case WARPFENCE_NEED_GRID: return step->value >= 0 && step->value < 3;
  case WARPFENCE_NEED_ARGUMENT: return step->value >= 0 && step->b >= 1 && step->b <= 8;
  default: return step->operation < WARPFENCE_NEED_OPERATION_COUNT && step->a < index && step->b < index;
  }
}

// Whether the `size` bytes at `need`, which is aligned to 8, start with an intact record of this version.
static inline int warpfence_need_is_valid(const warpfence_need *need, size_t size) {
  if (size < sizeof *need || need->magic != WARPFENCE_NEED_MAGIC || need->size > size) return 0;
  if (need->step_count < 1 || need->step_count > WARPFENCE_NEED_MAX_STEPS) return 0;
  if (need->size <= sizeof *need + (need->step_count * sizeof(warpfence_need_step))) return 0;
  if (need->checksum != warpfence_detail_checksum(need) || ((const char *)need)[need->size - 1]) return 0;
  for (uint32_t i = 0; i < need->step_count; ++i)
    if (!warpfence_detail_step_is_valid(&warpfence_detail_steps(need)[i], i)) return 0;
  return 1;
}

// The symbol of the kernel that a valid record describes.
static inline const char *warpfence_need_kernel(const warpfence_need *need) {
  return (const char *)(warpfence_detail_steps(need) + need->step_count);
}

// The dynamic bytes that this launch is certain to reach. Accesses that depend on data are not counted.
static inline size_t warpfence_need_bytes(const warpfence_need *need, const warpfence_launch *launch) {
  int64_t values[WARPFENCE_NEED_MAX_STEPS];
  int64_t value = 0;
  for (uint32_t i = 0; i < need->step_count; ++i) {
    const warpfence_need_step *step = &warpfence_detail_steps(need)[i];
    switch (step->operation) {
    case WARPFENCE_NEED_CONSTANT: value = step->value; break;
    case WARPFENCE_NEED_BLOCK: value = launch->block[step->value]; break;
    case WARPFENCE_NEED_GRID: value = launch->grid[step->value]; break;
    case WARPFENCE_NEED_STATIC: value = (int64_t)launch->static_bytes; break;
    case WARPFENCE_NEED_ARGUMENT: value = warpfence_detail_argument(step, launch->arguments); break;
    // NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage): a valid record uses only earlier steps.
    default: value = warpfence_detail_apply(step->operation, values[step->a], values[step->b]); break;
    }
    values[i] = value;
  }
  return value > 0 ? (size_t)value : 0;
}
// NOLINTEND(modernize-*)

#endif
