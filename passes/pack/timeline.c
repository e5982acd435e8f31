#include "pack/timeline.h"

static bool is_step(const wf_op *op) {
  if (op->flags & WF_PART) return false;
  return wf_is_access(op->code) || wf_is_synchronisation(op->code) || op->code == WF_OP_UNKNOWN;
}

wf_timeline wf_timeline_of(wf_arena *arena, const wf_program *program) {
  wf_timeline timeline = {.arena = arena,
                          .program = program,
                          .block_start = WF_NEW_ARRAY(arena, uint32_t, program->blocks.count + 1),
                          .step_of = WF_NEW_ARRAY(arena, uint32_t, program->ops.count)};
  WF_EACH (block, program->blocks) {
    timeline.block_start[(*block)->index] = timeline.steps.count;
    WF_PUSH(arena, timeline.steps, (wf_step){*block, NULL});
    WF_EACH (op, (*block)->ops) {
      if (is_step(*op)) WF_PUSH(arena, timeline.steps, (wf_step){*block, *op});
      timeline.step_of[(*op)->id] = timeline.steps.count - 1;
    }
  }
  timeline.block_start[program->blocks.count] = timeline.steps.count;
  timeline.work = WF_NEW_ARRAY(arena, uint32_t, timeline.steps.count);
  return timeline;
}

wf_steps wf_no_steps(wf_timeline *timeline) {
  timeline->effort += timeline->steps.count;
  return WF_NEW_ARRAY(timeline->arena, bool, timeline->steps.count);
}

void wf_add_steps(const wf_timeline *timeline, wf_steps to, const bool *added) {
  for (uint32_t step = 0; step < timeline->steps.count; ++step) to[step] |= added[step];
}

static bool stays_in_block(const wf_timeline *timeline, uint32_t step, wf_direction direction) {
  const uint32_t *start = &timeline->block_start[timeline->steps.at[step].block->index];
  return direction == WF_FORWARD ? step + 1 < start[1] : step > start[0];
}

uint32_t wf_neighbour_count(const wf_timeline *timeline, uint32_t step, wf_direction direction) {
  const wf_block *block = timeline->steps.at[step].block;
  if (stays_in_block(timeline, step, direction)) return 1;
  return direction == WF_FORWARD ? block->successors.count : block->predecessors.count;
}

uint32_t wf_neighbour(const wf_timeline *timeline, uint32_t step, wf_direction direction, uint32_t index) {
  const wf_block *block = timeline->steps.at[step].block;
  if (stays_in_block(timeline, step, direction)) return direction == WF_FORWARD ? step + 1 : step - 1;
  if (direction == WF_FORWARD) return timeline->block_start[block->successors.at[index]->index];
  return timeline->block_start[block->predecessors.at[index]->index + 1] - 1;
}

wf_steps wf_flood(wf_timeline *timeline, const bool *seeds, wf_direction direction, const bool *stops) {
  wf_steps reached = wf_no_steps(timeline);
  uint32_t waiting = 0;
  for (uint32_t step = 0; step < timeline->steps.count; ++step) {
    reached[step] = seeds[step];
    if (seeds[step]) timeline->work[waiting++] = step;
  }
  while (waiting) {
    const uint32_t step = timeline->work[--waiting];
    for (uint32_t i = wf_neighbour_count(timeline, step, direction); i-- > 0;) {
      const uint32_t next = wf_neighbour(timeline, step, direction, i);
      if (!reached[next] && !(stops && stops[next])) timeline->work[waiting++] = next;
      reached[next] = true;
    }
  }
  return reached;
}
