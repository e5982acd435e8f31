// The launches in the file being compiled.
#ifndef WF_IMPORT_HOST_LAUNCHES_H
#define WF_IMPORT_HOST_LAUNCHES_H

#include "ir/launch_facts.h"

#include <llvm-c/Types.h>

typedef struct wf_host_survey wf_host_survey;

// Reads the host code, of which there is none without the observer.
const wf_host_survey *wf_survey_host_code(wf_arena *arena);
// Fills in `launches` and `has_no_other_launch`. A launch that names no cluster gets the declared one.
void wf_add_known_launches(const wf_host_survey *survey, LLVMValueRef kernel, wf_annotations *annotations);
// Writes them to LLVM's error stream.
void wf_dump_known_launches(const char *kernel_name, const wf_annotations *annotations);

#endif
