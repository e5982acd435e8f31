#include "rewrite/pool.h"

#include "bridge/globals.h"
#include "bridge/ir.h"
#include "ir/llvm.h"
#include "pack/call_graph.h"

static LLVMValueRef add_array(wf_arena *arena, LLVMValueRef kernel, const wf_pool *pool) {
  LLVMModuleRef module = LLVMGetGlobalParent(kernel);
  LLVMTypeRef type = LLVMArrayType2(LLVMInt8TypeInContext(LLVMGetModuleContext(module)), pool->size);
  const char *name = wf_format(arena, "%s_warpfence_pool", wf_name_of(kernel));
  LLVMValueRef array = LLVMAddGlobalInAddressSpace(module, type, name, WF_ADDRSPACE_SHARED);
  LLVMSetInitializer(array, LLVMGetUndef(type));
  LLVMSetLinkage(array, LLVMInternalLinkage);
  LLVMSetAlignment(array, (unsigned)pool->alignment);
  return array;
}

static LLVMValueRef address_in(LLVMValueRef array, uint64_t offset) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(array));
  LLVMValueRef index = LLVMConstInt(LLVMInt64TypeInContext(context), offset, false);
  return LLVMConstInBoundsGEP2(LLVMInt8TypeInContext(context), array, &index, 1);
}

// An erased caller can leave its callee unused in turn.
static void erase_unused(LLVMValueRef *globals, uint32_t count) {
  for (bool progress = true; progress;) {
    progress = false;
    for (uint32_t i = 0; i < count; ++i) {
      if (!globals[i] || !wf_erase_if_unused(globals[i])) continue;
      globals[i] = NULL;
      progress = true;
    }
  }
}

void wf_move_into_pool(wf_arena *arena, LLVMValueRef kernel, const wf_pool *pool) {
  const wf_reach reach = wf_reach_of(arena, kernel);
  if (!reach.variables.count) return;
  const uint32_t callees = reach.users.count - 1, count = callees + reach.variables.count;
  LLVMValueRef *from = WF_NEW_ARRAY(arena, LLVMValueRef, count),
               *to = WF_NEW_ARRAY(arena, LLVMValueRef, count);
  LLVMValueRef array = add_array(arena, kernel, pool);

  for (uint32_t i = 0; i < callees; ++i) {
    from[i] = reach.users.at[i + 1];
    to[i] = wf_clone_function(from[i]);
  }
  for (uint32_t i = callees; i < count; ++i) {
    from[i] = reach.variables.at[i - callees];
    uint64_t offset = wf_map_get(&pool->offsets, (uintptr_t)from[i]);
    to[i] = offset ? address_in(array, offset - 1) : from[i];
    if (offset) wf_move_debug_info(from[i], array, (unsigned)offset - 1);
  }
  wf_substitute_globals(kernel, from, to, count);
  for (uint32_t i = 0; i < callees; ++i) wf_substitute_globals(to[i], from, to, count);
  erase_unused(from, count);
}
