// A layout as users see it: in the report, and as the table under an error.
#ifndef WF_PACK_FOOTPRINT_H
#define WF_PACK_FOOTPRINT_H

#include "ir/outcome.h"
#include "pack/arrangement.h"

// Fills in the buffers and the sizes.
void wf_describe_footprint(wf_arena *arena, const wf_usage *usage, const wf_arrangement *before,
                           const wf_arrangement *after, wf_footprint *footprint);
// A line for each variable, largest first, with what keeps it from sharing. Each line starts with a newline.
const char *wf_variable_table(wf_arena *arena, const wf_usage *usage, const wf_arrangement *arrangement,
                              const bool *conflicts);

#endif
