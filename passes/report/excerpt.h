// The source around a finding, as HTML, with its two accesses and its repair marked.
#ifndef WF_REPORT_EXCERPT_H
#define WF_REPORT_EXCERPT_H

#include "report/report.h"
#include "report/text.h"

// The source files that a page has read so far. It starts zeroed.
typedef WF_VEC(struct wf_source *) wf_sources;

void wf_add_excerpt(wf_text *page, const wf_report *report, wf_sources *sources, const wf_finding *finding);

#endif
