#include "report/misuses.h"

#include "import/source.h"
#include "report/sentences.h"

#include <inttypes.h>

static const char *copy_of(wf_arena *arena, const char *text) {
  return text ? wf_format(arena, "%s", text) : NULL;
}

static bool is_race(const wf_finding *finding) {
  return finding->rule <= WF_RULE_WRITE_AFTER_WRITE || finding->rule == WF_RULE_ASYNC_INCOMPLETE ||
         finding->rule == WF_RULE_PROXY_FENCE;
}

// A race that no repair mends may come from a broken barrier, and a doubt from the misuse at the same place.
static bool is_symptom(const wf_finding *finding, const wf_misuse *misuse, const wf_finding *cause) {
  if (finding->status == WF_STATUS_REPAIRED || finding->fix) return false;
  if (is_race(finding)) return wf_breaks_synchronisation(misuse);
  const wf_place *place = &finding->second.place;
  return finding->rule == WF_RULE_NOT_UNDERSTOOD && finding->status == WF_STATUS_INCOMPLETE &&
         place->location &&
         (place->location == cause->second.place.location || place->location == cause->first.place.location);
}

static void drop_symptoms(wf_outcome *outcome, const wf_misuse *misuse, const wf_finding *cause) {
  uint32_t kept = 0;
  WF_EACH (finding, outcome->findings)
    if (!is_symptom(finding, misuse, cause)) outcome->findings.at[kept++] = *finding;
  outcome->findings.count = kept;
}

void wf_add_misuse_findings(wf_arena *arena, const wf_program *program, const wf_misuses *misuses,
                            wf_outcome *outcome) {
  WF_EACH (misuse, misuses->list) {
    wf_finding finding = {
        .rule = misuse->rule,
        .status = WF_STATUS_UNSAFE,
        .message = copy_of(arena, misuse->text),
        .variable = copy_of(arena, misuse->object ? misuse->object->name : NULL),
        .second = {wf_place_of_op(arena, program, misuse->op), copy_of(arena, misuse->thread)}};
    memcpy(finding.block, misuse->block, sizeof finding.block);
    if (misuse->other) {
      finding.first =
          (wf_party){wf_place_of_op(arena, program, misuse->other), copy_of(arena, misuse->other_thread)};
      finding.message = wf_format(arena, "%s %s", finding.message, wf_position_of_first(arena, &finding));
    }
    drop_symptoms(outcome, misuse, &finding);
    WF_PUSH(arena, outcome->findings, finding);
  }
}

void wf_add_alignment_findings(wf_arena *arena, const wf_program *program,
                               const wf_underaligned_list *variables, bool only_checks, wf_outcome *outcome) {
  WF_EACH (variable, *variables) {
    const char *specifier = wf_format(arena, "alignas(%" PRIu64 ")", variable->needed);
    wf_finding finding = {.rule = WF_RULE_MISALIGNED,
                          .status = only_checks ? WF_STATUS_UNSAFE : WF_STATUS_REPAIRED,
                          .variable = copy_of(arena, variable->object->name),
                          .second = {wf_place_of_op(arena, program, variable->access), NULL},
                          .no_fix = wf_format(arena, "the declaration must change: add %s", specifier)};
    finding.message = wf_format(arena,
                                "this access needs an alignment of %" PRIu64
                                " bytes, and '%s' is declared with %" PRIu64 "; %s %s",
                                variable->needed, finding.variable, variable->declared,
                                only_checks ? "it needs" : "gave it", specifier);
    if (!only_checks) {
      finding.repair = specifier;
      finding.repair_place = finding.second.place;
    }
    WF_PUSH(arena, outcome->findings, finding);
  }
}
