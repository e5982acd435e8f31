// The look of the HTML report.
#ifndef WF_REPORT_STYLE_H
#define WF_REPORT_STYLE_H

const char *wf_style_sheet(void);

#endif
