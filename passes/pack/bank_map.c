// Padding and xor swizzling. For `__shared__ float tile[32][32]`, the period is a row and the step 4 bytes:
//
//     padded:   tile[y][x] lies at word 33 * y + x
//     swizzled: tile[y][x] lies at word 32 * y + (x ^ y)
#include "pack/bank_map.h"

#include "support/hardware.h"
#include "support/math.h"

#include <assert.h>

static uint32_t lowest_bit(uint32_t value) { return value & -value; }

unsigned wf_bank_map_grain(const wf_bank_map *map) {
  return lowest_bit(map->period | map->step | WF_VECTOR_BYTES);
}

// They lie below the period's lowest bit, so that an offset stays in its period.
uint32_t wf_swizzled_bits(const wf_bank_map *map) {
  assert(map->kind == WF_BANKS_SWIZZLED && map->step == lowest_bit(map->step));
  return (lowest_bit(map->period | WF_BANK_LINE_BYTES) - 1) & -map->step;
}

uint32_t wf_mapped_offset(const wf_bank_map *map, uint32_t offset) {
  switch (map->kind) {
  case WF_BANKS_PADDED: return offset + (offset / map->period * map->step);
  case WF_BANKS_SWIZZLED: {
    const uint32_t row = offset / map->period,
                   key = map->periods ? WF_MIN(row, map->periods) ^ map->periods : row;
    return offset ^ (key * map->step & wf_swizzled_bits(map));
  }
  default: return offset;
  }
}
