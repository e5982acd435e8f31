// Appends operations to a program, folding constants.
#ifndef WF_IR_BUILDER_H
#define WF_IR_BUILDER_H

#include "ir/program.h"
#include "support/map.h"

typedef struct wf_builder {
  wf_program *program;
  wf_block *block;
  LLVMValueRef instruction; // being lowered
  LLVMMetadataRef tag;
  bool place_is_open; // the next effect is the instruction's first
  wf_op *guard;       // given to each effect
  wf_map constants[65];
  wf_op *specials[32];
  wf_object *reserved; // the shared memory that the system keeps for itself
  bool maps_ranks;     // the kernel can form addresses in other blocks
  // A constant, set once all objects are known: stack objects' addresses >> WF_OBJECT_SHIFT start here.
  wf_op *first_stack_window;
} wf_builder;

wf_op *wf_build(wf_builder *builder, wf_opcode code, unsigned bits);
// An access, a synchronisation operation or an exchange between lanes.
wf_op *wf_build_effect(wf_builder *builder, wf_opcode code, unsigned bits);
// A value that needs no operands, computed once at the kernel's start.
wf_op *wf_build_leaf(wf_builder *builder, wf_opcode code, unsigned bits);

wf_op *wf_build_constant(wf_builder *builder, unsigned bits, uint64_t value);
wf_op *wf_build_special(wf_builder *builder, wf_special special);
wf_op *wf_build_object(wf_builder *builder, wf_object *object);
// `b` and `c` may be null.
wf_op *wf_build_arithmetic(wf_builder *builder, wf_opcode code, unsigned bits, wf_op *a, wf_op *b, wf_op *c);
wf_op *wf_build_binary(wf_builder *builder, wf_opcode code, wf_op *a, wf_op *b);
wf_op *wf_build_immediate(wf_builder *builder, wf_opcode code, wf_op *a, uint64_t b);
wf_op *wf_build_not(wf_builder *builder, wf_op *predicate);
wf_op *wf_build_select(wf_builder *builder, wf_op *condition, wf_op *yes, wf_op *no);
wf_op *wf_build_resize(wf_builder *builder, wf_op *value, unsigned bits, bool is_signed);
// Some function of all the values, which has nothing to do with that of any other opaque operation.
wf_op *wf_build_opaque(wf_builder *builder, unsigned bits, wf_op *const *values, uint32_t count);
wf_op *wf_build_offset(wf_builder *builder, wf_op *pointer, wf_op *offset);
// The generic address of a shared one.
wf_op *wf_build_generic(wf_builder *builder, wf_op *shared);

// One value of a vector or aggregate in memory.
typedef struct wf_field {
  uint64_t offset;
  unsigned bits;
  bool is_pointer, is_real;
} wf_field;

// One access of `bytes` that moves `values`: a store reads them and a load sets them.
void wf_build_access(wf_builder *builder, wf_opcode code, uint32_t flags, wf_op *address, uint64_t bytes,
                     const wf_field *fields, wf_op **values, uint32_t count);
void wf_build_unknown(wf_builder *builder, const char *text, wf_op *const *operands, uint32_t count,
                      bool may_synchronise);

#endif
