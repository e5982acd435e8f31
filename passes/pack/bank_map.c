// Padding and xor swizzling. For `__shared__ float tile[32][32]`, the period is a row and the step 4 bytes:
//
//     padded:   tile[y][x] lies at word 33 * y + x
//     swizzled: tile[y][x] lies at word 32 * y + (x ^ y)
#include "pack/bank_map.h"

#include "support/hardware.h"
#include "support/math.h"

#include <assert.h>
#include <stdbool.h>

static uint32_t lowest_bit(uint32_t value) { return value & -value; }

unsigned wf_bank_map_grain(const wf_bank_map *map) {
  return lowest_bit(map->period | map->step | WF_VECTOR_BYTES);
}

// They lie below the period's lowest bit, so that an offset stays in its period.
uint32_t wf_swizzled_bits(const wf_bank_map *map) {
  assert(map->kind == WF_BANKS_SWIZZLED && map->step == lowest_bit(map->step));
  return (lowest_bit(map->period | WF_BANK_LINE_BYTES) - 1) & -map->step;
}

void wf_map_offsets(const wf_bank_map *map, uint32_t *offsets, unsigned count) {
  if (map->kind != WF_BANKS_PADDED && map->kind != WF_BANKS_SWIZZLED) return;
  const uint32_t period = map->period, step = map->step, periods = map->periods;
  const uint32_t bits = map->kind == WF_BANKS_SWIZZLED ? wf_swizzled_bits(map) : 0;
  const bool pads = map->kind == WF_BANKS_PADDED, shifts = period == lowest_bit(period);
  for (unsigned i = 0; i < count; ++i) {
    const uint32_t row = shifts ? offsets[i] >> __builtin_ctz(period) : offsets[i] / period,
                   key = periods ? WF_MIN(row, periods) ^ periods : row;
    offsets[i] = pads ? offsets[i] + (row * step) : offsets[i] ^ (key * step & bits);
  }
}

uint32_t wf_mapped_offset(const wf_bank_map *map, uint32_t offset) {
  wf_map_offsets(map, &offset, 1);
  return offset;
}
