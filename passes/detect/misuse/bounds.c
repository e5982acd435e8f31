// Shared accesses that leave their variable, or lie at an offset that their width does not divide:
//
//   __shared__ float s[128];
//   out[t] = s[t + 1];                  thread 127
//   v = *(float4 *)&s[t * 2];           thread 1
#include "detect/misuse/audit.h"

#include "analysis/alignment.h"

#include <inttypes.h>

enum { MATRIX_ROWS = 8 };

uint64_t wf_bytes_accessed(const wf_machine *m, const wf_op *op, wf_role role, uint32_t thread) {
  if (role == WF_MBARRIER) return WF_MBARRIER_BYTES;
  switch (op->code) {
  case WF_OP_LOAD:
  case WF_OP_STORE:
  case WF_OP_ATOMIC: return op->number;
  case WF_OP_COPY:
  case WF_OP_FILL:
  case WF_OP_ASYNC_COPY: return op->flags & WF_TENSOR_MAP ? 0 : wf_get_or(m, op->args[WF_COUNT], thread, 0);
  case WF_OP_MATRIX: return thread % WF_WARP_SIZE < MATRIX_ROWS * op->variant ? WF_VECTOR_BYTES : 0;
  default: return 0;
  }
}

static const wf_object *only_pointee(const wf_machine *m, const wf_op *pointer) {
  const wf_object_set *objects = wf_pointees(m->facts, pointer);
  const wf_object *first = wf_set_next(objects, &m->program->objects, 0);
  return first && !wf_set_next(objects, &m->program->objects, first->id + 1) ? first : NULL;
}

static const char *verb_of(const wf_op *op, wf_role role) {
  if (role == WF_MBARRIER) return "uses";
  if (op->code == WF_OP_ATOMIC) return "updates";
  return role == WF_ADDRESS && wf_written_pointer(op) ? "writes" : "reads";
}

typedef struct access {
  const wf_op *op;
  wf_role role;
  const wf_object *object;
  uint32_t thread;
  int64_t offset;
} access;

static void report(wf_audit *self, access at, wf_rule rule, const char *reason) {
  wf_misuse misuse = {
      .rule = rule, .op = at.op, .thread = wf_audited_thread(self, at.thread), .object = at.object};
  wf_add_misuse(self, misuse, "%s %s %s here, %s", misuse.thread, verb_of(at.op, at.role),
                wf_name_element(self->inquiry->arena, at.object, at.offset), reason);
}

static const char *overrun_of(wf_arena *arena, access at, uint64_t bytes) {
  const wf_object *object = at.object;
  if (at.offset < 0) return "before its start";
  const char *size = object->element
                         ? wf_format(arena, "%" PRIu64 " elements", object->size / object->element)
                         : wf_format(arena, "%" PRIu64 " bytes", object->size);
  if ((uint64_t)at.offset >= object->size) return wf_format(arena, "past the end of its %s", size);
  return wf_format(arena, "in an access of %" PRIu64 " bytes that runs past the end of its %s", bytes, size);
}

static void check_operand(wf_audit *self, const wf_machine *m, const wf_op *op, wf_role role,
                          wf_threads threads) {
  const wf_op *pointer = op->args[role];
  if (!wf_may_point_into(m->facts, pointer, WF_SPACE_SHARED) || !wf_is_sure_with(self, m, op, pointer))
    return;
  if (role != WF_MBARRIER && !wf_is_sure_with(self, m, op, op->args[WF_COUNT])) return;
  wf_arena *arena = self->inquiry->arena;
  const wf_object *only = only_pointee(m, pointer);
  const uint64_t needed = wf_alignment_needed(m->program, op, role);
  WF_EACH_THREAD (thread, threads) {
    uint64_t address = wf_get(m, pointer, thread), bytes = wf_bytes_accessed(m, op, role, thread);
    const wf_object *object = only ? only : wf_object_at(&m->program->objects, address);
    if (!bytes || !object || object->space != WF_SPACE_SHARED || !object->value) continue;
    // The hardware's shared addresses have 32 bits, and those of a cluster name the block in the top eight.
    access at = {op, role, object, thread,
                 wf_signed(address - object->base, m->launch->clustered ? WF_RANK_SHIFT : 32)};
    if (at.offset < 0 || bytes > object->size || (uint64_t)at.offset > object->size - bytes)
      report(self, at, WF_RULE_OUT_OF_BOUNDS, overrun_of(arena, at, bytes));
    else if ((uint64_t)at.offset & (needed - 1))
      report(self, at, WF_RULE_MISALIGNED,
             wf_format(arena,
                       "at an offset of %" PRId64 " bytes, with an access that needs a multiple of %" PRIu64,
                       at.offset, needed));
    else
      continue;
    return;
  }
}

void wf_check_bounds(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads) {
  if (op->flags & WF_PART) return;
  check_operand(self, m, op, WF_ADDRESS, threads);
  check_operand(self, m, op, WF_SOURCE, threads);
  check_operand(self, m, op, WF_MBARRIER, threads);
}
