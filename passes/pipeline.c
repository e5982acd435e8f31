// The passes, in order.
#include "pipeline.h"

#include "analysis/effects.h"
#include "dynamic/launches.h"
#include "import/annotations.h"
#include "import/host/launches.h"
#include "import/lower.h"
#include "import/source.h"
#include "ir/llvm.h"
#include "layout.h"
#include "report/coverage.h"
#include "report/findings.h"
#include "report/folder.h"
#include "report/listing.h"
#include "report/meetings.h"
#include "report/misuses.h"
#include "report/remarks.h"
#include "rewrite/alignment.h"
#include "rewrite/cluster_dims.h"
#include "rewrite/emit.h"
#include "rewrite/lines.h"
#include "rewrite/oversize.h"

typedef struct pipeline {
  wf_arena arena; // for what outlives a kernel's analysis
  const wf_options *options;
  wf_workshop *workshop;
  const wf_host_survey *host_code; // read for the first kernel
  wf_outcomes outcomes;
  WF_VEC(wf_layout) layouts;
  bool changed;
} pipeline;

static bool is_kernel(LLVMValueRef function) {
  return LLVMGetFunctionCallConv(function) == LLVMPTXKernelCallConv && !LLVMIsDeclaration(function);
}

// Returns null for a kernel that is not checked.
static wf_survey *analyse(pipeline *self, wf_arena *arena, wf_outcome *outcome) {
  wf_annotations annotations = wf_read_annotations(outcome->kernel, self->options);
  if (annotations.invalid)
    WF_PUSH(&self->arena, outcome->findings,
            (wf_finding){
                .rule = WF_RULE_NOT_UNDERSTOOD, .status = WF_STATUS_ERROR, .message = annotations.invalid});
  outcome->skipped = annotations.skip;
  if (annotations.skip || annotations.invalid) return NULL;
  if (!self->host_code) self->host_code = wf_survey_host_code(&self->arena);
  wf_add_known_launches(self->host_code, outcome->kernel, &annotations);
  if (self->options->dump) wf_dump_known_launches(outcome->name, &annotations);
  const char *problem = NULL;
  wf_program *program = wf_lower_kernel(arena, self->workshop, outcome->kernel, &annotations, &problem);
  if (program && self->options->dump) wf_dump_program(program);
  const wf_facts *facts = program ? wf_analyse_facts(arena, program) : NULL;
  outcome->is_empty = facts && !wf_has_effects(facts);
  if (facts) return wf_survey_kernel(arena, wf_take_slice(arena, facts), self->options->strict);
  wf_add_unchecked_finding(&self->arena, problem ? problem : "its control flow exceeds the step limit",
                           outcome);
  return NULL;
}

static void align_variables(pipeline *self, wf_arena *arena, const wf_facts *facts, wf_outcome *outcome) {
  const wf_options *options = self->options;
  if (!(options->jobs & WF_JOB_BARRIERS)) return;
  const wf_underaligned_list variables = wf_find_underaligned(arena, facts);
  wf_add_alignment_findings(&self->arena, facts->program, &variables, options->mode == WF_MODE_CHECK,
                            outcome);
  if (wf_may_edit(options)) self->changed |= wf_raise_alignments(&variables);
}

static void run_on_kernel(pipeline *self, LLVMValueRef kernel) {
  const wf_options *options = self->options;
  wf_outcome outcome = {.kernel = kernel,
                        .symbol = wf_name_of(kernel),
                        .name = wf_readable_name(&self->arena, kernel),
                        .place = wf_place_of_function(&self->arena, kernel)};
  wf_arena arena = {0};
  wf_survey *survey = analyse(self, &arena, &outcome);
  if (survey) {
    const wf_facts *facts = survey->slice->facts;
    const wf_misuses misuses =
        options->jobs & WF_JOB_BARRIERS
            ? wf_find_misuses(&arena, survey->slice, &survey->hazards, &survey->unchecked, options->strict)
            : (wf_misuses){0};
    survey->steps += misuses.steps;
    align_variables(self, &arena, facts, &outcome);
    wf_plan *plan = wf_plan_and_prove(survey, options->jobs);
    WF_PUSH(&self->arena, self->layouts, wf_plan_layout(&self->arena, &plan, options, &outcome));
    wf_describe_coverage(&self->arena, plan, &outcome);
    wf_add_findings(&self->arena, plan, options->mode == WF_MODE_CHECK, &outcome);
    wf_add_misuse_findings(&self->arena, facts->program, &misuses, &outcome);
    if (options->mode == WF_MODE_CHECK && options->report_folder)
      wf_list_meetings(&self->arena, plan, &outcome);
    if (wf_may_edit(options) && wf_emit_repairs(plan)) {
      wf_lower_cluster_dims(kernel, true); // a repair may rest on it
      self->changed = true;
    }
  }
  if (options->print) wf_print_kernel(&outcome, survey);
  wf_arena_free(&arena);
  WF_PUSH(&self->arena, self->outcomes, outcome);
}

static bool run_on_module(LLVMModuleRef module, const wf_options *options) {
  bool active = options->mode != WF_MODE_OFF;
  if (!wf_starts_with(LLVMGetTarget(module), "nvptx")) return active && wf_guard_launches(module, options);
  pipeline self = {.options = options};
  const bool may_change = wf_may_edit(options) && options->layout != WF_LAYOUT_OFF;
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function && !options->print;
       function = LLVMGetNextFunction(function))
    self.changed |= wf_lower_cluster_dims(function, may_change);
  if (!active) return self.changed;
  self.workshop = wf_workshop_open(module);
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function))
    if (is_kernel(function)) run_on_kernel(&self, function);
  wf_workshop_close(self.workshop);
  WF_EACH (layout, self.layouts) self.changed |= wf_apply_layout(&self.arena, layout, &self.outcomes);
  if (!options->print) wf_emit_remarks(&self.arena, &self.outcomes);
  wf_write_reports(&self.arena, module, options, &self.outcomes);
  self.changed |= wf_drop_unwanted_lines(module);
  wf_arena_free(&self.arena);
  return self.changed;
}

bool wf_run_pipeline(LLVMModuleRef module, const wf_options *options) {
  const bool changed = run_on_module(module, options);
  wf_free_spare_chunks();
  return changed;
}

bool wf_finish_pipeline(LLVMModuleRef module) {
  const bool changed = wf_explain_oversize(module);
  wf_free_spare_chunks();
  return changed;
}
