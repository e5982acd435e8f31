// Why a new wait on a ring ends. For all inputs, the facts show that:
//
//   each thread that signals starts an item just when the waiter comes to the wait       analysis/schedules.c
//   item k goes to slot k % S, and arrives and expects as every other item does          analysis/rings.c
//   each item has the waits that hold the signallers back                                pace.c
//
// So all items are alike, and a whole run shows the rest: that an item's signals add up to one phase, that
// the waiter holds up nobody whom it needs, and that no later phase ends before it has looked.
#include "repair/ring.h"

#include "analysis/schedules.h"
#include "sample/exploration.h"
#include "sample/samples.h"
#include "support/math.h"

enum { MAX_USES = 256, MAX_PART_SIGNALS = 64 };

// The largest that was sampled.
static const unsigned *cluster_of(const wf_survey *survey) {
  static const unsigned ALONE[3] = {1, 1, 1};
  const unsigned *largest = ALONE;
  WF_EACH (sample, survey->samples)
    if (sample->launch->clustered && wf_volume(sample->launch->blocks) > wf_volume(largest))
      largest = sample->launch->blocks;
  return largest;
}

// Everything of the outermost loop that holds the operation, or else all that follows it, has this order or
// more.
static uint32_t earliest_after(const wf_op *op) {
  const wf_loop *loop = op->block->loop;
  while (loop && loop->parent) loop = loop->parent;
  return loop ? loop->header->ops.at[0]->order : op->order;
}

bool wf_is_retried(const wf_planner *planner, const wf_op *wait) {
  const wf_loop *loop = wait->block->loop;
  return loop && (planner->slice->loops[loop->id].spins || planner->slice->loops[loop->id].polls);
}

static bool guards_access(const wf_planner *planner, const wf_crews *crews, const wf_ring_use *use) {
  const wf_op *wait = use->op;
  if (wait->code != WF_OP_MBARRIER_TEST) return false;
  if (!(wait->flags & WF_BLOCKS) && !wf_is_retried(planner, wait)) return false;
  for (uint32_t id = 0; id < planner->facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    if (wf_is_access(op->code) && wf_has_part(planner->slice, op, WF_PART_CHECKED) &&
        op->order >= earliest_after(wait) && wf_crews_meet(&use->crew, &crews->of_blocks[op->block->index]))
      return true;
  }
  return false;
}

const wf_protocol *wf_protocol_in(const wf_planner *planner, const unsigned cluster[3]) {
  wf_protocol *protocol = WF_NEW(planner->arena, wf_protocol);
  protocol->crews = wf_find_crews(planner->arena, planner->terrain.all, cluster);
  WF_EACH (block, planner->program->blocks)
    WF_EACH (op, (*block)->ops) {
      if (!(*op)->args[WF_MBARRIER] || (*op)->flags & WF_INSERTED) continue;
      wf_ring_use use = {*op, .crew = wf_crew_of(protocol->crews, *op)};
      if (!wf_has_members(&use.crew)) continue;
      if (protocol->uses.count < MAX_USES) use.ring = wf_ring_of(protocol->crews, *op, &use.is_remote);
      use.guards_access = guards_access(planner, protocol->crews, &use);
      WF_PUSH(planner->arena, protocol->uses, use);
    }
  return protocol;
}

const wf_protocol *wf_read_protocol(wf_planner *planner) {
  if (!planner->protocol) planner->protocol = wf_protocol_in(planner, cluster_of(planner->plan->survey));
  return planner->protocol;
}

bool wf_is_all_rehearsed(const wf_planner *planner, const wf_protocol *protocol) {
  const wf_survey *survey = planner->plan->survey;
  for (uint32_t id = 0; id < planner->facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    if (op->code == WF_OP_EXIT || op->code == WF_OP_UNKNOWN) return false;
    const unsigned roles = wf_handshake_of(&planner->slice->handshakes, op);
    if (!op->block || !(wf_spans_warps(op) || roles & ~(WF_AWAITS_REGISTERS | WF_FREES_REGISTERS))) continue;
    const wf_crew crew = wf_crew_of(protocol->crews, op);
    if (!wf_has_members(&crew)) continue;
    if (wf_is_unchecked_wait(planner, op) ||
        (!wf_is_rehearsed(survey, op) && wf_is_unsampled(survey, op->block)))
      return false;
  }
  return survey->has_whole_run;
}

bool wf_holds_up_registers(const wf_planner *planner, const wf_crews *crews, const wf_op *place) {
  WF_EACH (op, planner->program->ops)
    if (wf_handshake_of(&planner->slice->handshakes, *op) & WF_FREES_REGISTERS &&
        (*op)->order >= place->order &&
        wf_crews_meet(&crews->of_blocks[(*op)->block->index], &crews->of_blocks[place->block->index]))
      return true;
  return false;
}

const wf_block *wf_block_before(const wf_planner *planner, const wf_block *block) {
  const wf_block *before = block;
  do before = wf_flow_of(&planner->facts->flow, before)->dominator;
  while (before && !wf_loop_contains(before->loop, block));
  return before;
}

