// What the user stated about a kernel: launch bounds, options and the attributes of <warpfence/controls.h>.
#ifndef WF_IMPORT_ANNOTATIONS_H
#define WF_IMPORT_ANNOTATIONS_H

#include "ir/launch_facts.h"
#include "support/options.h"

#include <llvm-c/Types.h>

wf_annotations wf_read_annotations(LLVMValueRef kernel, const wf_options *options);

// Turns WARPFENCE_CLUSTER_DIMS into the attribute that the backend reads. Returns whether the module changed.
bool wf_lower_cluster_dims(LLVMModuleRef module);

// The text that a constant pointer points to, or an empty string.
const char *wf_constant_string(LLVMValueRef pointer);

#endif
