// Loads, stores, atomics and copies: their events, their values, and the releases that flags carry.
#include "machine/machine.h"

#include "bridge/ir.h"
#include "ir/compute.h"

enum { MAX_COPIED_BYTES = 4096, WORD = 4 };

// Global memory keeps what strong accesses put there, since locks and flags must work.
typedef struct global_word {
  uint64_t value;
  bool known;
} global_word;

static void *slot_at(wf_machine *m, wf_map *map, uint64_t key, size_t size) {
  uint64_t *slot = wf_map_slot(m->arena, map, key >> 1);
  if (!*slot) *slot = (uintptr_t)wf_alloc(m->arena, size);
  return (void *)(uintptr_t)*slot;
}

static uint64_t key_of(wf_location at, uint64_t address) {
  return wf_mix2(address, at.object && at.object->space == WF_SPACE_SHARED ? at.owner : 0);
}

static bool is_on_chip(wf_location at) {
  return at.object && (at.object->space == WF_SPACE_SHARED || at.object->space == WF_SPACE_PRIVATE);
}

static unsigned bytes_of(const wf_op *op) { return (unsigned)WF_MIN(op->number, 8); }

// A block-wide load is an input of the launch. Two loads of one address must agree on it.
uint64_t wf_read_input(wf_machine *m, const wf_op *op, uint64_t address) {
  global_word *word = slot_at(m, &m->global_words, wf_mix2(address, op->bits), sizeof *word);
  if (!word->known) *word = (global_word){wf_input_value(m, op, address), true};
  return word->value;
}

static uint64_t read_value(wf_machine *m, const wf_op *op, uint64_t address, uint32_t thread, uint8_t *raw) {
  wf_location at = wf_locate(m, op->args[WF_ADDRESS], address, thread);
  uint64_t value = 0;
  if (wf_read_contents(m, at, thread, bytes_of(op), &value, raw)) return value;
  if (at.object && at.object->space == WF_SPACE_TABLE && at.offset >= 0 &&
      wf_read_constant(at.object->value, (uint64_t)at.offset, bytes_of(op), &value))
    return value;
  if (wf_has_part(m->slice, op, WF_PART_SIGNALS))
    return is_on_chip(at)
               ? 0
               : ((global_word *)slot_at(m, &m->global_words, key_of(at, address), sizeof(global_word)))
                     ->value;
  if (op->object) return op->object->base;
  if (op->flags & WF_POINTER) return WF_FOREIGN_POINTER | (wf_mix(address) & UINT32_MAX) << 8;
  bool private = at.object && at.object->space == WF_SPACE_PRIVATE;
  bool varies = private || m->registers[op->args[WF_ADDRESS]->id].varies;
  *raw |= varies ? WF_RAW_VARYING : WF_RAW_UNIFORM;
  if (wf_is_input(m->facts, op) && !m->launch->watcher) return wf_read_input(m, op, address);
  // What a copy brought is taken to be the same in every block of the cluster.
  if (is_on_chip(at) && !private) address = at.object->base + (uint64_t)at.offset;
  return wf_sample_data(m->launch, op, private ? wf_mix2(address, thread) : address);
}

static void write_value(wf_machine *m, const wf_op *op, uint64_t address, uint32_t thread, uint64_t value,
                        uint8_t raw) {
  wf_location at = wf_locate(m, op->args[WF_ADDRESS], address, thread);
  if (is_on_chip(at))
    wf_write_contents(m, at, thread, bytes_of(op), value, raw);
  else if (wf_has_part(m->slice, op, WF_PART_SIGNALS))
    ((global_word *)slot_at(m, &m->global_words, key_of(at, address), sizeof(global_word)))->value = value;
}

static wf_channel *flag_at(wf_machine *m, const wf_op *op, uint32_t thread) {
  uint64_t address = wf_get(m, op->args[WF_ADDRESS], thread);
  return slot_at(m, &m->flags, key_of(wf_locate(m, op->args[WF_ADDRESS], address, thread), address),
                 sizeof(wf_channel));
}

static bool carries_order(const wf_machine *m, const wf_op *op) {
  return m->slice->orders_global && wf_has_part(m->slice, op, WF_PART_SIGNALS);
}

