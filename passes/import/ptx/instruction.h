// A PTX instruction or an LLVM intrinsic, in one form.
#ifndef WF_IMPORT_PTX_INSTRUCTION_H
#define WF_IMPORT_PTX_INSTRUCTION_H

#include "ir/builder.h"

typedef struct wf_operand {
  wf_op **values; // at least one
  uint32_t count;
  bool is_address;
} wf_operand;

typedef struct wf_instruction {
  // Words between dots, with a dot at either end: ".cp.async.commit.group." for `cp.async.commit_group` and
  // for `llvm.nvvm.cp.async.commit.group` alike.
  const char *name;
  bool is_intrinsic;           // its pointers are generic already
  bool is_pure;                // an intrinsic that LLVM declares to be a function of its operands
  bool is_real;                // an intrinsic on floating-point values
  WF_VEC(wf_operand) operands; // without the destination
  wf_op **results;             // filled in by the lowering; any left null become arbitrary
  uint32_t result_count;
  unsigned result_bits; // of the first
  bool repeats;         // it stands in a loop of its own asm block
} wf_instruction;

const char *wf_instruction_name(wf_arena *arena, const char *mnemonic);
// Whether the name starts with the words of `pattern` up to a "+", and holds those after each "+".
bool wf_name_matches(const char *name, const char *pattern);
bool wf_has_word(const wf_instruction *instruction, const char *words);
// In a list, dots or pluses stand between the words.
bool wf_starts_with_one_of(const wf_instruction *instruction, const char *list);
// Whether each word is a type or is in one of the lists.
bool wf_has_only_words(const wf_instruction *instruction, const char *const *lists, unsigned count);
// The number after `prefix` in the first word that is just that, as in "x4"; or `otherwise`.
unsigned wf_word_number(const wf_instruction *instruction, const char *prefix, unsigned otherwise);

typedef struct wf_ptx_type {
  unsigned bits; // zero if there is no such type
  bool is_signed, is_real;
  bool is_packed; // two values of half the bits
} wf_ptx_type;

// The `index`th type among the words.
wf_ptx_type wf_type_word(const wf_instruction *instruction, unsigned index);

// The first value of an operand, or null.
wf_op *wf_operand_value(const wf_instruction *instruction, uint32_t index);
wf_ops wf_all_operands(wf_arena *arena, const wf_instruction *instruction);
void wf_set_result(wf_instruction *instruction, uint32_t index, wf_op *value);

#endif
