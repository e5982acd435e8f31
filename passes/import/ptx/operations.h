// The one table of instructions that access memory or synchronise, for inline PTX and intrinsics alike.
#ifndef WF_IMPORT_PTX_OPERATIONS_H
#define WF_IMPORT_PTX_OPERATIONS_H

#include "import/ptx/instruction.h"

typedef struct wf_operation wf_operation;

// Lowers an instruction whose operands have been sorted by role. Returns false for a malformed one.
typedef bool (*wf_lowering)(wf_builder *builder, wf_instruction *instruction, const wf_operation *row,
                            wf_op *roles[WF_ROLES]);

struct wf_operation {
  const char *pattern; // for wf_name_matches; the first row that matches counts
  // A letter for each operand: r result, a ADDRESS, s SOURCE, n COUNT, v VALUE, b MBARRIER, k MASK, _ unused.
  // Capitals are addresses in memory. Operands after the last letter are unused; those after a "?" optional.
  const char *ptx_roles;
  const char *intrinsic_roles; // null if they are PTX's without the result
  wf_opcode code;
  uint16_t variant;
  uint32_t flags;
  wf_lowering lower; // null to build one operation with these roles
};

const wf_operation *wf_find_operation(const char *name);
bool wf_lower_operation(wf_builder *builder, wf_instruction *instruction, const wf_operation *row);

// The flags that words such as "relaxed" and "shared" stand for.
uint32_t wf_qualifier_flags(const wf_instruction *instruction);
// The plain lowering, for the special ones to build on.
wf_op *wf_build_operation(wf_builder *builder, wf_instruction *instruction, const wf_operation *row,
                          wf_op *const roles[WF_ROLES]);

#endif
