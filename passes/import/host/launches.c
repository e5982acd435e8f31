// A function is followed from each of its callers. It is followed once more, with any arguments, if it may
// have a caller that was not seen:
//
//   void start(int n) { kernel<<<1, n>>>(); }     another file may call it: one launch of any size
//   void run() { start(64); }                     and one of 64 threads
#include "import/host/launches.h"

#include "bridge/diagnostics.h"
#include "import/host/interpreter.h"
#include "import/source.h"

#include <inttypes.h>

static bool has_other_callers(const wf_host_survey *survey, const wf_host_function *function) {
  return function->has_unseen_uses || function->has_hidden_uses || wf_map_find(&survey->escaped, function);
}

const wf_host_survey *wf_survey_host_code(wf_arena *arena) {
  wf_host_survey *survey = WF_NEW(arena, wf_host_survey);
  survey->sightings.arena = arena;
  const wf_host_function *const *functions = NULL;
  unsigned count = wf_launching_functions(&functions);
  bool *is_done = WF_NEW_ARRAY(arena, bool, count + 1);
  // A function that no run has reached comes last, and alone, since its callees are then reached through it.
  for (bool takes_unreached = false, found = true; found || !takes_unreached;) {
    takes_unreached = !found;
    found = false;
    for (unsigned i = count; i-- > 0 && !(found && takes_unreached);) {
      const wf_host_function *function = functions[i];
      bool is_root = has_other_callers(survey, function) || !function->is_named ||
                     (takes_unreached && !wf_map_find(&survey->reached, function));
      if (is_done[i] || !is_root) continue;
      found = is_done[i] = true;
      wf_follow_host_function(survey, function, false);
      // What the host's own text calls may be another instance or overload.
      if (function->has_hidden_uses) wf_follow_host_function(survey, function, true);
      survey->is_partial |= function->has_hidden_uses;
    }
  }
  return survey;
}

static bool has_same_arguments(const wf_known_launch *a, const wf_known_launch *b) {
  if (a->arguments.count != b->arguments.count) return false;
  for (uint32_t i = 0; i < a->arguments.count; ++i) {
    const wf_known_argument *x = &a->arguments.at[i], *y = &b->arguments.at[i];
    if (x->index != y->index || x->kind != y->kind || x->value != y->value) return false;
  }
  return true;
}

static bool is_listed(const wf_annotations *annotations, const wf_known_launch *launch) {
  WF_EACH (other, annotations->launches) {
    bool same_shapes = memcmp(other->block, launch->block, sizeof other->block) == 0 &&
                       memcmp(other->grid, launch->grid, sizeof other->grid) == 0 &&
                       memcmp(other->cluster, launch->cluster, sizeof other->cluster) == 0;
    bool same_bytes = other->has_dynamic_bytes == launch->has_dynamic_bytes &&
                      other->dynamic_bytes == launch->dynamic_bytes;
    if (same_shapes && same_bytes && has_same_arguments(other, launch)) return true;
  }
  return false;
}

// Keeps the list in the order of the lines.
static void insert_launch(wf_arena *arena, wf_annotations *annotations, wf_known_launch launch) {
  WF_PUSH(arena, annotations->launches, launch);
  wf_known_launch *at = &WF_LAST(annotations->launches);
  for (; at > annotations->launches.at && at[-1].line > launch.line; --at) at[0] = at[-1];
  *at = launch;
}

void wf_add_known_launches(const wf_host_survey *survey, LLVMValueRef kernel, wf_annotations *annotations) {
  const wf_host_function *function = wf_source_of_kernel(kernel);
  if (!function) return;
  WF_EACH (sighting, survey->sightings.list) {
    if (sighting->kernel != function) continue;
    wf_known_launch launch = sighting->launch;
    if (annotations->cluster[0]) memcpy(launch.cluster, annotations->cluster, sizeof launch.cluster);
    if (!is_listed(annotations, &launch)) insert_launch(survey->sightings.arena, annotations, launch);
  }
  annotations->has_no_other_launch =
      annotations->launches.count && !survey->is_partial && !has_other_callers(survey, function);
}

static const char *shape_text(wf_arena *arena, const unsigned shape[3]) {
  const char *extents[3];
  for (unsigned axis = 0; axis < 3; ++axis)
    extents[axis] = shape[axis] ? wf_format(arena, "%u", shape[axis]) : "?";
  return wf_format(arena, "%s,%s,%s", extents[0], extents[1], extents[2]);
}

void wf_dump_known_launches(const char *kernel_name, const wf_annotations *annotations) {
  if (!annotations->launches.count) return;
  wf_arena arena = {0};
  wf_print(wf_format(&arena, "%s launches of %s\n", annotations->has_no_other_launch ? "all" : "some",
                     kernel_name));
  WF_EACH (launch, annotations->launches) {
    wf_print(
        wf_format(&arena, "  line %u: grid %s block %s cluster %s bytes %s", launch->line,
                  shape_text(&arena, launch->grid), shape_text(&arena, launch->block),
                  shape_text(&arena, launch->cluster),
                  launch->has_dynamic_bytes ? wf_format(&arena, "%" PRIu64, launch->dynamic_bytes) : "?"));
    WF_EACH (argument, launch->arguments)
      wf_print(argument->kind == WF_ARGUMENT_CONSTANT
                   ? wf_format(&arena, " #%u=%" PRIu64, argument->index, argument->value)
                   : wf_format(&arena, " #%u=block.%c", argument->index, "xyz"[argument->value]));
    wf_print(";\n");
  }
  wf_print("end of launches\n");
  wf_arena_free(&arena);
}
