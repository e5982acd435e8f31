// What a hand-over between blocks needs, by the letter of the memory model:
//
//   partial[t] = v;                          if (t == 0) {
//   __syncthreads();                           while (flag == 0) {}
//   if (t == 0) {                              __threadfence();
//     __threadfence();                       }
//     flag = 1;                              __syncthreads();
//   }                                        v = partial[t];
//
// Experts also let every writer fence before the barrier, let the readers fence after theirs, or read past
// the cache with no fence. That is accepted until some hand-over of the kernel needs a repair. A user's fence
// or barrier counts if it stands between the two ends and has the right threads, since its guard is often the
// same as theirs in a way that no analysis of paths would see.
#include "repair/planner.h"

#include "analysis/block_handovers.h"
#include "sample/samples.h"
#include "support/math.h"

typedef struct fencer {
  wf_planner *planner;
  const wf_launch *launch;      // whose block the threads are numbered in
  const wf_uniformity *threads; // in that block
  bool is_strict;
  wf_hazards left;
} fencer;

// One half of a hand-over.
typedef struct stretch {
  const wf_block_handover *handover;
  bool releases;
  const wf_op *from, *until;
  const wf_op *flag, *data; // the same two
  const wf_loop *carrier;
} stretch;

static stretch stretch_of(const wf_block_handover *handover, bool releases) {
  stretch s = {handover, releases, handover->wait, handover->read, handover->wait, handover->read, NULL};
  if (releases)
    s = (stretch){handover, true, handover->write, handover->signal, handover->signal, handover->write, NULL};
  if (s.from->order < s.until->order) return s;
  for (s.carrier = s.from->block->loop; !wf_loop_contains(s.carrier, s.until->block);)
    s.carrier = s.carrier->parent;
  return s;
}

static const wf_thread_set *threads_at(const fencer *self, const wf_op *op) {
  return &wf_audience_of(self->threads, op->block)->threads;
}

static bool share_a_thread(const wf_thread_set *a, const wf_thread_set *b) {
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    if (a->lanes[warp] & b->lanes[warp]) return true;
  return false;
}

// An address that all threads share is accessed by one of them, picked in a way that may be hidden.
static bool speaks_for(const fencer *self, const wf_op *op, const wf_op *access) {
  const wf_facts *facts = self->planner->facts;
  unsigned depends = wf_depends(facts, access->args[WF_ADDRESS]) | wf_depends(facts, access->args[WF_SOURCE]);
  return depends & WF_ON_THREAD ? wf_is_subset(threads_at(self, access), threads_at(self, op))
                                : share_a_thread(threads_at(self, access), threads_at(self, op));
}

static bool is_per_warp(const fencer *self, const stretch *s) {
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    if (threads_at(self, s->data)->lanes[warp] && !threads_at(self, s->flag)->lanes[warp]) return false;
  return true;
}

static bool makes_threads_meet(const fencer *self, const stretch *s, const wf_op *op) {
  if (wf_spans_warps(op) || op->flags & WF_MAY_SYNCHRONISE) return true;
  bool is_in_warp = op->code == WF_OP_WARP_BARRIER || (wf_is_exchange(op->code) && !self->is_strict);
  return is_in_warp && (is_per_warp(self, s) || self->launch->origin == WF_ORIGIN_GUESS);
}

static bool reaches_other_blocks(const fencer *self, const wf_op *op) {
  return op->reach == WF_REACH_CLUSTER ? self->planner->slice->uses_cluster : op->reach != WF_REACH_BLOCK;
}

static bool is_fence(const fencer *self, const stretch *s, const wf_op *op) {
  if (op->flags & WF_MAY_SYNCHRONISE) return true;
  if (op->code != WF_OP_FENCE || op->variant != WF_FENCE_MEMORY || !reaches_other_blocks(self, op))
    return false;
  if ((op->flags & (WF_ACQUIRE | WF_RELEASE)) == (s->releases ? WF_ACQUIRE : WF_RELEASE)) return false;
  const wf_flow *flow = &self->planner->facts->flow;
  return !(op->flags & WF_INSERTED) || wf_dominates(flow, op->block, s->until->block) ||
         wf_post_dominates(flow, op->block, s->from->block);
}

