#include "support/map.h"

#include "support/math.h"

struct wf_map_entry {
  uint64_t tag; // the key plus one; zero when free
  uint64_t value;
};

static struct wf_map_entry *probe(const wf_map *map, uint64_t tag) {
  uint32_t mask = map->capacity - 1, at = (uint32_t)wf_mix(tag) & mask;
  while (map->entries[at].tag && map->entries[at].tag != tag) at = (at + 1) & mask;
  return &map->entries[at];
}

static void grow(wf_arena *arena, wf_map *map) {
  wf_map old = *map;
  map->capacity = old.capacity ? 4 * old.capacity : 16;
  map->entries = WF_NEW_ARRAY(arena, struct wf_map_entry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; ++i)
    if (old.entries[i].tag) *probe(map, old.entries[i].tag) = old.entries[i];
}

uint64_t *wf_map_slot(wf_arena *arena, wf_map *map, uint64_t key) {
  if (3 * (uint64_t)map->count >= 2 * (uint64_t)map->capacity) grow(arena, map);
  struct wf_map_entry *entry = probe(map, key + 1);
  map->count += !entry->tag;
  entry->tag = key + 1;
  return &entry->value;
}

uint64_t wf_map_get(const wf_map *map, uint64_t key) { return map->count ? probe(map, key + 1)->value : 0; }

void wf_map_link(wf_arena *arena, wf_map *map, const void *key, const void *value) {
  *wf_map_slot(arena, map, (uintptr_t)key) = (uintptr_t)value;
}

void *wf_map_find(const wf_map *map, const void *key) {
  return (void *)(uintptr_t)wf_map_get(map, (uintptr_t)key);
}
