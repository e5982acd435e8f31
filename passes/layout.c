#include "layout.h"

#include "banks.h"
#include "dynamic/formula_output.h"
#include "dynamic/need.h"
#include "pack/arrangement.h"
#include "pack/capacity.h"
#include "pack/packing.h"
#include "rewrite/oversize.h"
#include "rewrite/pool.h"

static void plan_need(wf_arena *arena, wf_symbolic *s, const wf_options *options, wf_outcome *outcome,
                      wf_layout *layout) {
  const wf_formula *need = wf_derive_need(s);
  if (!need) return;
  outcome->footprint.dynamic_need = wf_formula_text(arena, need);
  const char *message = wf_format(arena, "%s needs %s bytes of dynamic shared memory", outcome->name,
                                  outcome->footprint.dynamic_need);
  WF_PUSH(arena, outcome->findings, (wf_finding){WF_RULE_DYNAMIC_SIZE, WF_STATUS_NOTE, .message = message});
  if (wf_may_edit(options)) layout->need = wf_formula_steps(arena, need);
}

// `always` asks for the least memory, so it pads nothing.
static void plan_banks(wf_arena *arena, const wf_survey *survey, const wf_usage *usage,
                       const wf_options *options, wf_outcome *outcome, wf_layout *layout) {
  if (survey->failed || !survey->main_trace) return;
  const wf_kernel_traffic traffic = wf_measure_traffic(arena, survey->slice, survey->main_trace);
  if (!traffic.objects) return;
  const wf_bank_plan plan =
      wf_plan_banks(arena, usage, &traffic, &layout->pool, options->layout == WF_LAYOUT_AUTO);
  if (wf_may_edit(options))
    layout->banks = wf_copy(arena, &plan, sizeof plan);
  else
    wf_advise_on_banks(arena, &plan, outcome);
}

wf_layout wf_plan_layout(wf_arena *arena, wf_plan **plan, const wf_options *options, wf_outcome *outcome) {
  const wf_facts *facts = (*plan)->survey->slice->facts;
  wf_layout layout = {.kernel = facts->program->kernel};
  if (options->layout == WF_LAYOUT_OFF || !(options->jobs & WF_JOB_LAYOUT)) return layout;
  if (wf_set_is_empty(&facts->in_space[WF_SPACE_SHARED])) return layout;
  wf_arena scratch = {0};
  wf_symbolic *s = wf_symbolic_open(&scratch, facts);
  if (wf_has_dynamic_memory(facts->program)) plan_need(arena, s, options, outcome, &layout);
  wf_usage usage = wf_usage_of(s);
  if (usage.variables.count)
    layout.pool = wf_plan_packing(
        &(wf_packing_task){arena, &usage, options, wf_may_edit(options), plan, outcome, &layout.oversize});
  if (options->print) layout.oversize = NULL;
  plan_banks(arena, (*plan)->survey, &usage, options, outcome, &layout);
  wf_arena_free(&scratch);
  return layout;
}

bool wf_apply_layout(wf_arena *arena, const wf_layout *layout, const wf_outcomes *outcomes) {
  bool remapped = false;
  if (layout->banks)
    WF_EACH (outcome, *outcomes)
      if (outcome->kernel == layout->kernel)
        remapped = wf_remove_bank_conflicts(arena, layout->banks, outcome);
  if (layout->pool.size) wf_move_into_pool(arena, layout->kernel, &layout->pool);
  const bool recorded =
      layout->need.count &&
      wf_write_record(arena, layout->kernel, wf_capacity_of(layout->kernel).architecture, &layout->need);
  if (layout->oversize) wf_attach_oversize(layout->kernel, layout->oversize);
  return layout->oversize || remapped || recorded || layout->pool.size;
}
