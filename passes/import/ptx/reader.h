// Splits the text of an inline-asm block into PTX statements. It knows the syntax and no instruction.
#ifndef WF_IMPORT_PTX_READER_H
#define WF_IMPORT_PTX_READER_H

#include "support/vec.h"

#include <stdbool.h>

typedef struct wf_ptx_atom {
  const char *name; // a register, a label, "$3" for an asm operand, or null for a number
  uint64_t number;
  bool inverted, negated; // by `!` and by `-`
} wf_ptx_atom;

// One atom, or several as in `{a, b}`, `d|p` and `[map, {x, y}]`.
typedef struct wf_ptx_operand {
  WF_VEC(wf_ptx_atom) atoms;
  bool bracketed;
  WF_VEC(wf_ptx_atom) addends; // as in `[base + 16]`
} wf_ptx_operand;

typedef struct wf_ptx_statement {
  const char *label;    // set if the statement is only a label
  const char *mnemonic; // with all its qualifiers
  wf_ptx_atom guard;    // `name` is null for none
  WF_VEC(wf_ptx_operand) operands;
  uint32_t scope; // the braces round it, numbered as they open
} wf_ptx_statement;

typedef WF_VEC(wf_ptx_statement) wf_ptx_statements;

// Returns false for text that is not PTX. Directives are left out, and labels and registers that are declared
// more than once get a name for each scope.
bool wf_read_ptx(wf_arena *arena, const char *text, size_t length, wf_ptx_statements *statements);

#endif