// A reader that branches on a flag is taken to acquire it, with or without a fence: experts rely on that.
static void acquire_flags(wf_machine *m, const wf_op *op, wf_threads threads) {
  wf_acquirer cache = {0};
  if (!carries_order(m, op)) return;
  WF_EACH_THREAD (thread, threads) wf_acquire_thread(m, &cache, flag_at(m, op, thread), thread);
}

// Experts let every writer fence before a barrier, and one thread signal after it with no fence of its own.
static void relay_fences(wf_machine *m, wf_channel *flag, uint32_t thread) {
  const uint32_t first = thread / m->stride * m->stride;
  for (uint32_t peer = first; peer < first + m->stride; ++peer) {
    const wf_notes *fences = wf_notes_of(m->trace, WF_LOG_FENCE + WF_FENCE_MEMORY, peer);
    if (fences->count && WF_LAST(*fences).time <= wf_known_time(m->views[thread], peer))
      wf_release(m->arena, m->width, flag, NULL, peer, WF_LAST(*fences).time);
  }
  m->trace->steps += m->stride;
}

static void release_flags(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (wf_has_part(m->slice, op, WF_PART_SIGNALS) && !wf_has_part(m->slice, op, WF_PART_POLLS)) ++m->progress;
  if (!carries_order(m, op)) return;
  WF_EACH_THREAD (thread, threads)
    (op->flags & WF_RELEASE ? wf_release_thread : wf_release_fenced)(m, flag_at(m, op, thread), thread);
  bool speaks_for_others =
      threads.count <= m->width / WF_WARP_SIZE && !wf_has_part(m->slice, op, WF_PART_POLLS);
  if (!speaks_for_others || op->flags & WF_RELEASE) return;
  WF_EACH_THREAD (thread, threads) relay_fences(m, flag_at(m, op, thread), thread);
}

// Whether each thread reads what was in memory at the launch, with nothing else to consider.
static bool reads_plain_data(const wf_machine *m, const wf_op *op) {
  const wf_object_set *objects = wf_pointees(m->facts, op->args[WF_ADDRESS]);
  return m->registers[op->args[WF_ADDRESS]->id].varies && !wf_sets_meet(objects, &m->slice->tracked) &&
         !wf_set_is_empty(objects) && !wf_sets_meet(objects, &m->facts->in_space[WF_SPACE_TABLE]) &&
         !wf_has_part(m->slice, op, WF_PART_SIGNALS) && !(op->flags & WF_POINTER) &&
         !wf_is_input(m->facts, op);
}

// Threads that share a row or a column of a tile read one address.
static void sample_addresses(wf_machine *m, const wf_op *op, wf_threads threads) {
  const uint64_t *addresses = wf_gather(m, op->args[WF_ADDRESS], threads, m->spare);
  uint64_t *values = m->buffer;
  for (uint32_t i = 0; i < threads.count; ++i)
    if (i && addresses[i] == addresses[i - 1])
      values[i] = values[i - 1];
    else if (i >= WF_WARP_SIZE && addresses[i] == addresses[i - WF_WARP_SIZE])
      values[i] = values[i - WF_WARP_SIZE];
    else
      values[i] = wf_sample_data(m->launch, op, addresses[i]);
}

// What all threads find at one address of their own memory. A loop comes back to it, so it is drawn once.
static const uint64_t *private_samples(wf_machine *m, const wf_op *op, uint64_t address) {
  const uint64_t key = wf_mix2(address, (uint64_t)op->bits << 1 | !!(op->flags & WF_REAL));
  uint64_t *slot = wf_map_slot(m->arena, &m->private_samples, key >> 1);
  if (*slot) return (const uint64_t *)(uintptr_t)*slot;
  uint64_t *values = WF_NEW_ARRAY(m->arena, uint64_t, m->width);
  for (uint32_t thread = 0; thread < m->width; ++thread)
    values[thread] = wf_sample_data(m->launch, op, wf_mix2(address, thread));
  *slot = (uintptr_t)values;
  return values;
}

