#include "report/listing.h"

#include "bridge/diagnostics.h"

#include <inttypes.h>

static void print_survey(wf_arena *arena, const wf_survey *survey) {
  static const char *const SPACES[] = {"shared", "global", "private", "argument", "constant", "tensor"};
  static const char *const STYLES[] = {"large", "small", "unrelated"};
  WF_EACH_OBJECT (object, &survey->slice->checked, &survey->slice->facts->program->objects) {
    const char *size =
        object->size && !object->dynamic ? wf_format(arena, ", %" PRIu64 " bytes", object->size) : "";
    wf_print(wf_format(arena, "  object '%s': %s%s\n", object->name,
                       object->dynamic ? "dynamic shared" : SPACES[object->space], size));
  }
  WF_EACH (sample, survey->samples) {
    const wf_launch *launch = sample->launch;
    wf_print(wf_format(arena, "  launch: %u block(s) of %ux%ux%u, %s inputs, %u set%s\n",
                       wf_volume(launch->blocks), launch->block[0], launch->block[1], launch->block[2],
                       STYLES[launch->style], launch->settings.count,
                       launch->forced_blocks ? ", forced paths" : ""));
  }
  if (survey->unproved) wf_print(wf_format(arena, "  not proved: %s\n", survey->unproved));
  wf_print(wf_format(arena, "  steps: %" PRIu64 "\n", survey->steps));
}

void wf_print_kernel(const wf_outcome *outcome, const wf_survey *survey) {
  wf_arena arena = {0};
  const char *verdict = outcome->skipped ? "skipped" : wf_verdict_name(wf_outcome_verdict(outcome));
  wf_print(wf_format(&arena, "kernel '%s': %s\n", outcome->name, verdict));
  if (wf_outcome_assurance(outcome) != WF_ASSURANCE_NONE)
    wf_print(wf_format(&arena, "  assurance: %s\n", outcome->is_proved ? "proved" : "sampled"));
  if (survey) print_survey(&arena, survey);
  WF_EACH (finding, outcome->findings)
    wf_print(wf_format(&arena, "  line %u: %s: %s\n", finding->second.place.line, wf_rule_name(finding->rule),
                       finding->message));
  wf_arena_free(&arena);
}
