#include "rewrite/alignment.h"

#include "ir/llvm.h"

bool wf_raise_alignments(const wf_underaligned_list *variables) {
  WF_EACH (variable, *variables) {
    wf_object *object = variable->object;
    object->alignment = variable->needed;
    // Another kernel may have asked for more.
    if (LLVMGetAlignment(object->value) < variable->needed)
      LLVMSetAlignment(object->value, (unsigned)variable->needed);
  }
  return variables->count != 0;
}