// The fences and meetings of a stretch, in the order in which they run.
static wf_ops find_steps(const fencer *self, wf_arena *arena, const stretch *s) {
  const wf_blocks *blocks = &self->planner->program->blocks;
  wf_ops steps = {0};
  const wf_block *block = s->from->block;
  for (uint32_t index = wf_index_in_block(s->from) + 1;; ++index) {
    while (index == block->ops.count) {
      block = s->carrier && block == s->carrier->last ? s->carrier->header : blocks->at[block->index + 1];
      index = 0;
    }
    wf_op *op = block->ops.at[index];
    if (op == s->until) return steps;
    if (is_fence(self, s, op) || makes_threads_meet(self, s, op)) WF_PUSH(arena, steps, op);
  }
}

typedef struct state {
  bool needs_meeting, has_meeting;
  bool by_the_letter, by_practice; // it is fenced
  const wf_op *fence;              // the last of the flag's own thread, or null
} state;

static void judge_release(const fencer *self, const stretch *s, const wf_ops *steps, state *found) {
  bool writers_have_fenced = false;
  WF_EACH (op, *steps) {
    if (makes_threads_meet(self, s, *op)) found->has_meeting = true;
    if (makes_threads_meet(self, s, *op) || !found->needs_meeting) found->by_practice |= writers_have_fenced;
    if (!is_fence(self, s, *op)) continue;
    writers_have_fenced |= speaks_for(self, *op, s->data);
    found->by_practice |= writers_have_fenced && !found->needs_meeting;
    if (!speaks_for(self, *op, s->flag)) continue;
    found->fence = *op;
    found->by_the_letter |= found->has_meeting || !found->needs_meeting;
  }
  found->by_the_letter |= s->flag->flags & WF_RELEASE && reaches_other_blocks(self, s->flag);
}

static void judge_acquire(const fencer *self, const stretch *s, const wf_ops *steps, state *found) {
  bool has_fenced = s->flag->flags & WF_ACQUIRE && reaches_other_blocks(self, s->flag);
  found->by_practice = wf_reads_afresh(s->data);
  WF_EACH (op, *steps) {
    if (is_fence(self, s, *op)) {
      found->by_practice = true;
      has_fenced |= speaks_for(self, *op, s->flag);
    }
    if (!makes_threads_meet(self, s, *op)) continue;
    found->has_meeting = true;
    found->by_the_letter |= has_fenced;
  }
  found->by_the_letter |= has_fenced && !(found->needs_meeting && found->has_meeting);
  // A ticket reaches the other threads somehow, and a race on the way is found like any other.
  found->has_meeting |= !s->handover->poll;
}

static state judge(const fencer *self, const stretch *s) {
  wf_arena arena = {0};
  const wf_ops steps = find_steps(self, &arena, s);
  state found = {.needs_meeting = !speaks_for(self, s->flag, s->data)};
  (s->releases ? judge_release : judge_acquire)(self, s, &steps, &found);
  wf_arena_free(&arena);
  return found;
}

static bool lacks_meeting(state found) { return found.needs_meeting && !found.has_meeting; }
static bool lacks_fence(const fencer *self, state found) {
  return !found.by_the_letter && (self->is_strict || !found.by_practice);
}

static uint32_t first_thread(const fencer *self, const wf_op *op) {
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    if (threads_at(self, op)->lanes[warp])
      return warp * WF_WARP_SIZE + (uint32_t)__builtin_ctz(threads_at(self, op)->lanes[warp]);
  return 0;
}

static wf_hazard hazard_of(const fencer *self, const stretch *s, wf_handover_lack lack) {
  const wf_block_handover *h = s->handover;
  uint32_t reader = wf_block_stride(self->launch) + first_thread(self, h->read);
  return (wf_hazard){
      .first = {h->write, wf_written_pointer(h->write), h->object, 0, first_thread(self, h->write), true},
      .second = {h->read, wf_read_pointer(h->read), h->object, 0, reader, false},
      .launch = self->launch,
      .lack = WF_LACK_EDGE,
      .queue = WF_QUEUES,
      .scope = WF_SCOPE_GRID,
      .from = s->from,
      .until = s->until,
      .carrier = s->carrier,
      .handover = lack};
}

