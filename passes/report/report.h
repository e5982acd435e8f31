// What every report format is given, and the few questions that they all ask of it.
#ifndef WF_REPORT_REPORT_H
#define WF_REPORT_REPORT_H

#include "ir/outcome.h"
#include "support/options.h"

// What to tell a user whose module has no line information.
#define WF_LINES_FLAG "-gline-tables-only"

// One translation unit, compiled for one architecture.
typedef struct wf_report {
  wf_arena *arena;
  const char *source; // an absolute path
  const char *architecture;
  const char *name; // of its files, without the extension
  const wf_options *options;
  const wf_outcomes *outcomes;
} wf_report;

// The rows of a summary: the verdicts, and then the kernels that were skipped and so have none.
enum { WF_SKIPPED = WF_INCOMPLETE + 1, WF_RESULT_COUNT };

unsigned wf_result_of(const wf_outcome *outcome);
const char *wf_result_name(unsigned result);
unsigned wf_count_results(const wf_report *report, unsigned result);

const char *wf_status_name(wf_status status);
const char *wf_mode_name(wf_mode mode);
const char *wf_layout_mode_name(wf_layout_mode mode);
const char *wf_edit_kind_name(wf_edit_kind kind);
// An edit's text with the white space that parts it from its neighbour.
const char *wf_spaced_edit(wf_arena *arena, const wf_edit *edit);
// Null for none.
const char *wf_assurance_name(wf_assurance assurance);
const char *wf_origin_name(wf_launch_origin origin);
// Such as "from the launch at scan.cu:40".
const char *wf_origin_text(wf_arena *arena, const wf_checked_launch *launch);
// Such as "64" or "16x16".
const char *wf_shape_text(wf_arena *arena, const unsigned shape[3]);

// Where a finding's message points: its later access, or else its kernel.
const wf_place *wf_finding_place(const wf_outcome *outcome, const wf_finding *finding);
// The absolute path of a place's file; the translation unit's when the place has no line.
const char *wf_place_path(const wf_report *report, const wf_place *place);
const char *wf_base_name(const char *path);

#endif
