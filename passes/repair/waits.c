// Completion waits and fences. They involve no other thread, so they go just before the hand-over that needs
// them, which leaves as much in flight as is right. An inserted commit only makes the user's groups older, so
// each of the user's waits covers at least what it did.
#include "repair/planner.h"

#include "support/math.h"

enum { WARPGROUP_LEVEL = WF_LEVEL_WARP + 2 };

static bool needs_whole_warp(const wf_hazard *hazard) {
  return hazard->lack == WF_LACK_WAIT && hazard->queue >= WF_QUEUE_WGMMA;
}

// A wait counts commits, and a fence must follow the barrier that it belongs to.
static bool blocks_hoisting(const wf_hazard *hazard, const wf_op *op) {
  if (hazard->lack == WF_LACK_WAIT) return op->code == WF_OP_COMMIT && op->variant == hazard->queue;
  return hazard->lack == WF_LACK_FENCE_AFTER && wf_spans_warps(op);
}

static bool can_hoist_to(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place) {
  const wf_block *until = hazard->until->block;
  if (place->order > hazard->until->order || !wf_dominates(&planner->facts->flow, place->block, until))
    return false;
  for (uint32_t i = place->block->index; i <= until->index; ++i)
    WF_EACH (op, planner->program->blocks.at[i]->ops)
      if ((*op)->order >= place->order && (*op)->order < hazard->until->order && blocks_hoisting(hazard, *op))
        return false;
  return true;
}

// An aligned wait needs the whole warp, and that of wgmma the whole warpgroup. They all run the operation
// that is waited for, and so they run whatever is sure to follow that.
static bool suits(const wf_planner *planner, const wf_hazard *hazard, const wf_op *place) {
  if (!needs_whole_warp(hazard)) return true;
  unsigned level = hazard->queue == WF_QUEUE_WGMMA ? WARPGROUP_LEVEL : WF_LEVEL_WARP;
  if (wf_audience_of(planner->terrain.all, place->block)->level >= level) return true;
  const wf_flow *flow = &planner->facts->flow;
  // They all run its commit too, which may stand outside an unrolled loop of operations.
  const wf_op *issue = hazard->from->code == WF_OP_COMMIT ? hazard->from : hazard->first.op;
  return !issue->guard && place->block->loop == issue->block->loop &&
         wf_dominates(flow, issue->block, place->block) &&
         wf_post_dominates(flow, place->block, issue->block);
}

static bool holds(const wf_block *block, wf_opcode code, wf_queue queue) {
  WF_EACH (op, block->ops)
    if ((*op)->code == code && (*op)->variant == queue && !((*op)->flags & WF_INSERTED)) return true;
  return false;
}

// Whether the block holds nothing of the user's.
static bool is_bare_edge(const wf_block *block) {
  WF_EACH (op, block->ops)
    if (!((*op)->flags & WF_INSERTED) && (*op)->code != WF_OP_EDGE && (*op)->code != WF_OP_BRANCH)
      return false;
  return true;
}

// A pipeline's own wait falls short when its last iterations commit nothing. A wait on the arm that skips the
// commit leaves the other iterations pipelined.
static const wf_op *find_skipped_commit(const wf_planner *planner, const wf_hazard *hazard) {
  const wf_flow *flow = &planner->facts->flow;
  bool waits = false;
  for (const wf_block *block = hazard->until->block; block && block->loop == hazard->until->block->loop;
       block = wf_flow_of(flow, block)->dominator) {
    bool commits = false;
    WF_EACH (member, wf_flow_of(flow, block)->region) commits |= holds(*member, WF_OP_COMMIT, hazard->queue);
    WF_EACH (arm, block->successors) {
      bool empty = is_bare_edge(*arm);
      if (waits && commits && empty && (*arm)->successors.count == 1 &&
          (*arm)->successors.at[0] == wf_flow_of(flow, block)->post_dominator)
        return wf_place_at(wf_terminator(*arm));
    }
    waits |= holds(block, WF_OP_WAIT, hazard->queue);
  }
  return NULL;
}

static const wf_op *place_in_tail(const wf_planner *planner, const wf_hazard *hazard) {
  // A loop of one iteration is all tail, and what it lacks was issued before it.
  const wf_loop *loop = hazard->until->block->loop;
  bool is_carried = hazard->carrier ? hazard->carrier == loop : !wf_loop_contains(loop, hazard->from->block);
  bool pipelined = hazard->lack == WF_LACK_WAIT && is_carried && !needs_whole_warp(hazard);
  return pipelined ? find_skipped_commit(planner, hazard) : NULL;
}

