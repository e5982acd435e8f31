// Accesses that the machine would make in several parts are split first, since the parts may end up apart:
//
//     points[t] = p;   // a 12-byte copy with alignment 4 becomes three stores
//
// Each access then gets a new address. The old pointers keep their meaning and are left to the optimiser.
#include "rewrite/swizzle.h"

#include "bridge/globals.h"
#include "ir/llvm.h"
#include "pack/bank_traffic.h"
#include "rewrite/swizzle_address.h"
#include "support/math.h"

#include <assert.h>

static bool is_remapped(const wf_remapping *remapping) { return remapping->map.kind != WF_BANKS_AS_DECLARED; }

static LLVMContextRef context_of(LLVMValueRef value) { return LLVMGetTypeContext(LLVMTypeOf(value)); }

static LLVMValueRef byte_at(LLVMBuilderRef builder, LLVMValueRef pointer, int64_t offset) {
  LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context_of(pointer)), (uint64_t)offset, true);
  return LLVMBuildGEP2(builder, LLVMInt8TypeInContext(context_of(pointer)), pointer, &index, 1, "");
}

typedef struct splitting {
  LLVMBuilderRef builder;
  LLVMTypeRef type; // of a part
  unsigned count, width;
  bool is_volatile;
} splitting;

static LLVMValueRef as_part(const splitting *s, LLVMValueRef access) {
  LLVMSetAlignment(access, s->width);
  LLVMSetVolatile(access, s->is_volatile);
  return access;
}

// All loads come first, in case the two overlap.
static void copy_in_parts(const splitting *s, LLVMValueRef to, LLVMValueRef from) {
  LLVMValueRef values[WF_MAX_SPLIT_BYTES];
  for (unsigned i = 0; i < s->count; ++i)
    values[i] =
        as_part(s, LLVMBuildLoad2(s->builder, s->type, byte_at(s->builder, from, 1LL * i * s->width), ""));
  for (unsigned i = 0; i < s->count; ++i)
    as_part(s, LLVMBuildStore(s->builder, values[i], byte_at(s->builder, to, 1LL * i * s->width)));
}

static void fill_in_parts(const splitting *s, LLVMValueRef to, LLVMValueRef byte) {
  LLVMValueRef value = LLVMGetPoison(LLVMVectorType(LLVMTypeOf(byte), s->width));
  for (unsigned i = 0; i < s->width; ++i)
    value = LLVMBuildInsertElement(s->builder, value, byte, LLVMConstInt(LLVMTypeOf(byte), i, false), "");
  value = LLVMBuildBitCast(s->builder, value, s->type, "");
  for (unsigned i = 0; i < s->count; ++i)
    as_part(s, LLVMBuildStore(s->builder, value, byte_at(s->builder, to, 1LL * i * s->width)));
}

// A load or store of any type is copied through the stack, which the optimiser then undoes.
static void split_by_staging(const splitting *s, LLVMValueRef access) {
  LLVMTypeRef type = LLVMTypeOf(LLVMIsALoadInst(access) ? access : LLVMGetOperand(access, 0));
  LLVMPositionBuilderBefore(s->builder,
                            LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(wf_function_of(access))));
  LLVMValueRef slot = LLVMBuildAlloca(s->builder, type, "");
  LLVMSetAlignment(slot, WF_MAX(LLVMGetAlignment(slot), s->width));
  LLVMPositionBuilderBefore(s->builder, access);
  if (LLVMIsALoadInst(access)) {
    copy_in_parts(s, slot, LLVMGetOperand(access, 0));
    LLVMReplaceAllUsesWith(access, LLVMBuildLoad2(s->builder, type, slot, ""));
  } else {
    LLVMBuildStore(s->builder, LLVMGetOperand(access, 0), slot);
    copy_in_parts(s, LLVMGetOperand(access, 1), slot);
  }
}

static void split(LLVMBuilderRef builder, LLVMValueRef access) {
  const unsigned width = wf_access_width(access), count = (unsigned)wf_access_bytes(access) / width;
  const bool is_call = LLVMIsACallInst(access) != NULL;
  if (wf_is_row_access(access) || (!is_call && count == 1)) return;
  assert(count <= WF_MAX_SPLIT_BYTES);
  LLVMContextRef context = context_of(access);
  const splitting s = {builder,
                       width == WF_VECTOR_BYTES ? LLVMVectorType(LLVMInt32TypeInContext(context), 4)
                                                : LLVMIntTypeInContext(context, 8 * width),
                       count, width,
                       is_call ? !LLVMIsNull(LLVMGetOperand(access, 3)) : LLVMGetVolatile(access)};
  LLVMPositionBuilderBefore(builder, access);
  if (!is_call)
    split_by_staging(&s, access);
  else if (LLVMIsAMemSetInst(access))
    fill_in_parts(&s, LLVMGetOperand(access, 0), LLVMGetOperand(access, 1));
  else
    copy_in_parts(&s, LLVMGetOperand(access, 0), LLVMGetOperand(access, 1));
  LLVMInstructionEraseFromParent(access);
}

