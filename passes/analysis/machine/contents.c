// The bytes in the shared and private objects whose contents decide an address or a branch.
#include "analysis/machine/machine.h"

enum { MAX_PRIVATE_BYTES = 4096, MAX_SHARED_BYTES = 1 << 20, KNOWN = 0x80 };

struct wf_contents {
  uint8_t *bytes;
  uint8_t *states; // KNOWN and the raw bits
};

bool wf_is_tracked(const wf_machine *m, const wf_object *object) {
  if (!object || !wf_set_has(&m->slice->tracked, object)) return false;
  return object->space == WF_SPACE_PRIVATE
             ? object->size <= MAX_PRIVATE_BYTES
             : object->space == WF_SPACE_SHARED && object->size <= MAX_SHARED_BYTES;
}

// Null pointers if the bytes are not kept.
static struct wf_contents cells_at(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes) {
  if (!wf_is_tracked(m, at.object) || at.offset < 0 || (uint64_t)at.offset + bytes > at.object->size)
    return (struct wf_contents){0};
  if (!m->contents) m->contents = WF_NEW_ARRAY(m->arena, struct wf_contents, m->program->objects.count);
  struct wf_contents *all = &m->contents[at.object->id];
  bool private = at.object->space == WF_SPACE_PRIVATE;
  if (!all->bytes) {
    all->bytes = wf_alloc(m->arena, at.object->size * (private ? m->width : m->blocks));
    all->states = wf_alloc(m->arena, at.object->size * (private ? m->width : m->blocks));
  }
  uint64_t index = at.object->size * (private ? thread : at.owner) + (uint64_t)at.offset;
  return (struct wf_contents){all->bytes + index, all->states + index};
}

bool wf_read_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t *value,
                      uint8_t *raw) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  uint8_t all = cells.bytes ? KNOWN : 0, any = 0;
  *value = 0;
  for (unsigned i = 0; all && i < bytes; ++i) {
    *value |= (uint64_t)cells.bytes[i] << 8 * i;
    all &= cells.states[i];
    any |= cells.states[i];
  }
  if (all) *raw |= any & ~KNOWN;
  return all != 0;
}

void wf_write_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t value,
                       uint8_t raw) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  for (unsigned i = 0; cells.bytes && i < bytes; ++i) {
    cells.bytes[i] = (uint8_t)(value >> 8 * i);
    cells.states[i] = KNOWN | raw;
  }
}

void wf_forget_contents(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  if (cells.states) memset(cells.states, 0, bytes);
}