// The values of a whole load, parallel to its threads, or null if each thread has to be looked at.
static const uint64_t *load_at_once(wf_machine *m, const wf_op *op, wf_threads threads, uint8_t *raw) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  const wf_register *address = &m->registers[pointer->id];
  if (!reads_plain_data(m, op)) {
    if (op->bits == 8 * op->number && wf_move_contents(m, op, threads, raw)) return m->buffer;
    const bool is_data =
        !wf_has_part(m->slice, op, WF_PART_SIGNALS) && !op->object && !(op->flags & WF_POINTER);
    if (!is_data || !wf_finds_nothing(m, op, threads)) return NULL;
    const bool private =
        wf_locate(m, pointer, wf_get(m, pointer, threads.at[0]), 0).object->space == WF_SPACE_PRIVATE;
    if (private == address->varies ||
        (private && (!wf_are_consecutive(threads) || 2 * threads.count < m->live)))
      return NULL;
    *raw = WF_RAW_VARYING;
    if (private) return private_samples(m, op, address->scalar) + threads.at[0];
  }
  sample_addresses(m, op, threads);
  *raw = WF_RAW_VARYING;
  return m->buffer;
}

// Unless memory is private or there are several blocks, what a thread reads depends on the address alone.
static void load_singly(wf_machine *m, const wf_op *op, wf_threads threads, bool by_address, uint8_t *raw) {
  enum { RECENT = 64 };
  uint16_t recent[RECENT] = {0}; // by a hash of the address: an index that may have had it
  const uint64_t *addresses = wf_gather(m, op->args[WF_ADDRESS], threads, m->spare);
  for (uint32_t i = 0; i < threads.count; ++i) {
    uint16_t *earlier = &recent[wf_mix(addresses[i]) % RECENT];
    if (by_address && i && addresses[*earlier] == addresses[i]) {
      m->buffer[i] = m->buffer[*earlier];
      continue;
    }
    m->buffer[i] = read_value(m, op, addresses[i], threads.at[i], raw) & wf_low_mask(op->bits);
    *earlier = (uint16_t)i;
  }
}

static void load(wf_machine *m, const wf_op *op, wf_threads threads) {
  const wf_op *pointer = op->args[WF_ADDRESS];
  const bool by_address = m->blocks == 1 && !wf_may_point_into(m->facts, pointer, WF_SPACE_PRIVATE),
             once = by_address && !m->registers[pointer->id].varies;
  uint8_t raw = 0;
  const uint64_t *values = once ? NULL : load_at_once(m, op, threads, &raw);
  if (!values) load_singly(m, op, (wf_threads){threads.at, once ? 1 : threads.count}, by_address, &raw);
  if (once)
    wf_set_scalar(m, op, threads, m->buffer[0]);
  else
    wf_set_values(m, op, threads, values ? values : m->buffer);
  m->registers[op->id].raw = raw && !(wf_depends(m->facts, op) & WF_ON_THREAD) ? WF_RAW_UNIFORM : raw;
  m->trace->steps += once ? 1 : 4ULL * threads.count;
}

static void store(wf_machine *m, const wf_op *op, wf_threads threads) {
  uint8_t raw = wf_raw(m, op->args[WF_VALUE]);
  if (op->flags & WF_WHOLE || wf_move_contents(m, op, threads, &raw)) return;
  WF_EACH_THREAD (thread, threads)
    write_value(m, op, wf_get(m, op->args[WF_ADDRESS], thread), thread, wf_get(m, op->args[WF_VALUE], thread),
                raw);
}

static uint64_t combine(const wf_machine *m, const wf_op *op, uint32_t thread, uint64_t old) {
  uint64_t value = wf_get(m, op->args[WF_VALUE], thread);
  switch (op->variant) {
  case WF_OP_STORE: return value;
  case WF_OP_EQ: return old == wf_get_or(m, op->args[WF_MASK], thread, 0) ? value : old;
  case WF_OP_ULT: return old < value ? old + 1 : 0;
  default: return wf_compute(op->variant, op->bits, op->bits, old, value, 0);
  }
}

