#include "pack/footprint.h"

#include "support/math.h"

#include <inttypes.h>

enum { MAX_NAMED_CONFLICTS = 4 };

// Only steps that access a variable take up time in the picture.
static uint32_t *number_accesses(wf_arena *arena, const wf_usage *usage) {
  const wf_timeline *timeline = &usage->timeline;
  uint32_t *before = WF_NEW_ARRAY(arena, uint32_t, timeline->steps.count + 1);
  WF_EACH (variable, usage->variables)
    WF_EACH (use, variable->uses) before[timeline->step_of[use->op->id] + 1] = 1;
  for (uint32_t step = 0; step < timeline->steps.count; ++step) before[step + 1] += before[step];
  return before;
}

void wf_describe_footprint(wf_arena *arena, const wf_usage *usage, const wf_arrangement *before,
                           const wf_arrangement *after, wf_footprint *footprint) {
  const uint32_t steps = usage->timeline.steps.count, *time = number_accesses(arena, usage);
  footprint->steps = WF_MAX(time[steps], 1);
  footprint->bytes_before = before->bytes;
  footprint->bytes_after = after->bytes;
  for (uint32_t i = 0; i < usage->variables.count; ++i) {
    const wf_variable *variable = &usage->variables.at[i];
    const wf_object *object = variable->object;
    wf_buffer buffer = {wf_format(arena, "%s", object->name),
                        object->size,
                        object->alignment,
                        before->offsets[i],
                        after->offsets[i],
                        {0}};
    for (uint32_t step = 0; step < steps; ++step) {
      if (!variable->busy[step] || time[step] == time[step + 1]) continue;
      if (!buffer.live.count || WF_LAST(buffer.live).end != time[step])
        WF_PUSH(arena, buffer.live, (wf_span){time[step], 0});
      WF_LAST(buffer.live).end = time[step + 1];
    }
    WF_PUSH(arena, footprint->buffers, buffer);
  }
}

static const char *reason_for(wf_arena *arena, const wf_usage *usage, const bool *conflicts, uint32_t index) {
  const wf_variables *variables = &usage->variables;
  if (variables->at[index].pinned) return wf_format(arena, " (%s)", variables->at[index].pinned);
  const char *names = "";
  unsigned count = 0;
  for (uint32_t other = 0; other < variables->count && !usage->obstacle; ++other)
    if (conflicts[((size_t)index * variables->count) + other] && ++count <= MAX_NAMED_CONFLICTS)
      names = wf_format(arena, "%s%s%s", names, count > 1 ? ", " : "", variables->at[other].object->name);
  if (count > MAX_NAMED_CONFLICTS)
    names = wf_format(arena, "%s and %u more", names, count - MAX_NAMED_CONFLICTS);
  return count ? wf_format(arena, " (live with %s)", names) : "";
}

static int largest_first(const void *a, const void *b) {
  const wf_variable *x = *(const wf_variable *const *)a, *y = *(const wf_variable *const *)b;
  return x->object->size != y->object->size ? WF_COMPARE(y->object->size, x->object->size) : WF_COMPARE(x, y);
}

const char *wf_variable_table(wf_arena *arena, const wf_usage *usage, const wf_arrangement *arrangement,
                              const bool *conflicts) {
  WF_VEC(const wf_variable *) rows = {0};
  WF_EACH (variable, usage->variables) WF_PUSH(arena, rows, variable);
  WF_SORT(rows, largest_first);
  const char *table = "\n     bytes  align   offset  variable";
  WF_EACH (row, rows) {
    const uint32_t index = (uint32_t)(*row - usage->variables.at);
    const wf_object *object = (*row)->object;
    table = wf_format(arena, "%s\n%10" PRIu64 " %6" PRIu64 " %8" PRIu64 "  %s%s", table, object->size,
                      object->alignment, arrangement->offsets[index], object->name,
                      reason_for(arena, usage, conflicts, index));
  }
  return table;
}
