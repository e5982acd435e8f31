// Lowers an inline-asm block statement by statement.
#ifndef WF_IMPORT_PTX_INLINE_PTX_H
#define WF_IMPORT_PTX_INLINE_PTX_H

#include "ir/builder.h"

typedef struct wf_asm_block {
  const char *text, *constraints;
  size_t text_length, constraints_length;
  wf_op *const *inputs;
  uint32_t input_count;
  wf_op **outputs; // filled in with values of any width; any left null are arbitrary
  uint32_t output_count;
} wf_asm_block;

// What it does not understand becomes WF_OP_UNKNOWN.
void wf_lower_inline_ptx(wf_builder *builder, const wf_asm_block *block);

#endif
