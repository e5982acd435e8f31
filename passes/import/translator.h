// The state shared by the files that translate a working copy into a program.
#ifndef WF_IMPORT_TRANSLATOR_H
#define WF_IMPORT_TRANSLATOR_H

#include "import/working_copy.h"
#include "ir/builder.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>

typedef WF_VEC(wf_field) wf_fields;

// An LLVM value as scalars: one for each field of its type.
typedef struct wf_scalars {
  wf_op **at;
  uint32_t count;
} wf_scalars;

typedef struct wf_translator {
  wf_builder builder;
  wf_arena *arena;
  LLVMModuleRef module;
  LLVMTargetDataRef layout;
  wf_map values;    // LLVM value -> wf_scalars
  wf_map fields;    // LLVM type -> wf_fields
  wf_map arguments; // an address in argument memory -> op id + 1
  wf_op *dynamic_base;
  wf_ops stack; // the addresses of stack objects, with their sizes as `number` until they have objects
} wf_translator;

// translate_values.c
const wf_fields *wf_fields_of(wf_translator *self, LLVMTypeRef type);
// The fields of such a value stop short, so nothing that is made from it is known.
bool wf_has_too_many_fields(wf_translator *self, LLVMValueRef value);
wf_scalars *wf_define(wf_translator *self, LLVMValueRef value);
const wf_scalars *wf_scalars_of(wf_translator *self, LLVMValueRef value);
wf_op *wf_scalar_of(wf_translator *self, LLVMValueRef value);
// All the scalars of the first `count` operands.
wf_ops wf_operand_scalars(wf_translator *self, LLVMValueRef user, unsigned count);
// A pointer of any address space as a generic address.
wf_op *wf_address_of(wf_translator *self, LLVMValueRef pointer);
// Arithmetic, casts and the like, as an instruction or a constant expression.
void wf_translate_expression(wf_translator *self, LLVMValueRef value, LLVMOpcode opcode);

// translate_objects.c
wf_op *wf_translate_global(wf_translator *self, LLVMValueRef global);
void wf_translate_arguments(wf_translator *self);
void wf_translate_alloca(wf_translator *self, LLVMValueRef alloca);
void wf_add_stack_objects(wf_translator *self);
// Turns a load at a fixed place in argument memory into arguments. Returns false for any other load.
bool wf_translate_argument_load(wf_translator *self, LLVMValueRef load);

// translate_calls.c
// Whether the kernel has a `mapa`, as an intrinsic or in asm.
bool wf_maps_ranks(LLVMValueRef copy);
void wf_translate_call(wf_translator *self, LLVMValueRef call);

// translate_effects.c
void wf_translate_instruction(wf_translator *self, LLVMValueRef instruction);

#endif
