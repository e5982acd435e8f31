// The counts of visits that new waits on rings keep, one in each thread.
#ifndef WF_REWRITE_COUNTS_H
#define WF_REWRITE_COUNTS_H

#include "ir/opcode.h"

#include <llvm-c/Types.h>

// Pointers to two 32-bit words.
typedef struct wf_count {
  LLVMValueRef slot, turn;
} wf_count;

// A zeroed struct has none.
typedef struct wf_counts {
  wf_count stand_ins[WF_MAX_COUNTED_WAITS];
} wf_counts;

// The count with this number, for use in the kernel and in its private callees.
wf_count wf_count_for(wf_counts *counts, LLVMModuleRef module, unsigned number);
// Makes each count a local variable of the kernel that starts at zero. This is the last edit at the kernel's
// sites, since it inlines the callees that use one.
void wf_settle_counts(const wf_counts *counts, LLVMValueRef kernel);

#endif
