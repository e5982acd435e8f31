// The rows of the operation table that need more than their operands sorted by role.
#ifndef WF_IMPORT_PTX_LOWERINGS_H
#define WF_IMPORT_PTX_LOWERINGS_H

#include "import/ptx/operations.h"

#define WF_LOWERING(name)                                                                                    \
  bool name(__attribute__((unused)) wf_builder *builder,                                                     \
            __attribute__((unused)) wf_instruction *instruction,                                             \
            __attribute__((unused)) const wf_operation *row, __attribute__((unused)) wf_op *roles[WF_ROLES])

// lower_memory.c
WF_LOWERING(wf_lower_access);
WF_LOWERING(wf_lower_atomic);
WF_LOWERING(wf_lower_overwrite);
WF_LOWERING(wf_lower_tensor_map_copy);
WF_LOWERING(wf_lower_map_rank);
WF_LOWERING(wf_lower_small_copy);
WF_LOWERING(wf_lower_bulk_copy);
WF_LOWERING(wf_lower_async_store);

// lower_matrix.c
WF_LOWERING(wf_lower_matrix);
WF_LOWERING(wf_lower_tile);
WF_LOWERING(wf_lower_wgmma);
WF_LOWERING(wf_lower_tensor);
WF_LOWERING(wf_lower_tensor_move);
WF_LOWERING(wf_lower_tensor_mma);
WF_LOWERING(wf_lower_tensor_copy);

// lower_collective.c
WF_LOWERING(wf_lower_nothing);
WF_LOWERING(wf_lower_barrier);
WF_LOWERING(wf_lower_fence);
WF_LOWERING(wf_lower_byte_count);
WF_LOWERING(wf_lower_shuffle);
WF_LOWERING(wf_lower_vote);
WF_LOWERING(wf_lower_match);
WF_LOWERING(wf_lower_reduce);

// The arithmetic opcode that a word such as "add" or "max" names in an atomic or a reduction.
wf_opcode wf_combining_opcode(const wf_instruction *instruction);

#endif
