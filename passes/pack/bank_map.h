// A one-to-one map of a variable's offsets, which spreads its rows over the banks.
#ifndef WF_PACK_BANK_MAP_H
#define WF_PACK_BANK_MAP_H

#include <stdint.h>

typedef enum wf_bank_map_kind {
  WF_BANKS_AS_DECLARED,
  WF_BANKS_ALIGNED,  // a padding of nothing, which shows the compiler that it may form vectors
  WF_BANKS_PADDED,   // `step` unused bytes follow each `period`
  WF_BANKS_SWIZZLED, // in each `period`, its number is xored into the number of each piece of `step` bytes
} wf_bank_map_kind;

typedef struct wf_bank_map {
  wf_bank_map_kind kind;
  uint32_t period, step;
  // A swizzle moves only so many periods, and leaves the rest and every overrun in place. Zero for no limit.
  uint32_t periods;
} wf_bank_map;

// The most bytes, up to a vector, that stay together and aligned.
unsigned wf_bank_map_grain(const wf_bank_map *map);
// The bits of an offset that a swizzle may flip.
uint32_t wf_swizzled_bits(const wf_bank_map *map);
uint32_t wf_mapped_offset(const wf_bank_map *map, uint32_t offset);
// The same for many, in place.
void wf_map_offsets(const wf_bank_map *map, uint32_t *offsets, unsigned count);

#endif
