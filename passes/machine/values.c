// Registers and pure operations. A value that all threads share is kept and computed once.
#include "machine/machine.h"

#include "import/known_launches.h"
#include "ir/compute.h"
#include "machine/watcher.h"
#include "support/vectorise.h"

WF_VECTORISED static void fill(uint64_t *values, size_t count, uint64_t value) {
  for (size_t i = 0; i < count; ++i) values[i] = value;
}

static void note_change(wf_machine *m, wf_register *reg) {
  reg->changed_at = ++m->changes;
  reg->computed_for.count = 0;
}

static uint64_t *lanes_to_write(wf_machine *m, const wf_op *op, wf_threads threads) {
  wf_register *reg = &m->registers[op->id];
  if (!reg->lanes) reg->lanes = WF_NEW_ARRAY(m->arena, uint64_t, m->width);
  if (!reg->varies && reg->written && threads.count < m->live) fill(reg->lanes, m->width, reg->scalar);
  reg->varies = reg->written = true;
  note_change(m, reg);
  m->trace->steps += threads.count;
  return reg->lanes;
}

void wf_set_scalar(wf_machine *m, const wf_op *op, wf_threads threads, uint64_t value) {
  wf_register *reg = &m->registers[op->id];
  if (reg->written && !reg->varies && reg->scalar == value) return;
  if (!reg->written || threads.count == m->live) {
    note_change(m, reg);
    reg->scalar = value;
    reg->varies = false;
    reg->written = true;
    return;
  }
  uint64_t *lanes = lanes_to_write(m, op, threads);
  if (wf_are_consecutive(threads))
    fill(lanes + threads.at[0], threads.count, value);
  else
    WF_EACH_THREAD (thread, threads) lanes[thread] = value;
}

void wf_set_values(wf_machine *m, const wf_op *op, wf_threads threads, const uint64_t *values) {
  if (values[threads.count - 1] == values[0] &&
      !memcmp(values, values + 1, (threads.count - 1) * sizeof *values)) {
    wf_set_scalar(m, op, threads, values[0]);
    return;
  }
  uint64_t *lanes = lanes_to_write(m, op, threads);
  if (wf_are_consecutive(threads))
    memmove(lanes + threads.at[0], values, threads.count * sizeof *values);
  else
    for (uint32_t i = 0; i < threads.count; ++i) lanes[threads.at[i]] = values[i];
}

const uint64_t *wf_gather(const wf_machine *m, const wf_op *op, wf_threads threads, uint64_t *room) {
  const wf_register reg = m->registers[op->id];
  if (reg.varies && wf_are_consecutive(threads)) return reg.lanes + threads.at[0];
  if (reg.varies)
    for (uint32_t i = 0; i < threads.count; ++i) room[i] = reg.lanes[threads.at[i]];
  else
    fill(room, threads.count, reg.scalar);
  return room;
}

// Results with few possible values are no more arbitrary than a branch is, so they are sampled.
static uint8_t raw_result(const wf_machine *m, const wf_op *op) {
  if (op->bits == 1 || (op->code >= WF_OP_POPCOUNT && op->code <= WF_OP_CTZ)) return 0;
  // Nor is a value that is clamped to the thread's own position, as in a merge.
  for (unsigned i = 0; i < 2 && op->code >= WF_OP_UMIN && op->code <= WF_OP_SMAX; ++i)
    if (!wf_raw(m, op->args[i]) && wf_depends(m->facts, op->args[i]) & WF_ON_THREAD) return 0;
  uint8_t raw = wf_raw(m, op->args[1]) | wf_raw(m, op->args[2]) |
                (op->code == WF_OP_SELECT ? 0 : wf_raw(m, op->args[0]));
  bool clamps = op->code == WF_OP_SELECT && wf_is_comparison(op->args[0]->code) &&
                !wf_raw(m, op->args[1]) != !wf_raw(m, op->args[2]);
  if (clamps && wf_depends(m->facts, op->args[wf_raw(m, op->args[1]) ? 2 : 1]) & WF_ON_THREAD) return 0;
  if (op->code == WF_OP_OPAQUE)
    raw |= wf_depends(m->facts, op) & WF_ON_THREAD ? WF_RAW_VARYING : WF_RAW_UNIFORM;
  return raw;
}