static void note(fencer *self, wf_repair *repair, wf_hazard hazard) {
  if (repair)
    WF_PUSH(self->planner->arena, repair->mends, hazard);
  else
    wf_add_hazard(self->planner->arena, &self->left, &hazard);
}

// The usual rules say where a barrier is safe, and the samples are run again with it.
static wf_repair *place_barrier(const fencer *self, const stretch *s, const wf_op *until) {
  wf_planner *planner = self->planner;
  wf_hazard gap = hazard_of(self, s, WF_HANDOVER_NONE);
  gap.until = until;
  if (s->from->order < until->order) gap.carrier = NULL;
  gap.scope = is_per_warp(self, s) ? WF_SCOPE_WARP : WF_SCOPE_BLOCK;
  gap.traits = gap.scope == WF_SCOPE_WARP ? WF_TRAIT_RELAYED : 0;
  wf_hazards ends = {0};
  WF_EACH (hazard, planner->plan->seen.list) wf_add_hazard(planner->arena, &ends, hazard);
  wf_add_hazard(planner->arena, &ends, &gap);
  planner->round_start = planner->plan->repairs.count;
  wf_repair *repair =
      wf_survey_terrain(planner, &ends) ? wf_place_barrier(planner, &gap, &(wf_hazards){0}) : NULL;
  if (!repair || wf_recheck_kernel(planner->plan->survey, planner->arena, &ends) == WF_RECHECK_DONE)
    return repair;
  wf_withdraw(planner->program, repair);
  return NULL;
}

static void mend_meeting(fencer *self, const stretch *s) {
  const state found = judge(self, s);
  if (!lacks_meeting(found)) return;
  // Before the signalling thread's fence, that one serves for all.
  wf_repair *repair =
      found.fence && !(found.fence->flags & WF_INSERTED) ? place_barrier(self, s, found.fence) : NULL;
  if (!repair) repair = place_barrier(self, s, s->until);
  note(self, repair, hazard_of(self, s, s->releases ? WF_HANDOVER_GATHER : WF_HANDOVER_SPREAD));
}

static const wf_op *first_place(const wf_block *block, uint32_t index) {
  while (index < block->ops.count && !(block->ops.at[index]->flags & WF_PLACE)) ++index;
  return index < block->ops.count ? block->ops.at[index] : NULL;
}

// The first block on the way to the read that only a successful wait leads to, or null.
static const wf_block *find_success(const wf_flow *flow, const stretch *s) {
  const wf_block *found = NULL, *wait = s->flag->block;
  if (s->carrier || !wf_dominates(flow, wait, s->data->block)) return NULL;
  for (const wf_block *block = s->data->block; block != wait; block = wf_flow_of(flow, block)->dominator)
    if (!wf_post_dominates(flow, block, wait) && wf_loop_contains(block->loop, wait) && first_place(block, 0))
      found = block;
  return found;
}

// Once the wait is over, and in its thread.
static const wf_op *place_after_wait(const fencer *self, const stretch *s, state found) {
  const wf_flow *flow = &self->planner->facts->flow;
  const wf_loop *poll = s->handover->poll;
  bool is_in_poll = poll && wf_loop_contains(poll, s->data->block);
  const wf_block *success = (is_in_poll || !poll) && !found.needs_meeting ? find_success(flow, s) : NULL;
  if (success) return first_place(success, 0);
  const wf_block *block = s->flag->block;
  const wf_op *place = poll && !is_in_poll ? NULL : first_place(block, wf_index_in_block(s->flag) + 1);
  while (!place && (block = wf_flow_of(flow, block)->post_dominator))
    if (!poll || is_in_poll || !wf_loop_contains(poll, block)) place = first_place(block, 0);
  bool is_in_time = place && (s->carrier || place->order <= s->data->order);
  // A loop with several ways out fences each attempt.
  return is_in_time ? place : first_place(s->flag->block, wf_index_in_block(s->flag) + 1);
}

