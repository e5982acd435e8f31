// Variables, stack objects and arguments. Each pointer that the launch supplies is an object of its own.
#include "import/translator.h"

#include "bridge/ir.h"
#include "import/source.h"
#include "ir/llvm.h"
#include "support/math.h"

static wf_object *add_object(wf_translator *self, wf_space space, const char *name) {
  return wf_add_object(self->arena, &self->builder.program->objects, space, name);
}

static uint64_t element_size(const wf_translator *self, LLVMTypeRef type) {
  if (LLVMGetTypeKind(type) != LLVMArrayTypeKind) return 0;
  while (LLVMGetTypeKind(type) == LLVMArrayTypeKind) type = LLVMGetElementType(type);
  return LLVMABISizeOfType(self->layout, type);
}

static wf_space space_of(LLVMValueRef global, unsigned address_space) {
  if (address_space == WF_ADDRSPACE_SHARED) return WF_SPACE_SHARED;
  if (LLVMIsGlobalConstant(global) && LLVMGetInitializer(global)) return WF_SPACE_TABLE;
  return address_space == WF_ADDRSPACE_CONSTANT ? WF_SPACE_ARGUMENTS : WF_SPACE_GLOBAL;
}

wf_op *wf_translate_global(wf_translator *self, LLVMValueRef global) {
  wf_builder *builder = &self->builder;
  LLVMValueRef original = wf_original_global(builder->program->workshop, global);
  wf_space space = space_of(global, LLVMGetPointerAddressSpace(LLVMTypeOf(global)));
  bool dynamic = space == WF_SPACE_SHARED && LLVMIsDeclaration(original);
  if (dynamic && self->dynamic_base) return self->dynamic_base;
  LLVMTypeRef type = LLVMGlobalGetValueType(global);
  wf_object *object = add_object(self, space, wf_variable_name(self->arena, original));
  object->value = original;
  object->dynamic = dynamic;
  object->alignment = WF_MAX(LLVMGetAlignment(global), 1);
  if (LLVMTypeIsSized(type)) {
    object->size = dynamic ? WF_MAX_SHARED_BYTES : LLVMABISizeOfType(self->layout, type);
    object->element = element_size(self, type);
  }
  wf_op *address = wf_build_object(builder, object);
  if (space == WF_SPACE_SHARED)
    address = wf_build_resize(builder, wf_build_resize(builder, address, 32, false), 64, false);
  if (dynamic) self->dynamic_base = address;
  return address;
}

// Fills `result` with what the launch stored at `offset` in an object of arguments.
static void read_arguments(wf_translator *self, const wf_object *holder, uint64_t offset,
                           LLVMValueRef value) {
  wf_builder *builder = &self->builder;
  const wf_fields *fields = wf_fields_of(self, LLVMTypeOf(value));
  wf_scalars *result = wf_define(self, value);
  for (uint32_t i = 0; i < fields->count; ++i) {
    uint64_t at = offset + fields->at[i].offset, key = wf_mix2(holder->base + at, fields->at[i].bits) >> 1;
    uint64_t known = wf_map_get(&self->arguments, key);
    wf_op *op = known ? builder->program->ops.at[known - 1] : NULL;
    if (!op && fields->at[i].is_pointer) {
      const char *name = wf_pointer_name(self->arena, builder->program->kernel, holder, at);
      op = wf_build_object(builder, add_object(self, WF_SPACE_GLOBAL, name));
      op->object->value = holder->value;
    } else if (!op) {
      op = wf_build_leaf(builder, WF_OP_ARGUMENT, fields->at[i].bits);
      op->number = holder->base + at;
      op->flags = fields->at[i].is_real ? WF_REAL : 0;
    }
    *wf_map_slot(self->arena, &self->arguments, key) = op->id + 1;
    result->at[i] = op;
  }
}

void wf_translate_arguments(wf_translator *self) {
  wf_program *program = self->builder.program;
  self->builder.maps_ranks = wf_maps_ranks(program->copy);
  for (unsigned i = 0; i < LLVMCountParams(program->copy); ++i) {
    LLVMValueRef argument = LLVMGetParam(program->copy, i);
    if (!LLVMGetFirstUse(argument)) continue;
    wf_object *holder =
        add_object(self, WF_SPACE_ARGUMENTS, wf_argument_name(self->arena, program->kernel, i));
    holder->value = LLVMGetParam(program->kernel, i);
    if (LLVMGetEnumAttributeAtIndex(program->copy, i + 1, wf_attribute_kind("byval")))
      wf_define(self, argument)->at[0] = wf_build_object(&self->builder, holder);
    else
      read_arguments(self, holder, 0, argument);
  }
}

void wf_translate_alloca(wf_translator *self, LLVMValueRef alloca) {
  wf_op *count = wf_scalar_of(self, LLVMGetOperand(alloca, 0)),
        *address = wf_build_object(&self->builder, NULL);
  if (wf_is_constant(count))
    address->number = count->number * LLVMABISizeOfType(self->layout, LLVMGetAllocatedType(alloca));
  WF_PUSH(self->arena, self->stack, address);
  wf_define(self, alloca)->at[0] = address;
}

void wf_add_stack_objects(wf_translator *self) {
  WF_EACH (address, self->stack) {
    (*address)->object = add_object(self, WF_SPACE_PRIVATE, "a local variable");
    (*address)->object->size = (*address)->number;
  }
  if (self->builder.first_stack_window && self->stack.count)
    self->builder.first_stack_window->number = self->stack.at[0]->object->base >> WF_OBJECT_SHIFT;
}

bool wf_translate_argument_load(wf_translator *self, LLVMValueRef load) {
  int64_t offset = 0;
  LLVMValueRef base = wf_pointer_base(LLVMGetOperand(load, 0), self->module, &offset);
  if (!LLVMIsAArgument(base) && !LLVMIsAGlobalVariable(base)) return false;
  const wf_object *holder = wf_scalar_of(self, base)->object;
  if (!holder || holder->space != WF_SPACE_ARGUMENTS) return false;
  read_arguments(self, holder, (uint64_t)offset, load);
  return true;
}