// A hash is meant to wrap, but it multiplies data, or by a large constant.
static bool overflows(const wf_machine *m, const wf_op *op, uint32_t thread) {
  if (op->code != WF_OP_MUL || op->bits != 32 ||
      (wf_depends(m->facts, op) & (WF_ON_ARGUMENT | WF_ON_DATA)) != WF_ON_ARGUMENT)
    return false;
  int64_t a = wf_signed(wf_get(m, op->args[0], thread), 32),
          b = wf_signed(wf_get(m, op->args[1], thread), 32);
  return llabs(a * b) > UINT32_MAX && !(wf_is_constant(op->args[1]) && llabs(b) > UINT16_MAX);
}

static const wf_register *register_of(const wf_machine *m, const wf_op *operand) {
  static const wf_register ZERO;
  return operand ? &m->registers[operand->id] : &ZERO;
}

static void step_arithmetic(wf_machine *m, const wf_op *op, wf_threads threads) {
  wf_register *reg = &m->registers[op->id];
  wf_goal *ways = op->code == WF_OP_SELECT && m->coverage ? m->coverage->choices[op->id] : NULL;
  if (ways) {
    bool taken = wf_get(m, op->args[0], threads.at[0]);
    ways[taken].reached = true;
    wf_make_wish(m, &ways[!taken], op->args[0], threads, !taken);
  }
  reg->raw = raw_result(m, op);
  m->trace->overflowed |= overflows(m, op, WF_LAST(threads));
  const wf_register *in[3] = {register_of(m, op->args[0]), register_of(m, op->args[1]),
                              register_of(m, op->args[2])};
  if (reg->forced || !(in[0]->varies || in[1]->varies || in[2]->varies)) {
    uint64_t value = wf_compute(op->code, op->bits, op->variant, in[0]->scalar, in[1]->scalar, in[2]->scalar);
    wf_set_scalar(m, op, threads, reg->forced ? reg->forced - 1U : value);
    return;
  }
  // Nothing has hoisted the invariant parts out of the program's loops.
  const bool is_current =
      reg->computed_for.at == threads.at && reg->computed_for.count == threads.count &&
      reg->changed_at > WF_MAX(in[0]->changed_at, WF_MAX(in[1]->changed_at, in[2]->changed_at));
  if (is_current) {
    m->trace->steps += threads.count;
    return;
  }
  wf_compute_lanes(m, op, threads, lanes_to_write(m, op, threads));
  reg->computed_for = threads;
}

uint64_t wf_input_value(const wf_machine *m, const wf_op *input, uint64_t key) {
  if (input->is_fixed) {
    const wf_known_argument *known = wf_known_argument_of(m->program, m->launch->known, input);
    return (known->kind == WF_ARGUMENT_BLOCK_SIZE ? m->launch->block[known->value] : known->value) &
           wf_low_mask(input->bits);
  }
  const wf_setting *setting = wf_find_setting(m->launch, input);
  return setting ? setting->value : wf_default_input(m->launch, input, key);
}

uint64_t wf_in_block(wf_machine *m, uint64_t address, uint64_t rank) {
  if (rank >= m->blocks) wf_end(m, WF_END_RANK, (uint32_t)rank);
  return (address & ~(0xFFULL << WF_RANK_SHIFT)) | rank % m->blocks << WF_RANK_SHIFT;
}

static uint64_t leaf_value(wf_machine *m, const wf_op *op, uint32_t thread) {
  uint32_t block = thread / m->stride;
  switch (op->code) {
  case WF_OP_OBJECT:
    return op->object->space == WF_SPACE_SHARED && m->launch->clustered
               ? wf_in_block(m, op->object->base, block)
               : op->object->base;
  case WF_OP_SPECIAL:
    if (op->variant == WF_RING_SLOT) return m->threads[thread].rings[op->number - 1].slot;
    if (op->variant == WF_RING_TURN) return m->threads[thread].rings[op->number - 1].turn;
    return wf_special_value(m->launch, op->variant, block, thread % m->stride);
  case WF_OP_MAP_RANK: {
    // A rank that the inputs choose is one that exists.
    uint64_t rank = wf_get(m, op->args[WF_VALUE], thread) & UINT32_MAX;
    if (wf_depends(m->facts, op->args[WF_VALUE]) & WF_ON_INPUT || !wf_get_or(m, op->guard, thread, 1))
      rank %= m->blocks;
    return wf_in_block(m, wf_get(m, op->args[WF_ADDRESS], thread), rank);
  }
  default: return wf_sample_data(m->launch, op, (uint64_t)op->id << 16 | thread);
  }
}

