// Clang drops __cluster_dims__ without a word, so a kernel that declares a cluster would run with none.
#ifndef WF_REWRITE_CLUSTER_DIMS_H
#define WF_REWRITE_CLUSTER_DIMS_H

#include <llvm-c/Types.h>
#include <stdbool.h>

// Turns WARPFENCE_CLUSTER_DIMS into the attribute that the backend reads, and __cluster_dims__ too unless the
// kernel must stay as it is without the plugin. Returns whether the module changed.
bool wf_lower_cluster_dims(LLVMValueRef kernel, bool may_change);

#endif
