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
    uint64_t size = at.object->size * (private ? m->width : m->blocks) + sizeof(uint64_t); // read by the word
    *all = (struct wf_contents){wf_alloc(m->arena, size), wf_alloc(m->arena, size)};
  }
  uint64_t index = at.object->size * (private ? thread : at.owner) + (uint64_t)at.offset;
  return (struct wf_contents){all->bytes + index, all->states + index};
}

static const uint64_t EACH_BYTE = 0x0101010101010101;

static uint64_t word_at(const uint8_t *bytes) {
  uint64_t word = 0;
  memcpy(&word, bytes, sizeof word);
  return word;
}

static void merge_word(uint8_t *bytes, uint64_t word, uint64_t mask) {
  word = (word_at(bytes) & ~mask) | (word & mask);
  memcpy(bytes, &word, sizeof word);
}

static bool read_cells(struct wf_contents cells, uint64_t index, uint64_t mask, uint64_t *value,
                       uint8_t *raw) {
  uint64_t states = word_at(cells.states + index) & mask;
  if (~states & mask & KNOWN * EACH_BYTE) return false;
  *value = word_at(cells.bytes + index) & mask;
  *raw |= (states & WF_RAW_VARYING * EACH_BYTE ? WF_RAW_VARYING : 0) |
          (states & WF_RAW_UNIFORM * EACH_BYTE ? WF_RAW_UNIFORM : 0);
  return true;
}

static void write_cells(struct wf_contents cells, uint64_t index, uint64_t mask, uint64_t value,
                        uint8_t raw) {
  merge_word(cells.bytes + index, value, mask);
  merge_word(cells.states + index, (KNOWN | raw) * EACH_BYTE, mask);
}

bool wf_read_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t *value,
                      uint8_t *raw) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  return cells.bytes && read_cells(cells, 0, wf_low_mask(8 * bytes), value, raw);
}

void wf_write_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t value,
                       uint8_t raw) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  if (cells.bytes) write_cells(cells, 0, wf_low_mask(8 * bytes), value, raw);
}

bool wf_move_contents(wf_machine *m, const wf_op *op, wf_threads threads, uint8_t *raw) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  wf_location first = wf_locate(m, pointer, wf_get(m, pointer, threads.at[0]), 0);
  uint64_t bytes = WF_MIN(op->number, sizeof(uint64_t)), mask = wf_low_mask(8 * (unsigned)bytes);
  first.offset = 0;
  struct wf_contents cells = cells_at(m, first, 0, bytes);
  bool private = cells.bytes && first.object->space == WF_SPACE_PRIVATE;
  if (!cells.bytes || (!private && m->blocks > 1)) return false;
  for (uint32_t i = 0; i < threads.count; ++i) {
    uint32_t thread = threads.at[i];
    uint64_t offset = wf_get(m, pointer, thread) - first.object->base,
             index = (private ? thread * first.object->size : 0) + offset;
    if (offset > first.object->size - bytes) return false;
    if (op->code == WF_OP_STORE)
      write_cells(cells, index, mask, wf_get(m, op->args[WF_VALUE], thread), *raw);
    else if (!read_cells(cells, index, mask, &m->buffer[i], raw))
      return false;
  }
  return true;
}

void wf_forget_contents(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes) {
  struct wf_contents cells = cells_at(m, at, thread, bytes);
  if (cells.states) memset(cells.states, 0, bytes);
}