// They are the same each time, so they are drawn once for all threads.
static void draw_values(wf_machine *m, const wf_op *op) {
  wf_register *reg = &m->registers[op->id];
  if (reg->written) return;
  *reg = (wf_register){.lanes = WF_NEW_ARRAY(m->arena, uint64_t, m->width),
                       .varies = true,
                       .written = true,
                       .raw = WF_RAW_VARYING};
  note_change(m, reg);
  for (uint32_t thread = 0; thread < m->width; ++thread) reg->lanes[thread] = leaf_value(m, op, thread);
  m->trace->steps += m->width;
}

static bool is_alike_in_block(const wf_op *op) {
  return op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_SIZE_X && op->variant <= WF_CLUSTER_SIZE;
}

void wf_step_value(wf_machine *m, const wf_op *op, wf_threads threads) {
  if (wf_is_arithmetic(op->code)) {
    step_arithmetic(m, op, threads);
  } else if (op->code == WF_OP_CONSTANT || op->code == WF_OP_ARGUMENT) {
    wf_set_scalar(m, op, threads,
                  op->code == WF_OP_CONSTANT ? op->number : wf_input_value(m, op, op->number));
  } else if (op->code == WF_OP_ARBITRARY && op->args[0]) {
    wf_set_values(m, op, threads, wf_gather(m, op->args[0], threads, m->buffer));
  } else if (op->code == WF_OP_ARBITRARY) {
    draw_values(m, op);
  } else if (op->code == WF_OP_OBJECT && m->blocks == 1) {
    wf_set_scalar(m, op, threads, op->object->base);
  } else {
    const wf_setting *setting = op->code == WF_OP_SPECIAL ? wf_find_setting(m->launch, op) : NULL;
    uint64_t shift = setting ? setting->value - wf_default_input(m->launch, op, 0) : 0;
    if (is_alike_in_block(op) && threads.at[0] / m->stride == WF_LAST(threads) / m->stride) {
      wf_set_scalar(m, op, threads, leaf_value(m, op, threads.at[0]) + shift);
    } else {
      for (uint32_t i = 0; i < threads.count; ++i) m->buffer[i] = leaf_value(m, op, threads.at[i]) + shift;
      wf_set_values(m, op, threads, m->buffer);
    }
    m->registers[op->id].raw = wf_raw(m, op->args[WF_ADDRESS]);
  }
}

static void read_values(const wf_machine *m, const wf_op *op, wf_threads threads, uint64_t *values) {
  for (uint32_t i = 0; i < threads.count; ++i) values[i] = wf_get(m, op, threads.at[i]);
}

static bool reads_sibling(const wf_op *phi, uint32_t edge) {
  return phi->incoming[edge]->code == WF_OP_PHI && phi->incoming[edge]->block == phi->block;
}

void wf_step_phis(wf_machine *m, const wf_block *block, const wf_block *from, wf_threads threads) {
  if (m->launch->watcher) m->launch->watcher->edge(m->launch->watcher, m, from, block, threads);
  if (!block->phis.count) return;
  uint32_t edge = wf_predecessor_index(block, from), next = 0;
  wf_arena arena = {0};
  WF_VEC(uint64_t *) saved = {0}; // phis are assigned all at once
  WF_EACH (phi, block->phis)
    if (wf_has_part(m->slice, *phi, WF_PART_RUNS) && reads_sibling(*phi, edge)) {
      WF_PUSH(&arena, saved, WF_NEW_ARRAY(&arena, uint64_t, threads.count));
      read_values(m, (*phi)->incoming[edge], threads, WF_LAST(saved));
    }
  WF_EACH (phi, block->phis) {
    if (!wf_has_part(m->slice, *phi, WF_PART_RUNS)) continue;
    const wf_register *source = &m->registers[(*phi)->incoming[edge]->id];
    // A loop counter that starts at a loaded value still steps through its buffers in turn.
    m->registers[(*phi)->id].raw |= source->raw & (wf_is_header(block) ? WF_RAW_VARYING : ~0U);
    if (next < saved.count && reads_sibling(*phi, edge)) {
      wf_set_values(m, *phi, threads, saved.at[next++]);
    } else if (source->varies) {
      wf_set_values(m, *phi, threads, wf_gather(m, (*phi)->incoming[edge], threads, m->buffer));
    } else {
      wf_set_scalar(m, *phi, threads, source->scalar);
    }
  }
  wf_arena_free(&arena);
}
