// The bytes in the shared and private objects whose contents decide an address or a branch.
#include "machine/machine.h"

#include "support/vectorise.h"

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

WF_VECTORISED static bool read_row(const struct wf_contents *all, field at, uint32_t count,
                                   uint64_t *restrict out, uint8_t *raw) {
  const uint64_t *values = all->values + at.word, *states = all->states + at.word;
  uint64_t of_all = UINT64_MAX, of_any = 0;
  for (size_t i = 0; i < count; ++i) {
    out[i] = values[i] >> at.shift & at.mask;
    of_all &= states[i];
    of_any |= states[i];
  }
  return are_known(of_all >> at.shift, of_any >> at.shift, at.mask, raw);
}

WF_VECTORISED static void write_row(const struct wf_contents *all, field at, uint32_t count,
                                    const uint64_t *in, uint8_t raw) {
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

// Accesses of one size by many threads, all inside one object.
typedef struct spans {
  const wf_object *object; // null if they are not, or if it is not tracked
  const struct wf_contents *all;
  wf_threads threads;
  const uint64_t
      *addresses;         // parallel to the threads; null if they are consecutive and use one private address
  uint64_t offset, bytes; // of the first thread
} spans;

WF_VECTORISED static bool are_inside(const uint64_t *addresses, size_t count, uint64_t base, uint64_t last) {
  uint64_t signs = 0;
  for (size_t i = 0; i < count; ++i) signs |= (addresses[i] - base) | (last - (addresses[i] - base));
  return !(signs >> 63);
}

static spans spans_of(wf_machine *m, const wf_op *pointer, wf_threads threads, uint64_t bytes,
                      uint64_t *room) {
  const wf_location first = wf_locate(m, pointer, wf_get(m, pointer, threads.at[0]), 0);
  spans found = {first.object, contents_of(m, first, bytes), threads, NULL, (uint64_t)first.offset, bytes};
  const bool private = found.all && first.object->space == WF_SPACE_PRIVATE;
  if (!found.all || !bytes || (!private && m->blocks > 1)) return (spans){0};
  if (private && !m->registers[pointer->id].varies && wf_are_consecutive(threads)) return found;
  found.addresses = wf_gather(m, pointer, threads, room);
  return are_inside(found.addresses, threads.count, first.object->base, first.object->size - bytes)
             ? found
             : (spans){0};
}

// The part of one word that lies in the bytes from `offset` on.
static uint64_t mask_in_word(uint64_t word, uint64_t offset, uint64_t bytes) {
  const uint64_t low = WF_MAX(offset, word * WORD) - word * WORD,
                 high = WF_MIN(offset + bytes - word * WORD, WORD);
  return wf_low_mask(8 * (unsigned)high) & ~wf_low_mask(8 * (unsigned)low);
}

WF_VECTORISED static uint64_t visit_row(uint64_t *states, size_t count, uint64_t forgotten) {
  uint64_t seen = 0;
  for (size_t i = 0; i < count; ++i) {
    seen |= states[i];
    states[i] &= ~forgotten;
  }
  return seen;
}

// Returns whether any of the bytes was known.
static bool visit_states(const spans *s, bool forgets) {
  const bool private = s->object->space == WF_SPACE_PRIVATE;
  uint64_t seen = 0;
  for (uint32_t i = 0; i < (s->addresses ? s->threads.count : 1); ++i) {
    if (i && !private && s->addresses[i] == s->addresses[i - 1]) continue;
    const uint64_t offset = s->addresses ? s->addresses[i] - s->object->base : s->offset;
    for (uint64_t word = offset / WORD; word * WORD < offset + s->bytes; ++word) {
      uint64_t *states = &s->all->states[word * s->all->copies + (private ? s->threads.at[i] : 0)];
      if (s->addresses && !*states) continue;
      const uint64_t mask = mask_in_word(word, offset, s->bytes);
      seen |= mask & visit_row(states, s->addresses ? 1 : s->threads.count, forgets ? mask : 0);
    }
  }
  return seen != 0;
}

bool wf_finds_nothing(wf_machine *m, const wf_op *op, wf_threads threads) {
  const spans read = spans_of(m, op->args[WF_ADDRESS], threads, WF_MIN(op->number, WORD), m->spare);
  return read.object && !visit_states(&read, false);
}

static bool holds_nothing(wf_machine *m, const wf_op *pointer, wf_threads threads, uint64_t bytes) {
  const wf_object_set *objects = wf_pointees(m->facts, pointer);
  bool is_global = !wf_set_is_empty(objects);
  WF_EACH_OBJECT (object, objects, &m->program->objects) is_global &= object->space == WF_SPACE_GLOBAL;
  if (is_global) return true;
  const spans read = spans_of(m, pointer, threads, bytes, m->spare);
  return read.object && !visit_states(&read, false);
}

bool wf_copy_nothing(wf_machine *m, const wf_op *op, wf_threads threads) {
  const wf_register *bytes = &m->registers[op->args[WF_COUNT]->id];
  if (op->code != WF_OP_COPY || bytes->varies || !op->args[WF_SOURCE] ||
      !holds_nothing(m, op->args[WF_SOURCE], threads, bytes->scalar))
    return false;
  const spans written = spans_of(m, op->args[WF_ADDRESS], threads, bytes->scalar, m->spare);
  if (written.object) visit_states(&written, true);
  return written.object != NULL;
}

void wf_forget_contents(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes) {
  const struct wf_contents *all = contents_of(m, at, bytes);
  for (uint64_t done = 0; all && done < bytes; done += WORD)
    write_field(
        all->states,
        field_at(all, copy_for(at, thread), (uint64_t)at.offset + done, (unsigned)WF_MIN(bytes - done, WORD)),
        0);
}
