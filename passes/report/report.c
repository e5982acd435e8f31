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

const char *wf_edit_kind_name(wf_edit_kind kind) {
  static const char *const NAMES[] = {[WF_EDIT_AFTER] = "after",
                                      [WF_EDIT_CLOSE] = "close",
                                      [WF_EDIT_OPEN] = "open",
                                      [WF_EDIT_BEFORE] = "before"};
  return NAMES[kind];
}

// A statement that starts its line gets a line of its own.
const char *wf_spaced_edit(wf_arena *arena, const wf_edit *edit) {
  if (edit->kind == WF_EDIT_AFTER || edit->kind == WF_EDIT_CLOSE)
    return wf_format(arena, "\n%s%s", edit->indentation, edit->text);
  bool starts_line = edit->column == strlen(edit->indentation) + 1;
  return wf_format(arena, "%s%s%s", edit->text, starts_line ? "\n" : " ",
                   starts_line ? edit->indentation : "");
}

const char *wf_assurance_name(wf_assurance assurance) {
  if (assurance == WF_ASSURANCE_NONE) return NULL;
  return assurance == WF_ASSURANCE_PROVED ? "proved" : "sampled";
}

const char *wf_origin_name(wf_launch_origin origin) {
  static const char *const NAMES[] = {[WF_ORIGIN_STATED] = "stated",
                                      [WF_ORIGIN_LAUNCH] = "launch",
                                      [WF_ORIGIN_BOUNDS] = "bounds",
                                      [WF_ORIGIN_GUESS] = "guess"};
  return NAMES[origin];
}

const char *wf_origin_text(wf_arena *arena, const wf_checked_launch *launch) {
  switch (launch->origin) {
  case WF_ORIGIN_STATED: return "as stated";
  case WF_ORIGIN_BOUNDS: return "from the launch bounds";
  case WF_ORIGIN_GUESS: return "a guess";
  case WF_ORIGIN_LAUNCH: break;
  }
  if (!launch->place.line) return "from a launch in a system header";
  return wf_format(arena, "from the launch at %s:%u", wf_base_name(launch->place.file), launch->place.line);
}

const char *wf_shape_text(wf_arena *arena, const unsigned shape[3]) {
  if (shape[2] > 1) return wf_format(arena, "%ux%ux%u", shape[0], shape[1], shape[2]);
  return shape[1] > 1 ? wf_format(arena, "%ux%u", shape[0], shape[1]) : wf_format(arena, "%u", shape[0]);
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