const wf_block *wf_step_with(const wf_planner *planner, const wf_protocol *protocol, const wf_block *block,
                             const wf_block *other) {
  while (block && !wf_run_in_step(protocol->crews, block, other)) block = wf_block_before(planner, block);
  return block;
}

static bool arrives(const wf_ring_use *use) {
  const wf_op *count = use->op->args[WF_COUNT];
  return wf_is_signal(use) && use->op->code != WF_OP_ASYNC_COPY && !(wf_is_constant(count) && !count->number);
}

const wf_block *wf_find_step(const wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                             const wf_block *block) {
  for (; block; block = wf_block_before(planner, block))
    WF_EACH (use, protocol->uses)
      if (arrives(use) && wf_rings_meet(use->ring, ring) &&
          wf_step_with(planner, protocol, use->op->block, block))
        return block;
  return NULL;
}

typedef struct proof {
  wf_arena arena;
  const wf_planner *planner;
  const wf_protocol *protocol;
  wf_ring ring;
  const wf_ops *places;
  WF_VEC(const wf_ring_use *) signals;
  uint32_t least_threads;
  bool is_remote, multicasts, has_hidden_copy, expects_bytes, is_initialised;
} proof;

static bool may_touch(const proof *self, const wf_ring_use *use) {
  if (use->ring.object) return wf_rings_meet(use->ring, self->ring);
  const wf_object_set *objects = wf_pointees(self->planner->facts, use->op->args[WF_MBARRIER]);
  return wf_set_is_empty(objects) || wf_set_has(objects, self->ring.object);
}

// Once, before all else, and with the same count in every launch.
static bool is_plain_start(const proof *self, const wf_op *init) {
  const wf_facts *facts = self->planner->facts;
  WF_EACH (place, *self->places) {
    if (init->order >= earliest_after(*place)) return false;
    const unsigned own_control = wf_control_of(facts, init) & ~wf_control_of(facts, *place);
    if (own_control & (WF_ON_INPUT | WF_ON_KNOWN)) return false;
  }
  return wf_lifelong_values(self->protocol->crews, init->args[WF_COUNT]) &&
         !(wf_depends(facts, init->args[WF_MBARRIER]) & (WF_ON_INPUT | WF_ON_KNOWN));
}

static bool multicasts_tensor(const wf_op *op) { return op->flags & WF_TENSOR_MAP && op->args[WF_MASK]; }

// Returns false for a use that the proof does not cover.
static bool take_use(proof *self, const wf_ring_use *use) {
  const wf_op *op = use->op;
  if (op->code == WF_OP_MBARRIER_TEST) return true;
  if (op->code == WF_OP_MBARRIER_INIT) return self->is_initialised = is_plain_start(self, op);
  if (!wf_is_signal(use) || !use->ring.object || op->flags & (WF_WORK_TICKET | WF_DROPS) ||
      !wf_is_rehearsed(self->planner->plan->survey, op))
    return false;
  self->is_remote |= use->is_remote;
  self->multicasts |= multicasts_tensor(op);
  self->has_hidden_copy |= (op->flags & WF_TENSOR_MAP) != 0;
  self->expects_bytes |= op->code == WF_OP_MBARRIER_ARRIVE && op->args[WF_VALUE];
  WF_PUSH(&self->arena, self->signals, use);
  return self->signals.count <= MAX_PART_SIGNALS;
}

static wf_crew all_signallers(const proof *self) {
  wf_crew all = {0};
  WF_EACH (use, self->signals)
    for (unsigned rank = 0; rank < WF_MAX_BLOCKS; ++rank)
      all.in[rank] = wf_union_of(&all.in[rank], &(*use)->crew.in[rank]);
  return all;
}

// The run must have had all the threads that signal, and so must every launch that waits. Threads below a
// waiter exist.
static bool count_threads(proof *self, const wf_crew *signallers) {
  const wf_planner *planner = self->planner;
  const wf_thread_set threads = wf_threads_of(signallers),
                      waiters =
                          wf_threads_of(&self->protocol->crews->of_blocks[self->places->at[0]->block->index]);
  const uint32_t last = wf_last_thread(&threads);
  if (!planner->terrain.all->shape_is_known && last > wf_next_thread(&waiters, 0))
    self->least_threads = last + 1;
  return last < wf_volume(planner->plan->survey->samples.at[0].launch->block);
}

// Gives the part one start for each place: the latest block in step with it that comes before the signals
// there. Returns false if a place has none, or if not all the members come to it.
static bool find_starts(proof *self, wf_ring_part *part) {
  const wf_planner *planner = self->planner;
  const wf_block **starts = WF_NEW_ARRAY(&self->arena, const wf_block *, self->places->count);
  WF_EACH (signal, part->signals) {
    const wf_block *nearest = NULL;
    uint32_t site = 0;
    for (uint32_t i = 0; i < self->places->count; ++i) {
      const wf_block *step =
          wf_step_with(planner, self->protocol, (*signal)->block, self->places->at[i]->block);
      if (!step || (nearest && step->index <= nearest->index)) continue;
      nearest = step;
      site = i;
    }
    if (!nearest) return false;
    while (nearest && starts[site] && !wf_dominates(&planner->facts->flow, nearest, starts[site]))
      nearest = wf_block_before(planner, nearest);
    starts[site] = wf_step_with(planner, self->protocol, nearest, self->places->at[site]->block);
    if (!starts[site]) return false;
  }
  for (uint32_t i = 0; i < self->places->count; ++i) {
    if (!starts[i]) return false;
    for (uint32_t rank = 0; rank < WF_MAX_BLOCKS; ++rank)
      if (!wf_is_subset(&part->crew.in[rank], &self->protocol->crews->of_blocks[starts[i]->index].in[rank]))
        return false;
    WF_PUSH(&self->arena, part->starts, planner->program->blocks.at[starts[i]->index]);
  }
  return true;
}

