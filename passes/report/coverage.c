#include "report/coverage.h"

static void add_launch(wf_arena *arena, wf_outcome *outcome, const wf_launch *launch) {
  wf_checked_launch checked = {.cluster = {1, 1, 1}, .origin = launch->origin};
  memcpy(checked.block, launch->block, sizeof checked.block);
  if (launch->clustered) memcpy(checked.cluster, launch->blocks, sizeof checked.cluster);
  if (launch->origin == WF_ORIGIN_LAUNCH && launch->known->file)
    checked.place = (wf_place){.file = launch->known->file, .line = launch->known->line};
  WF_PUSH(arena, outcome->launches, checked);
}

void wf_describe_coverage(wf_arena *arena, const wf_plan *plan, wf_outcome *outcome) {
  outcome->is_proved = plan->is_proved;
  if (plan->survey->unproved) outcome->unproved = wf_format(arena, "%s", plan->survey->unproved);
  WF_EACH (shape, plan->survey->shapes) add_launch(arena, outcome, *shape);
}