// Returns the uses that are left.
static wf_uses split_all(wf_address_builder *self, LLVMValueRef kernel, const wf_uses *uses,
                         const wf_remapping *remappings) {
  LLVMValueRef *variables = WF_NEW_ARRAY(self->arena, LLVMValueRef, uses->count);
  wf_map seen = {0};
  for (uint32_t i = 0; i < uses->count; ++i) {
    variables[i] = uses->variables[i].variable;
    if (!is_remapped(&remappings[i])) continue;
    assert(!uses->variables[i].obstacle);
    WF_EACH (use, uses->variables[i].accesses)
      if (!(*wf_map_slot(self->arena, &seen, (uintptr_t)use->instruction))++)
        split(self->builder, use->instruction);
  }
  return wf_find_uses(self->arena, kernel, variables, uses->count);
}

// The new arithmetic folds away once a short loop is unrolled, but would make the loop look too long for
// that.
static void keep_unrolling(wf_loops *loops, LLVMValueRef access) {
  const wf_loop_shape loop = wf_shape_of_loop(loops, access);
  if (loop.has_unroll_request || loop.has_inner_loops || !loop.can_be_copied) return;
  const bool is_short = loop.trips > 1 && loop.trips <= WF_MAX_UNROLLED_TRIPS;
  if (is_short && loop.trips * loop.instructions <= WF_MAX_UNROLLED_INSTRUCTIONS)
    wf_request_unrolling(loops, access);
}

// A padded variable is the kernel's own. Any other stays where it is.
static LLVMValueRef storage_for(wf_arena *arena, LLVMValueRef variable, const wf_remapping *remapping) {
  if (remapping->map.kind != WF_BANKS_PADDED) return variable;
  LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(context_of(variable)), remapping->size);
  LLVMValueRef padded = LLVMAddGlobalInAddressSpace(
      LLVMGetGlobalParent(variable), type, wf_format(arena, "%s_warpfence_padded", wf_name_of(variable)),
      WF_ADDRSPACE_SHARED);
  LLVMSetInitializer(padded, LLVMGetUndef(type));
  LLVMSetLinkage(padded, LLVMInternalLinkage);
  return padded;
}

static void redirect(wf_address_builder *self, const wf_bank_map *map, const wf_pointer_use *use) {
  LLVMValueRef access = use->instruction, old = LLVMGetOperand(access, use->operand);
  LLVMValueRef address = wf_build_mapped_address(self, map, access, old);
  if (wf_is_row_access(access))
    address = LLVMBuildPointerCast(self->builder, address, LLVMTypeOf(old), "");
  else
    LLVMSetAlignment(access, WF_MIN(LLVMGetAlignment(access), wf_bank_map_grain(map)));
  LLVMSetOperand(access, use->operand, address);
}

// Debuggers would show a remapped variable's elements in the wrong order, so they are not told of it.
static void retire(LLVMValueRef kernel, LLVMValueRef variable, LLVMValueRef storage) {
  if (storage == variable) {
    LLVMGlobalEraseMetadata(variable, LLVMGetMDKindIDInContext(context_of(variable), "dbg", strlen("dbg")));
    return;
  }
  wf_substitute_globals(kernel, &variable, &storage, 1);
  wf_erase_if_unused(variable);
}

void wf_remap_variables(wf_arena *arena, LLVMValueRef kernel, const wf_uses *uses,
                        const wf_remapping *remappings) {
  wf_address_builder self = {arena, LLVMCreateBuilderInContext(context_of(kernel)),
                             .module = LLVMGetGlobalParent(kernel)};
  const wf_uses simple = split_all(&self, kernel, uses, remappings);
  LLVMValueRef *storage = WF_NEW_ARRAY(arena, LLVMValueRef, simple.count);
  self.owners = &simple.owners;
  self.loops = wf_loops_open(kernel);
  for (uint32_t i = 0; i < simple.count; ++i) {
    const wf_remapping *remapping = &remappings[i];
    storage[i] = storage_for(arena, simple.variables[i].variable, remapping);
    if (remapping->alignment) LLVMSetAlignment(storage[i], remapping->alignment);
    if (!is_remapped(remapping)) continue;
    const wf_mapped_origin origin = {
        byte_at(self.builder, storage[i], (int64_t)remapping->margin - remapping->start), remapping->start};
    wf_map_link(arena, &self.origins, simple.variables[i].variable, wf_copy(arena, &origin, sizeof origin));
    WF_EACH (use, simple.variables[i].accesses) keep_unrolling(self.loops, use->instruction);
  }
  for (uint32_t i = 0; i < simple.count; ++i)
    if (is_remapped(&remappings[i]))
      WF_EACH (use, simple.variables[i].accesses) redirect(&self, &remappings[i].map, use);
  wf_loops_close(self.loops);
  LLVMDisposeBuilder(self.builder);
  for (uint32_t i = 0; i < simple.count; ++i)
    if (is_remapped(&remappings[i])) retire(kernel, simple.variables[i].variable, storage[i]);
}

void wf_limit_registers(wf_arena *arena, LLVMValueRef kernel, unsigned registers) {
  LLVMAddTargetDependentFunctionAttr(kernel, "nvvm.maxnreg", wf_format(arena, "%u", registers));
}