// A bit for each signal that the thread runs.
static uint64_t signals_of(const proof *self, uint32_t rank, uint32_t thread) {
  uint64_t bits = 0;
  for (uint32_t i = 0; i < self->signals.count; ++i)
    bits |= (uint64_t)wf_has_thread(&self->signals.at[i]->crew.in[rank], thread) << i;
  return bits;
}

static bool part_goes_round(proof *self, uint64_t bits) {
  const wf_crews *crews = self->protocol->crews;
  wf_ring_part part = {.ring = self->ring};
  for (uint32_t i = 0; i < crews->ranks * crews->threads; ++i)
    if (signals_of(self, i / crews->threads, i % crews->threads) == bits)
      wf_add_thread(&part.crew.in[i / crews->threads], i % crews->threads);
  part.is_served = self->multicasts;
  for (uint32_t i = 0; i < self->signals.count; ++i) {
    if (!(bits >> i & 1)) continue;
    WF_PUSH(&self->arena, part.signals, self->signals.at[i]->op);
    part.is_served &= !multicasts_tensor(self->signals.at[i]->op);
  }
  return find_starts(self, &part) && wf_goes_round(crews, &part);
}

static bool all_parts_go_round(proof *self) {
  const wf_crews *crews = self->protocol->crews;
  wf_map done = {0};
  for (uint32_t i = 0; i < crews->ranks * crews->threads; ++i) {
    const uint64_t bits = signals_of(self, i / crews->threads, i % crews->threads);
    if (bits && !(*wf_map_slot(&self->arena, &done, bits - 1))++ && !part_goes_round(self, bits))
      return false;
  }
  return done.count != 0;
}

static bool prove(proof *self) {
  WF_EACH (use, self->protocol->uses)
    if (may_touch(self, use) && !take_use(self, use)) return false;
  if (!self->is_initialised || (self->has_hidden_copy && !self->expects_bytes)) return false;
  WF_EACH (place, *self->places)
    if (self->is_remote && !wf_is_in_step_in_cluster(self->protocol->crews, (*place)->block)) return false;
  const wf_crew signallers = all_signallers(self);
  WF_EACH (place, *self->places)
    if (!wf_keep_pace(self->planner, self->protocol, &signallers, (*place)->block)) return false;
  return count_threads(self, &signallers) && all_parts_go_round(self);
}

bool wf_ends_a_phase_for_each(const wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                              const wf_ops *places, uint32_t *least_threads) {
  proof self = {.planner = planner, .protocol = protocol, .ring = ring, .places = places};
  const bool holds = prove(&self);
  *least_threads = self.least_threads;
  wf_arena_free(&self.arena);
  return holds;
}

// The most phases that one of the ring's mbarriers has ended.
static uint32_t count_turns(const wf_trace *trace, wf_ring ring) {
  uint32_t turns = 0;
  WF_EACH (event, trace->events) {
    const wf_phase *phase = event->phase;
    if (phase && phase->mbarrier == ring.object && wf_ring_holds(ring, phase->offset))
      turns = WF_MAX(turns, phase->number + 1);
  }
  return turns;
}

bool wf_rehearse_wait(wf_planner *planner, const wf_repair *repair, wf_ring ring, const unsigned *cluster) {
  wf_survey *survey = planner->plan->survey;
  uint32_t wanted = 1;
  WF_EACH (wait, repair->ops)
    if ((*wait)->block->loop && wf_control_of(planner->facts, *wait) & WF_ON_INPUT) wanted = 2;
  bool is_shown = false, ends = true;
  // The samples themselves have been seen to end already.
  for (uint32_t i = 0; i < survey->samples.count && ends && (cluster || !is_shown); ++i) {
    if (survey->samples.at[i].purpose > WF_PURPOSE_PATHS) continue;
    wf_arena scratch = {0};
    wf_launch launch = *survey->samples.at[i].launch;
    if (cluster) memcpy(launch.blocks, cluster, sizeof launch.blocks);
    wf_trace *trace = wf_run(&scratch, survey->slice, &launch, NULL, WF_MAX_RUN_STEPS);
    survey->steps += trace->steps;
    ends = wf_still_ends(&survey->samples.at[i], trace);
    is_shown |= !trace->cut_handshakes && count_turns(trace, ring) >= wanted;
    wf_arena_free(&scratch);
  }
  return is_shown && ends;
}