static const wf_op *choose_place(wf_planner *planner, const wf_hazard *hazard, wf_remedy remedy,
                                 unsigned form) {
  const wf_op *skip = place_in_tail(planner, hazard);
  if (skip && !wf_was_tried(planner, skip, remedy, form)) return skip;
  const wf_op *best = hazard->until->flags & WF_INSERTED ? hazard->until : wf_place_at(hazard->until);
  if (best && (!suits(planner, hazard, best) || wf_was_tried(planner, best, remedy, form))) best = NULL;
  wf_arena arena = {0};
  wf_ops places = wf_places_for(&arena, planner, hazard);
  WF_EACH (place, places) {
    bool shallower = !best || wf_loop_depth((*place)->block->loop) < wf_loop_depth(best->block->loop);
    bool reaches = can_hoist_to(planner, hazard, *place) || (!best && needs_whole_warp(hazard));
    if (shallower && reaches && suits(planner, hazard, *place) &&
        !wf_was_tried(planner, *place, remedy, form))
      best = *place;
  }
  wf_arena_free(&arena);
  return best;
}

static wf_op *draft(wf_planner *planner, const wf_hazard *hazard) {
  bool global = hazard->first.object->space == WF_SPACE_GLOBAL;
  switch (hazard->lack) {
  case WF_LACK_PROXY_FENCE:
    return wf_draft_op(planner, WF_OP_FENCE, WF_FENCE_PROXY,
                       global                              ? WF_GLOBAL_ONLY
                       : hazard->scope == WF_SCOPE_CLUSTER ? 0
                                                           : WF_SHARED_ONLY);
  case WF_LACK_FENCE_BEFORE: return wf_draft_op(planner, WF_OP_FENCE, WF_FENCE_BEFORE_SYNC, 0);
  case WF_LACK_FENCE_AFTER: return wf_draft_op(planner, WF_OP_FENCE, WF_FENCE_AFTER_SYNC, 0);
  default: break;
  }
  bool commits = hazard->traits & WF_TRAIT_UNCOMMITTED || hazard->queue >= WF_QUEUE_TENSOR_LOAD;
  // A block that exits needs only its memory to have been read.
  bool reads_only = hazard->queue == WF_QUEUE_BULK && !hazard->first.writes;
  wf_op *wait = wf_draft_op(planner, WF_OP_WAIT, hazard->queue,
                            (commits ? WF_COMMITS : 0) | (reads_only ? WF_READS_ONLY : 0));
  wait->args[WF_COUNT] = wf_draft_constant(planner, commits ? 0 : hazard->pending);
  return wait;
}

static bool is_like(const wf_op *a, const wf_op *b) {
  return a->code == b->code && a->variant == b->variant && (a->code == WF_OP_WAIT || a->flags == b->flags);
}

// One that is there already is made to wait for this hazard too, and its strength only ever rises.
static bool strengthen(wf_op *known, const wf_op *wanted) {
  if (known->code != WF_OP_WAIT) return false;
  uint32_t flags = (known->flags | (wanted->flags & WF_COMMITS)) & (wanted->flags | ~WF_READS_ONLY);
  uint64_t pending = WF_MIN(known->args[WF_COUNT]->number, wanted->args[WF_COUNT]->number);
  bool changed = flags != known->flags || pending != known->args[WF_COUNT]->number;
  known->flags = flags;
  known->args[WF_COUNT]->number = pending;
  return changed;
}

static wf_repair *reuse(wf_planner *planner, const wf_hazard *hazard, const wf_op *wanted) {
  for (uint32_t i = 0; i < planner->plan->repairs.count; ++i) {
    wf_repair *repair = planner->plan->repairs.at[i];
    if (repair->withdrawn || !repair->ops.count || !is_like(repair->ops.at[0], wanted)) continue;
    const wf_op *op = repair->ops.at[0];
    bool same_place = op->order == hazard->until->order && op->block == hazard->until->block;
    bool is_in_tail = i >= planner->round_start && repair->place == place_in_tail(planner, hazard);
    if (!same_place && !is_in_tail &&
        !(wf_covers(planner, hazard, repair->place) && can_hoist_to(planner, hazard, repair->place)))
      continue;
    if (strengthen(repair->ops.at[0], wanted) || i >= planner->round_start) return repair;
  }
  return NULL;
}

wf_repair *wf_place_wait_or_fence(wf_planner *planner, const wf_hazard *hazard) {
  if (hazard->lack == WF_LACK_SIGNAL) return wf_await_bulk_load(planner, hazard);
  if (hazard->lack == WF_LACK_COHERENCE) {
    WF_EACH (known, planner->plan->repairs)
      if ((*known)->remedy == WF_REMEDY_COHERENT_LOAD && (*known)->place == hazard->until &&
          !(*known)->withdrawn)
        return *known;
    wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_COHERENT_LOAD, hazard->until);
    wf_restore(planner->program, repair);
    return repair;
  }
  wf_op *op = draft(planner, hazard);
  wf_repair *repair = reuse(planner, hazard, op);
  if (repair) return repair;
  wf_remedy remedy = op->code == WF_OP_WAIT ? WF_REMEDY_WAIT : WF_REMEDY_FENCE;
  unsigned form = op->variant << 1 | (hazard->first.object->space == WF_SPACE_GLOBAL);
  const wf_op *place = choose_place(planner, hazard, remedy, form);
  if (!place) return NULL;
  wf_mark_tried(planner, place, remedy, form);
  repair = wf_begin_repair(planner, remedy, place);
  wf_add_to_repair(planner, repair, op, place);
  return repair;
}
