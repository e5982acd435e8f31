// -warpfence-report=DIR.
#ifndef WF_REPORT_FOLDER_H
#define WF_REPORT_FOLDER_H

#include "ir/outcome.h"
#include "support/options.h"

// Writes the module's reports, if the options ask for them. A failure is an error of the compilation.
void wf_write_reports(wf_arena *arena, LLVMModuleRef module, const wf_options *options,
                      const wf_outcomes *outcomes);

#endif
