// A kernel's shared memory as HTML: offset against lifetime, before and after packing.
#ifndef WF_REPORT_PICTURE_H
#define WF_REPORT_PICTURE_H

#include "ir/outcome.h"
#include "report/text.h"

void wf_add_picture(wf_text *page, const wf_footprint *footprint);
// Such as "4,608".
const char *wf_grouped_digits(wf_arena *arena, uint64_t number);

#endif
