#include "report/report.h"

#include "bridge/files.h"

unsigned wf_result_of(const wf_outcome *outcome) {
  return outcome->skipped ? (unsigned)WF_SKIPPED : (unsigned)wf_outcome_verdict(outcome);
}

const char *wf_result_name(unsigned result) {
  return result == WF_SKIPPED ? "skipped" : wf_verdict_name((wf_verdict)result);
}

unsigned wf_count_results(const wf_report *report, unsigned result) {
  unsigned count = 0;
  WF_EACH (outcome, *report->outcomes) count += wf_result_of(outcome) == result;
  return count;
}

const char *wf_status_name(wf_status status) {
  switch (status) {
  case WF_STATUS_REPAIRED: return "repaired";
  case WF_STATUS_UNSAFE: return "unsafe";
  case WF_STATUS_INCOMPLETE: return "incomplete";
  case WF_STATUS_NOTE: return "note";
  case WF_STATUS_ERROR: break;
  }
  return "error";
}

const char *wf_mode_name(wf_mode mode) {
  static const char *const NAMES[] = {
      [WF_MODE_FIX] = "fix", [WF_MODE_CHECK] = "check", [WF_MODE_OFF] = "off"};
  return NAMES[mode];
}

const char *wf_layout_mode_name(wf_layout_mode mode) {
  static const char *const NAMES[] = {
      [WF_LAYOUT_AUTO] = "auto", [WF_LAYOUT_ALWAYS] = "always", [WF_LAYOUT_OFF] = "off"};
  return NAMES[mode];
}

const wf_place *wf_finding_place(const wf_outcome *outcome, const wf_finding *finding) {
  return finding->second.place.line ? &finding->second.place : &outcome->place;
}

const char *wf_place_path(const wf_report *report, const wf_place *place) {
  return place->line ? wf_absolute_path(report->arena, place->directory, place->file) : report->source;
}

const char *wf_base_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}
