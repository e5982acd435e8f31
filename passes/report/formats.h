// The report formats. Each function returns a whole file's text; docs/reports.md describes them.
#ifndef WF_REPORT_FORMATS_H
#define WF_REPORT_FORMATS_H

#include "bridge/json.h"
#include "report/report.h"

const char *wf_report_json(const wf_report *report);
const char *wf_report_sarif(const wf_report *report);
const char *wf_report_html(const wf_report *report);

// The members `assurance` and `launches`, which JSON and SARIF share.
void wf_write_coverage(wf_json *json, const wf_report *report, const wf_outcome *outcome);

#endif
