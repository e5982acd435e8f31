#include "report/remarks.h"

#include "bridge/diagnostics.h"
#include "import/source.h"
#include "report/report.h"

static wf_severity severity_of(wf_status status) {
  switch (status) {
  case WF_STATUS_UNSAFE: return WF_SEVERITY_WARNING;
  case WF_STATUS_INCOMPLETE: return WF_SEVERITY_MISSED;
  case WF_STATUS_ERROR: return WF_SEVERITY_ERROR;
  default: return WF_SEVERITY_REMARK;
  }
}

void wf_emit_remarks(wf_arena *arena, const wf_outcome *outcome) {
  WF_EACH (finding, outcome->findings) {
    const wf_place *place = wf_finding_place(outcome, finding);
    const char *hint = place->line ? "" : " (compile with " WF_LINES_FLAG " to see source lines)";
    const char *text = wf_format(arena, "warpfence: %s%s", finding->message, hint);
    wf_severity severity = severity_of(finding->status);
    bool goes_to_clang = severity == WF_SEVERITY_WARNING && wf_is_observing();
    (goes_to_clang ? wf_record_diagnostic : wf_diagnose)(outcome->kernel, place->location, severity,
                                                         wf_rule_name(finding->rule), text);
    if (goes_to_clang) wf_observer_warn(outcome->symbol, wf_position_of(arena, place), text);
  }
}
