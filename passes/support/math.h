// Small integer helpers.
#ifndef WF_SUPPORT_MATH_H
#define WF_SUPPORT_MATH_H

#include <stdint.h>

#define WF_MIN(a, b) ((a) < (b) ? (a) : (b))
#define WF_MAX(a, b) ((a) > (b) ? (a) : (b))
// Negative, zero or positive, for comparators.
#define WF_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t wf_align_up(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) / alignment * alignment;
}

static inline uint64_t wf_gcd(uint64_t a, uint64_t b) {
  while (b) {
    uint64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static inline uint64_t wf_low_mask(unsigned bits) { return bits >= 64 ? UINT64_MAX : (1ULL << bits) - 1; }

static inline int64_t wf_signed(uint64_t value, unsigned bits) {
  uint64_t sign = 1ULL << (bits - 1) % 64;
  return (int64_t)(((value & (2 * sign - 1)) ^ sign) - sign);
}

// Scrambles every input bit into every output bit.
static inline uint64_t wf_mix(uint64_t value) {
  value = (value ^ (value >> 31)) * 0x9E3779B97F4A7C15ULL;
  value = (value ^ (value >> 29)) * 0xD6E8FEB86659FD93ULL;
  return value ^ (value >> 32);
}

static inline uint64_t wf_mix2(uint64_t a, uint64_t b) { return wf_mix(wf_mix(a + 1) + b); }

#endif
