// A hash map from 64-bit keys to 64-bit values. It cannot be iterated, so addresses used as keys never
// decide an order. A zeroed struct is an empty map.
#ifndef WF_SUPPORT_MAP_H
#define WF_SUPPORT_MAP_H

#include "support/arena.h"

#include <stdint.h>

typedef struct wf_map {
  struct wf_map_entry *entries;
  uint32_t count, capacity;
} wf_map;

// The value's slot, created as zero. It is valid until the next insertion. The key must not be UINT64_MAX.
uint64_t *wf_map_slot(wf_arena *arena, wf_map *map, uint64_t key);
// The value, or zero.
uint64_t wf_map_get(const wf_map *map, uint64_t key);

// The same for pointers.
void wf_map_link(wf_arena *arena, wf_map *map, const void *key, const void *value);
void *wf_map_find(const wf_map *map, const void *key);

#endif
