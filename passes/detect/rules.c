// What the questions of order need to know about the program, worked out once for all its traces.
#include "detect/ordering.h"

#include "support/math.h"

static bool only_moves(const wf_op *op) { return op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT; }

// A local array is registers once its loops are unrolled, so what is put there is used when it is read back.
static uint32_t use_of(const wf_facts *facts, const wf_op *user, unsigned role, uint32_t *next_read) {
  const wf_object *local = wf_set_next(wf_pointees(facts, user->args[role == WF_VALUE ? WF_ADDRESS : role]),
                                       &facts->program->objects, 0);
  if (!local || local->space != WF_SPACE_PRIVATE) return user->order;
  if (user->args[role] == wf_read_pointer(user)) next_read[local->id] = user->order;
  return user->code == WF_OP_STORE && role == WF_VALUE ? WF_MAX(next_read[local->id], user->order)
                                                       : user->order;
}

// A value with no visible user goes into an instruction that the model leaves out, such as mma.
static uint32_t *find_first_uses(wf_arena *arena, const wf_facts *facts) {
  const wf_program *program = facts->program;
  uint32_t *next_read = WF_NEW_ARRAY(arena, uint32_t, program->objects.count);
  uint32_t *first = WF_NEW_ARRAY(arena, uint32_t, program->ops.count);
  for (uint32_t b = program->blocks.count; b-- > 0;) {
    const wf_ops *ops = &program->blocks.at[b]->ops;
    for (uint32_t i = ops->count; i-- > 0;)
      for (unsigned k = 0; k < WF_ROLES; ++k) {
        const wf_op *user = ops->at[i], *value = user->args[k];
        if (value) first[value->id] = only_moves(user) ? first[user->id] : use_of(facts, user, k, next_read);
      }
    for (uint32_t i = ops->count; i-- > 1;)
      if (ops->at[i]->instruction == ops->at[i - 1]->instruction)
        first[ops->at[i - 1]->id] = WF_MAX(first[ops->at[i - 1]->id], first[ops->at[i]->id]);
  }
  return first;
}

wf_rules wf_make_rules(wf_arena *arena, const wf_slice *slice, bool strict) {
  return (wf_rules){slice, strict, strict, slice->has_async ? find_first_uses(arena, slice->facts) : NULL};
}
