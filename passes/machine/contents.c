// The bytes in the shared and private objects whose contents decide an address or a branch.
#include "machine/machine.h"

enum { MAX_PRIVATE_BYTES = 4096, MAX_SHARED_BYTES = 1 << 20, KNOWN = 0x80, WORD = 8 };
static const uint64_t EACH_BYTE = 0x0101010101010101;

// The copies of an object, by thread or by block, are interleaved word by word. Threads mostly use one offset
// together, which is then one pass over neighbouring words.
struct wf_contents {
  uint64_t *values;
  uint64_t *states; // for each byte: KNOWN and the raw bits
  uint32_t copies;
};

bool wf_is_tracked(const wf_machine *m, const wf_object *object) {
  if (!object || !wf_set_has(&m->slice->tracked, object)) return false;
  return object->space == WF_SPACE_PRIVATE
             ? object->size <= MAX_PRIVATE_BYTES
             : object->space == WF_SPACE_SHARED && object->size <= MAX_SHARED_BYTES;
}

// Null if the bytes are not kept.
static const struct wf_contents *contents_of(wf_machine *m, wf_location at, uint64_t bytes) {
  if (!wf_is_tracked(m, at.object) || at.offset < 0 || bytes > at.object->size ||
      (uint64_t)at.offset > at.object->size - bytes)
    return NULL;
  if (!m->contents) m->contents = WF_NEW_ARRAY(m->arena, struct wf_contents, m->program->objects.count);
  struct wf_contents *all = &m->contents[at.object->id];
  if (all->values) return all;
  uint32_t copies = at.object->space == WF_SPACE_PRIVATE ? m->width : m->blocks;
  uint64_t words = (at.object->size / WORD + 1) * copies;
  *all = (struct wf_contents){WF_NEW_ARRAY(m->arena, uint64_t, words),
                              WF_NEW_ARRAY(m->arena, uint64_t, words), copies};
  return all;
}

static uint32_t copy_for(wf_location at, uint32_t thread) {
  return at.object->space == WF_SPACE_PRIVATE ? thread : at.owner;
}

// Up to a word of one copy, which may lie across two.
typedef struct field {
  size_t word, next;
  unsigned shift;
  uint64_t mask;
} field;

static field field_at(const struct wf_contents *all, uint32_t copy, uint64_t offset, unsigned bytes) {
  size_t word = offset / WORD * all->copies + copy;
  return (field){word, offset % WORD + bytes > WORD ? word + all->copies : 0, offset % WORD * 8,
                 wf_low_mask(8 * bytes)};
}

static uint64_t read_field(const uint64_t *words, field at) {
  return (words[at.word] >> at.shift | (at.next ? words[at.next] << (64 - at.shift) : 0)) & at.mask;
}

static void write_field(uint64_t *words, field at, uint64_t value) {
  words[at.word] ^= (words[at.word] ^ value << at.shift) & at.mask << at.shift;
  if (at.next) words[at.next] ^= (words[at.next] ^ value >> (64 - at.shift)) & at.mask >> (64 - at.shift);
}

// Of some states: the bits that all of them have, and those that any has.
static bool are_known(uint64_t of_all, uint64_t of_any, uint64_t mask, uint8_t *raw) {
  if (~of_all & mask & KNOWN * EACH_BYTE) return false;
  *raw |= (of_any & mask & WF_RAW_VARYING * EACH_BYTE ? WF_RAW_VARYING : 0) |
          (of_any & mask & WF_RAW_UNIFORM * EACH_BYTE ? WF_RAW_UNIFORM : 0);
  return true;
}

static bool read_known(const struct wf_contents *all, field at, uint64_t *value, uint8_t *raw) {
  uint64_t states = read_field(all->states, at);
  if (!are_known(states, states, at.mask, raw)) return false;
  *value = read_field(all->values, at);
  return true;
}

static void write_known(const struct wf_contents *all, field at, uint64_t value, uint8_t raw) {
  write_field(all->values, at, value);
  write_field(all->states, at, (KNOWN | raw) * EACH_BYTE);
}

bool wf_read_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t *value,
                      uint8_t *raw) {
  const struct wf_contents *all = contents_of(m, at, bytes);
  return all && read_known(all, field_at(all, copy_for(at, thread), (uint64_t)at.offset, bytes), value, raw);
}

void wf_write_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t value,
                       uint8_t raw) {
  const struct wf_contents *all = contents_of(m, at, bytes);
  if (all) write_known(all, field_at(all, copy_for(at, thread), (uint64_t)at.offset, bytes), value, raw);
}

static bool read_row(const struct wf_contents *all, field at, uint32_t count, uint64_t *restrict out,
                     uint8_t *raw) {
  const uint64_t *values = all->values + at.word, *states = all->states + at.word;
  uint64_t of_all = UINT64_MAX, of_any = 0;
  for (size_t i = 0; i < count; ++i) {
    out[i] = values[i] >> at.shift & at.mask;
    of_all &= states[i];
    of_any |= states[i];
  }
  return are_known(of_all >> at.shift, of_any >> at.shift, at.mask, raw);
}

static void write_row(const struct wf_contents *all, field at, uint32_t count, const uint64_t *in,
                      uint8_t raw) {
  uint64_t *restrict values = all->values + at.word, *restrict states = all->states + at.word;
  uint64_t mask = at.mask << at.shift, state = (KNOWN | raw) * EACH_BYTE;
  for (size_t i = 0; i < count; ++i) {
    values[i] ^= (values[i] ^ in[i] << at.shift) & mask;
    states[i] ^= (states[i] ^ state) & mask;
  }
}

bool wf_move_contents(wf_machine *m, const wf_op *op, wf_threads threads, uint8_t *raw) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  wf_location first = wf_locate(m, pointer, wf_get(m, pointer, threads.at[0]), 0);
  unsigned bytes = (unsigned)WF_MIN(op->number, WORD);
  const struct wf_contents *all = contents_of(m, first, bytes);
  bool private = all && first.object->space == WF_SPACE_PRIVATE, stores = op->code == WF_OP_STORE;
  if (!all || (!private && m->blocks > 1)) return false;
  const uint64_t *values = stores ? wf_gather(m, op->args[WF_VALUE], threads, m->buffer) : NULL;
  field at = field_at(all, threads.at[0], (uint64_t)first.offset, bytes);
  if (private && !m->registers[pointer->id].varies && !at.next && wf_are_consecutive(threads)) {
    if (stores) write_row(all, at, threads.count, values, *raw);
    return stores || read_row(all, at, threads.count, m->buffer, raw);
  }
  const uint64_t *addresses = wf_gather(m, pointer, threads, m->spare);
  const uint64_t base = first.object->base, last = first.object->size - bytes;
  for (uint32_t i = 0; i < threads.count; ++i) {
    if (addresses[i] - base > last) return false;
    at = field_at(all, private ? threads.at[i] : 0, addresses[i] - base, bytes);
    if (stores)
      write_known(all, at, values[i], *raw);
    else if (!read_known(all, at, &m->buffer[i], raw))
      return false;
  }
  return true;
}

void wf_forget_contents(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes) {
  const struct wf_contents *all = contents_of(m, at, bytes);
  for (uint64_t done = 0; all && done < bytes; done += WORD)
    write_field(
        all->states,
        field_at(all, copy_for(at, thread), (uint64_t)at.offset + done, (unsigned)WF_MIN(bytes - done, WORD)),
        0);
}
