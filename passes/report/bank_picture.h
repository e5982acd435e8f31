// Draws the banks that one warp's access hits, before and after a map.
#ifndef WF_REPORT_BANK_PICTURE_H
#define WF_REPORT_BANK_PICTURE_H

#include "pack/bank_passes.h"
#include "report/text.h"

// Adds nothing for null.
void wf_add_bank_picture(wf_text *page, const wf_bank_picture *picture);

#endif
