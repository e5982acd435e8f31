// The report formats. Each function returns a whole file's text; docs/reports.md describes them.
#ifndef WF_REPORT_FORMATS_H
#define WF_REPORT_FORMATS_H

#include "report/report.h"

const char *wf_report_json(const wf_report *report);
const char *wf_report_sarif(const wf_report *report);
const char *wf_report_html(const wf_report *report);

#endif
