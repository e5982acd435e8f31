// The size of a tensor copy is in its tensor map, which the kernel never shows. It is inferred from the bytes
// that its mbarrier expects and from where the neighbouring buffers start.
#ifndef WF_ANALYSIS_EXTENTS_H
#define WF_ANALYSIS_EXTENTS_H

#include "analysis/trace.h"

void wf_infer_extents(const wf_program *program, wf_trace *trace);

#endif
