// What the user stated about a kernel: launch bounds, options and the attributes of <warpfence/controls.h>.
#ifndef WF_IMPORT_ANNOTATIONS_H
#define WF_IMPORT_ANNOTATIONS_H

#include "ir/launch_facts.h"
#include "support/options.h"

#include <llvm-c/Types.h>

wf_annotations wf_read_annotations(LLVMValueRef kernel, const wf_options *options);

// From __cluster_dims__ or WARPFENCE_CLUSTER_DIMS.
typedef struct wf_declared_cluster {
  unsigned shape[3];  // or zeros
  LLVMValueRef guard; // the macro's function that stops a build without the plugin, or null
} wf_declared_cluster;

wf_declared_cluster wf_read_declared_cluster(LLVMValueRef function);

// The text that a constant pointer points to, or an empty string.
const char *wf_constant_string(LLVMValueRef pointer);

#endif