// Atomics take effect in no particular order. This one keeps a counter from handing out thread ids.
static void update(wf_machine *m, const wf_op *op, wf_threads threads) {
  uint32_t step = threads.count * 5 / 8 + 1,
           index = (uint32_t)(wf_mix2(m->launch->seed, op->id) % threads.count);
  while (wf_gcd(step, threads.count) != 1) ++step;
  uint8_t raw = op->variant == WF_OP_ADD ? 0 : wf_raw(m, op->args[WF_VALUE]), found = 0;
  for (uint32_t i = 0; i < threads.count; ++i, index = (index + step) % threads.count) {
    uint32_t thread = threads.at[index];
    uint64_t address = wf_get(m, op->args[WF_ADDRESS], thread);
    m->buffer[index] = read_value(m, op, address, thread, &found);
    write_value(m, op, address, thread, combine(m, op, thread, m->buffer[index]), raw);
  }
  wf_set_values(m, op, threads, m->buffer);
  m->registers[op->id].raw = found ? WF_RAW_VARYING : 0;
}

static void copy_thread(wf_machine *m, const wf_op *op, uint32_t thread) {
  wf_location to = wf_locate(m, op->args[WF_ADDRESS], wf_get(m, op->args[WF_ADDRESS], thread), thread);
  uint64_t source = wf_get_or(m, op->args[WF_SOURCE], thread, 0),
           bytes = wf_get(m, op->args[WF_COUNT], thread);
  if (!wf_is_tracked(m, to.object) || bytes > to.object->size) return;
  wf_location from = wf_locate(m, op->args[WF_SOURCE], source, thread);
  wf_forget_contents(m, to, thread, bytes);
  for (uint64_t done = 0; done < WF_MIN(bytes, MAX_COPIED_BYTES);
       done += WORD, to.offset += WORD, from.offset += WORD) {
    unsigned size = (unsigned)WF_MIN(bytes - done, WORD);
    uint64_t value = (wf_get_or(m, op->args[WF_VALUE], thread, 0) & 0xFF) * 0x01010101;
    uint8_t raw = 0;
    bool known = op->code == WF_OP_FILL || wf_read_contents(m, from, thread, size, &value, &raw);
    if (!known && from.object && from.object->space == WF_SPACE_TABLE && from.offset >= 0)
      known = wf_read_constant(from.object->value, (uint64_t)from.offset, size, &value);
    if (!known && from.object && from.object->space == WF_SPACE_ARGUMENTS) {
      value = wf_default_input(m->launch, &(wf_op){.code = WF_OP_ARGUMENT, .bits = 32}, source + done);
      known = true;
    }
    if (known) wf_write_contents(m, to, thread, size, value, raw);
  }
  m->trace->steps += WF_MIN(bytes, MAX_COPIED_BYTES);
}

static void copy(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (wf_copy_nothing(m, op, threads))
    m->trace->steps += threads.count * WF_MIN(wf_get(m, op->args[WF_COUNT], threads.at[0]), MAX_COPIED_BYTES);
  else
    WF_EACH_THREAD (thread, threads) copy_thread(m, op, thread);
}

static void record(wf_machine *m, const wf_op *op, wf_threads threads) {
  const wf_op *read = op->code == WF_OP_ATOMIC ? NULL : wf_read_pointer(op),
              *written = wf_written_pointer(op);
  wf_request request = {.pointer = read, .size = op->args[WF_COUNT], .bytes = op->number};
  if (read) wf_record(m, op, threads, request);
  request.pointer = written;
  request.flags = WF_EVENT_WRITES;
  if (written) wf_record(m, op, threads, request);
}

void wf_step_access(wf_machine *m, const wf_op *op, wf_threads threads) {
  record(m, op, threads);
  if (!wf_has_part(m->slice, op, WF_PART_KEEPS_VALUE)) {
    if (op->code == WF_OP_LOAD) acquire_flags(m, op, threads);
    return;
  }
  switch (op->code) {
  case WF_OP_LOAD:
    if (op->bits) load(m, op, threads);
    acquire_flags(m, op, threads);
    break;
  case WF_OP_STORE:
    store(m, op, threads);
    release_flags(m, op, threads);
    m->trace->steps += 4ULL * threads.count;
    break;
  case WF_OP_ATOMIC:
    update(m, op, threads);
    release_flags(m, op, threads);
    acquire_flags(m, op, threads);
    m->trace->steps += 8ULL * threads.count;
    break;
  default: copy(m, op, threads);
  }
}
