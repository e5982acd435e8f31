#include "pack/arrangement.h"

#include "ir/llvm.h"
#include "support/math.h"

// Dynamic memory starts at a multiple of the first. The hardware honours no alignment above the second.
enum { VECTOR_BYTES = 16, PERIOD = 1024 };

bool wf_has_dynamic_memory(const wf_program *program) {
  WF_EACH (object, program->objects)
    if ((*object)->dynamic) return true;
  return false;
}

bool wf_share_bytes(const wf_usage *usage, const wf_arrangement *arrangement, uint32_t a, uint32_t b) {
  const wf_variable *variables = usage->variables.at;
  return a != b && wf_ranges_overlap(arrangement->offsets[a], variables[a].object->size,
                                     arrangement->offsets[b], variables[b].object->size);
}

static uint64_t alignment_at(uint64_t offset) { return (offset | PERIOD) & -(offset | PERIOD); }

// Every extern array of the module counts, also one that this kernel never uses.
static uint64_t dynamic_alignment(const wf_program *program) {
  if (!wf_has_dynamic_memory(program)) return 1;
  uint64_t alignment = VECTOR_BYTES;
  for (LLVMValueRef global = LLVMGetFirstGlobal(LLVMGetGlobalParent(program->kernel)); global;
       global = LLVMGetNextGlobal(global))
    if (LLVMIsDeclaration(global) && LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == WF_ADDRSPACE_SHARED)
      alignment = WF_MAX(alignment, LLVMGetAlignment(global));
  return alignment;
}

wf_arrangement wf_arrange_as_declared(wf_arena *arena, const wf_usage *usage) {
  const wf_variables *variables = &usage->variables;
  wf_buffer_shape *requests = WF_NEW_ARRAY(arena, wf_buffer_shape, variables->count);
  for (uint32_t i = 0; i < variables->count; ++i)
    requests[i] = (wf_buffer_shape){variables->at[i].object->size, variables->at[i].object->alignment, 0};
  const wf_allocation allocation = wf_allocate_in_order(arena, requests, variables->count);
  return (wf_arrangement){.offsets = allocation.offsets,
                          .bytes = wf_align_up(allocation.total, dynamic_alignment(usage->facts->program))};
}

// Code often relies on more alignment than it declares.
static wf_buffer_shape request_for(const wf_variable *variable, uint64_t declared_offset, uint64_t wished) {
  const wf_object *object = variable->object;
  if (variable->is_swizzled && object->alignment < PERIOD)
    return (wf_buffer_shape){object->size, PERIOD, declared_offset % PERIOD};
  const uint64_t relied_on = WF_MIN(variable->widest, alignment_at(declared_offset));
  return (wf_buffer_shape){
      object->size, WF_MAX(WF_MAX(object->alignment, relied_on), object->size < wished ? 1 : wished), 0};
}

static wf_arrangement arrange(wf_arena *arena, const wf_usage *usage, const wf_arrangement *declared,
                              const bool *conflicts, uint64_t wished) {
  const wf_variables *variables = &usage->variables;
  wf_buffer_shape *requests = WF_NEW_ARRAY(arena, wf_buffer_shape, variables->count);
  uint64_t alignment = VECTOR_BYTES;
  for (uint32_t i = 0; i < variables->count; ++i) {
    requests[i] = request_for(&variables->at[i], declared->offsets[i], wished);
    alignment = WF_MAX(alignment, requests[i].alignment);
  }
  const wf_packing_problem problem = {requests, variables->count, conflicts};
  const wf_allocation allocation = wf_allocate(arena, &problem);
  const uint64_t base_alignment =
      wf_has_dynamic_memory(usage->facts->program) ? alignment_at(declared->bytes) : 1;
  return (wf_arrangement){allocation.offsets, wf_align_up(allocation.total, base_alignment), alignment,
                          wf_allocation_fault(arena, &problem, &allocation)};
}

// The optimiser can no longer raise a packed variable's alignment to vectorise it, so that is done here if
// free.
wf_arrangement wf_arrange_packed(wf_arena *arena, const wf_usage *usage, const wf_arrangement *declared,
                                 const bool *conflicts) {
  const wf_arrangement tight = arrange(arena, usage, declared, conflicts, 1);
  bool is_aligned = true;
  for (uint32_t i = 0; i < usage->variables.count; ++i)
    is_aligned &= tight.offsets[i] % VECTOR_BYTES == 0 || usage->variables.at[i].object->size < VECTOR_BYTES;
  if (is_aligned) return tight;
  const wf_arrangement aligned = arrange(arena, usage, declared, conflicts, VECTOR_BYTES);
  return aligned.bytes <= tight.bytes ? aligned : tight;
}