static void mend_fence(fencer *self, const stretch *s) {
  const state found = judge(self, s);
  if (!lacks_fence(self, found) || lacks_meeting(found)) return;
  const wf_op *place = s->releases ? wf_place_at(s->flag) : place_after_wait(self, s, found);
  wf_repair *repair = NULL;
  WF_EACH (known, self->planner->plan->repairs)
    if ((*known)->place == place && (*known)->remedy == WF_REMEDY_FENCE && (*known)->mends.at[0].handover)
      repair = *known;
  if (place && !repair) {
    wf_op *fence = wf_draft_op(self->planner, WF_OP_FENCE, WF_FENCE_MEMORY, 0);
    fence->reach = s->flag->reach == WF_REACH_SYSTEM ? WF_REACH_SYSTEM : WF_REACH_DEVICE;
    repair = wf_begin_repair(self->planner, WF_REMEDY_FENCE, place);
    wf_add_to_repair(self->planner, repair, fence, place);
  }
  note(self, repair, hazard_of(self, s, s->releases ? WF_HANDOVER_RELEASE : WF_HANDOVER_ACQUIRE));
}

// No fence orders ld.global.nc, or makes a flag of the block's scope one for others.
static void mend_operations(fencer *self, const stretch *s) {
  if (!reaches_other_blocks(self, s->flag))
    note(self, NULL, hazard_of(self, s, s->releases ? WF_HANDOVER_SIGNAL_SCOPE : WF_HANDOVER_WAIT_SCOPE));
  if (s->releases || !(s->data->flags & WF_NON_COHERENT)) return;
  wf_hazard hazard = hazard_of(self, s, WF_HANDOVER_COHERENCE);
  hazard.lack = WF_LACK_COHERENCE;
  note(self, wf_place_wait_or_fence(self->planner, &hazard), hazard);
}

typedef WF_VEC(stretch) stretches;

// The block of the main sample is the best guess at who writes and who signals.
static void choose_block(fencer *self) {
  wf_planner *planner = self->planner;
  const wf_survey *survey = planner->plan->survey;
  wf_program *program = wf_copy(planner->arena, planner->program, sizeof *program);
  wf_facts *facts = wf_copy(planner->arena, planner->facts, sizeof *facts);
  wf_launch *launch = WF_NEW(planner->arena, wf_launch);
  *launch =
      (wf_launch){.block = {wf_max_threads(program), 1, 1}, .blocks = {2, 1, 1}, .origin = WF_ORIGIN_GUESS};
  if (survey->samples.count) {
    memcpy(launch->block, survey->samples.at[0].launch->block, sizeof launch->block);
    launch->origin = survey->samples.at[0].launch->origin;
  }
  if (!program->annotations.block[0]) memcpy(program->annotations.block, launch->block, sizeof launch->block);
  memcpy(launch->block, program->annotations.block, sizeof launch->block);
  facts->program = program;
  self->launch = launch;
  self->threads = wf_analyse_uniformity(planner->arena, facts, &facts->flow, &planner->distrust);
}

void wf_mend_block_handovers(wf_planner *planner) {
  const wf_block_handovers all = wf_find_block_handovers(planner->arena, planner->facts);
  if (!all.releases.count) return;
  fencer self = {.planner = planner, .is_strict = planner->plan->survey->rules.strict};
  choose_block(&self);
  stretches halves = {0};
  WF_EACH (handover, all.releases) WF_PUSH(planner->arena, halves, stretch_of(handover, true));
  WF_EACH (handover, all.acquires) WF_PUSH(planner->arena, halves, stretch_of(handover, false));
  bool is_broken = false;
  WF_EACH (half, halves) {
    const state found = judge(&self, half);
    is_broken |= lacks_meeting(found) || lacks_fence(&self, found);
  }
  self.is_strict |= is_broken;
  WF_EACH (half, halves) mend_operations(&self, half);
  WF_EACH (half, halves) mend_meeting(&self, half);
  WF_EACH (half, halves) mend_fence(&self, half);
  WF_EACH (hazard, self.left.list) wf_add_hazard(planner->arena, &planner->plan->left, hazard);
}
