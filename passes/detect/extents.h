// The size of a tensor copy is in its tensor map, which the kernel never shows. It is inferred from the bytes
// that its mbarrier expects and from where the neighbouring buffers start.
#ifndef WF_DETECT_EXTENTS_H
#define WF_DETECT_EXTENTS_H

#include "machine/trace.h"

void wf_infer_extents(const wf_program *program, wf_trace *trace);

#endif
