#include "report/meetings.h"

#include "analysis/uniformity.h"
#include "bridge/files.h"
#include "import/source.h"
#include "support/math.h"

enum { MEETS_NOBODY = WF_LEVEL_THREAD };

// The group of threads that must all come.
static unsigned level_of(const wf_op *op) {
  switch (op->code) {
  case WF_OP_WARP_BARRIER: return WF_LEVEL_WARP;
  case WF_OP_WAIT: return op->variant >= WF_QUEUE_WGMMA ? WF_LEVEL_BLOCK : MEETS_NOBODY;
  case WF_OP_BARRIER:
  case WF_OP_MBARRIER_TEST: return WF_LEVEL_BLOCK;
  case WF_OP_CLUSTER_ARRIVE:
  case WF_OP_CLUSTER_WAIT: return WF_LEVEL_CLUSTER;
  default: return MEETS_NOBODY;
  }
}

static bool is_meeting(const wf_op *op) { return !(op->flags & WF_INSERTED) && level_of(op) != MEETS_NOBODY; }

// Null if a barrier could hold up a signal that another thread waits for, so that no place is safe.
static const wf_uniformity *analyse(const wf_plan *plan) {
  const wf_survey *survey = plan->survey;
  const wf_facts *facts = survey->slice->facts;
  WF_EACH (op, facts->program->ops)
    if (wf_handshake_of(&survey->slice->handshakes, *op) & WF_AWAITS) return NULL;
  wf_object_set racy = survey->unchecked;
  WF_EACH (hazard, plan->seen.list)
    if (hazard->second.object) wf_set_add(&racy, hazard->second.object);
  return wf_analyse_uniformity(survey->arena, facts, &facts->flow, &(wf_distrust){.always = racy});
}

static bool is_proved(const wf_uniformity *uniformity, const wf_op *op) {
  // A count or a mask is right only for the threads that it was worked out for.
  const wf_op *mask = op->args[WF_MASK];
  if (op->code == WF_OP_BARRIER && op->args[WF_COUNT]) return false;
  if (op->code == WF_OP_WARP_BARRIER && !(wf_is_constant(mask) && mask->number == UINT32_MAX)) return false;
  return uniformity && !op->guard && !wf_divider_of(uniformity, op->block, level_of(op));
}

void wf_list_meetings(wf_arena *arena, const wf_plan *plan, wf_outcome *outcome) {
  const wf_program *program = plan->survey->slice->facts->program;
  wf_ops ops = {0};
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops)
      if (is_meeting(*op)) WF_PUSH(program->arena, ops, *op);
  const wf_uniformity *uniformity = ops.count ? analyse(plan) : NULL;

  wf_map numbers = {0}; // in `meetings`, plus one, by place
  WF_EACH (op, ops) {
    wf_place place = wf_place_of_op(arena, program, *op);
    if (!place.line) continue;
    uint64_t key = wf_mix2(wf_hash_bytes(place.file, strlen(place.file)), wf_mix2(place.line, place.column));
    uint64_t *number = wf_map_slot(program->arena, &numbers, key >> 1);
    if (!*number) {
      WF_PUSH(arena, outcome->meetings, (wf_meeting){place, .is_proved = true});
      *number = outcome->meetings.count;
    }
    outcome->meetings.at[*number - 1].is_proved &= is_proved(uniformity, *op);
  }
  outcome->lists_meetings = true;
}
