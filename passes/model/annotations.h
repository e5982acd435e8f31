// What the user stated about a kernel: launch bounds, options and the attributes of <warpfence/controls.h>.
#ifndef WF_MODEL_ANNOTATIONS_H
#define WF_MODEL_ANNOTATIONS_H

#include "support/options.h"

#include <llvm-c/Types.h>

typedef struct wf_annotations {
  bool skip;
  unsigned block[3];     // the exact shape, or zeros
  unsigned max_threads;  // from launch bounds, or zero
  unsigned cluster[3];   // the declared shape, or zeros
  unsigned architecture; // 90 for sm_90a
  const char *invalid;   // why an annotation cannot be right, or null
} wf_annotations;

wf_annotations wf_read_annotations(LLVMValueRef kernel, const wf_options *options);

// Turns WARPFENCE_CLUSTER_DIMS into the attribute that the backend reads. Returns whether the module changed.
bool wf_lower_cluster_dims(LLVMModuleRef module);

// The text that a constant pointer points to, or an empty string.
const char *wf_constant_string(LLVMValueRef pointer);

#endif
