// A variable is under-aligned if an access at a plain offset into it needs more than it declares:
//
//   __shared__ char bytes[64];
//   ((long long *)bytes)[t] = v;      bytes may start at an odd address
//
// Code that looks at the bits of an address takes care of alignment itself. An access at an odd
// offset works only while its variable starts at one, so that variable stays as it is too.
#include "analysis/alignment.h"

#include "import/working_copy.h"
#include "ir/llvm.h"
#include "support/math.h"

enum { TENSOR_COPY_ALIGNMENT = 128, TILE_ALIGNMENT = 16 };

static uint64_t lowest_bit(uint64_t value) { return value & -value; }

static uint64_t stated_for_copy(LLVMValueRef call, wf_role role) {
  LLVMAttributeRef stated =
      LLVMGetCallSiteEnumAttribute(call, role == WF_ADDRESS ? 1 : 2, wf_attribute_kind("align"));
  return stated ? LLVMGetEnumAttributeValue(stated) : 1;
}

// The backend widens an access as far as the type's alignment lets it. The copy of a float4 is one access,
// though the working copy has split it.
static uint64_t needed_by_move(const wf_program *program, const wf_op *op) {
  LLVMValueRef move = op->instruction;
  if (op->flags & WF_PART) return 1;
  if (!move || !(LLVMIsALoadInst(move) || LLVMIsAStoreInst(move))) return lowest_bit(op->number);
  LLVMValueRef original = wf_tagged_instruction(program->workshop, op->tag);
  bool is_split = original && LLVMIsAMemIntrinsic(original);
  return WF_MIN(LLVMGetAlignment(move), is_split ? WF_VECTOR_BYTES : lowest_bit(op->number));
}

static uint64_t needed_by_copy(const wf_op *op, wf_role role) {
  const wf_op *count = op->args[WF_COUNT];
  if (!op->instruction || !LLVMIsAMemIntrinsic(op->instruction) || !wf_is_constant(count)) return 1;
  return WF_MIN(stated_for_copy(op->instruction, role), lowest_bit(count->number));
}

static uint64_t needed_by_async_copy(const wf_op *op) {
  const wf_op *count = op->args[WF_COUNT];
  if (op->flags & WF_ASYNC_PROXY) return WF_VECTOR_BYTES;
  return wf_is_constant(count) ? lowest_bit(count->number) : 1;
}

uint64_t wf_alignment_needed(const wf_program *program, const wf_op *op, wf_role role) {
  if (role == WF_MBARRIER) return WF_MBARRIER_BYTES;
  if (op->code == WF_OP_ASYNC_COPY && op->flags & WF_TENSOR_MAP) return TENSOR_COPY_ALIGNMENT;
  uint64_t needed = 1;
  switch (op->code) {
  case WF_OP_LOAD:
  case WF_OP_STORE: needed = needed_by_move(program, op); break;
  case WF_OP_ATOMIC: needed = lowest_bit(op->number); break;
  case WF_OP_COPY:
  case WF_OP_FILL: needed = needed_by_copy(op, role); break;
  case WF_OP_ASYNC_COPY: needed = needed_by_async_copy(op); break;
  case WF_OP_MATRIX: needed = WF_VECTOR_BYTES; break;
  case WF_OP_TILE: needed = TILE_ALIGNMENT; break;
  default: break;
  }
  return WF_MAX(WF_MIN(needed, WF_VECTOR_BYTES), 1);
}

static bool looks_at_bits(const wf_op *op) {
  bool masks = op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_LSHR ||
               op->code == WF_OP_ASHR || (op->code >= WF_OP_UDIV && op->code <= WF_OP_SREM);
  return masks || op->code == WF_OP_SUB || (op->code == WF_OP_ZEXT && op->bits < 32);
}

static wf_object_set find_inspected(const wf_facts *facts) {
  wf_object_set inspected = {0};
  WF_EACH (op, facts->program->ops) {
    if (!looks_at_bits(*op)) continue;
    if ((*op)->code != WF_OP_SUB) wf_set_merge(&inspected, wf_pointees(facts, (*op)->args[0]));
    wf_set_merge(&inspected, wf_pointees(facts, (*op)->args[1]));
  }
  return inspected;
}

// The constant that is added to a variable's address on the way to this one.
static uint64_t constant_offset(const wf_op *pointer) {
  uint64_t offset = 0;
  for (; pointer->code == WF_OP_ZEXT || pointer->code == WF_OP_ADD; pointer = pointer->args[0])
    if (wf_is_constant(pointer->args[1])) offset += pointer->args[1]->number;
  return offset;
}

static void note_access(wf_arena *arena, wf_underaligned_list *found, wf_underaligned access) {
  WF_EACH (known, *found) {
    if (known->object != access.object) continue;
    if (access.needed > known->needed) *known = access;
    return;
  }
  WF_PUSH(arena, *found, access);
}

wf_underaligned_list wf_find_underaligned(wf_arena *arena, const wf_facts *facts) {
  static const wf_role POINTERS[] = {WF_ADDRESS, WF_SOURCE, WF_MBARRIER};
  const wf_program *program = facts->program;
  wf_object_set left_alone = find_inspected(facts);
  wf_underaligned_list found = {0};
  WF_EACH (op, program->ops)
    for (unsigned i = 0; i < WF_COUNT_OF(POINTERS); ++i) {
      const wf_op *pointer = (*op)->args[POINTERS[i]];
      if (!wf_may_point_into(facts, pointer, WF_SPACE_SHARED)) continue;
      uint64_t needed = wf_alignment_needed(program, *op, POINTERS[i]);
      if (constant_offset(pointer) & (needed - 1)) wf_set_merge(&left_alone, wf_pointees(facts, pointer));
      WF_EACH_OBJECT (object, wf_pointees(facts, pointer), &program->objects) {
        // Dynamic memory is placed by the driver.
        bool is_declared = object->space == WF_SPACE_SHARED && object->value && !object->dynamic;
        if (is_declared && needed > object->alignment && needed <= object->size)
          note_access(arena, &found, (wf_underaligned){object, *op, object->alignment, needed});
      }
    }
  uint32_t kept = 0;
  WF_EACH (variable, found)
    if (!wf_set_has(&left_alone, variable->object)) found.at[kept++] = *variable;
  found.count = kept;
  return found;
}
