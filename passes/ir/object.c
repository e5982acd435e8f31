#include "ir/object.h"

#include "support/math.h"

// Kernels often assume more alignment than they declare, up to the period of the widest swizzle.
enum { SHARED_ALIGNMENT = 1024, FIRST_WINDOW = 2 };

wf_object *wf_set_next(const wf_object_set *set, const wf_objects *objects, uint32_t from) {
  while (from < objects->count) {
    uint64_t rest = set->words[wf_set_bit(from) / 64] >> from % 64;
    from += rest ? (uint32_t)__builtin_ctzll(rest) : 64 - from % 64;
    if (rest) break;
  }
  return from < objects->count ? objects->at[from] : NULL;
}

wf_object *wf_add_object(wf_arena *arena, wf_objects *objects, wf_space space, const char *name) {
  wf_object *object = WF_NEW(arena, wf_object);
  // The base is in the middle of the window, since offsets from a pointer argument may be negative.
  uint64_t base = (2ULL * (objects->count + FIRST_WINDOW) + 1) << (WF_OBJECT_SHIFT - 1);
  *object = (wf_object){.id = objects->count, .space = space, .name = name, .alignment = 1, .base = base};
  WF_PUSH(arena, *objects, object);
  return object;
}

void wf_place_shared_objects(const wf_objects *objects) {
  uint64_t next = SHARED_ALIGNMENT;
  for (int dynamic = 0; dynamic < 2; ++dynamic)
    WF_EACH (object, *objects) {
      if ((*object)->space != WF_SPACE_SHARED || (*object)->dynamic != dynamic) continue;
      (*object)->base = WF_SHARED_WINDOW + next;
      next = wf_align_up(next + (*object)->size + 1, SHARED_ALIGNMENT);
    }
}

wf_object *wf_object_at(const wf_objects *objects, uint64_t address) {
  if (!wf_is_shared_address(address)) {
    uint64_t id = (address >> WF_OBJECT_SHIFT) - FIRST_WINDOW;
    return id < objects->count && objects->at[id]->space != WF_SPACE_SHARED ? objects->at[id] : NULL;
  }
  address = WF_SHARED_WINDOW + (address & wf_low_mask(WF_RANK_SHIFT));
  WF_EACH (object, *objects)
    if ((*object)->space == WF_SPACE_SHARED && address - (*object)->base < (*object)->size) return *object;
  return NULL;
}
