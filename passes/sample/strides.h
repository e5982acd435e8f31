// A block's extents stay below the strides that they are added to: 16 in `y * 16 + x`, and 32 in
// `for (i = x; i < n; i += 32) a[i] = ...`.
#ifndef WF_SAMPLE_STRIDES_H
#define WF_SAMPLE_STRIDES_H

#include "analysis/slice.h"

void wf_limit_by_strides(const wf_slice *slice, unsigned limits[3]);

#endif
