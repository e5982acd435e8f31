// Evaluation of arithmetic on the launch's registers, in the domain of affine/ and with no branch assumed:
//
//   threadIdx.x / 32 == 3                     a concrete vector, which names a role's threads
//   (blockIdx.x * 128 + threadIdx.x) / 32     (0, ..., 0, 1, ...) + 4 u, so the same in each warp
#include "analysis/thread_values.h"

#include "analysis/affine/launch.h"

enum { MAX_DEPTH = 64, MAX_TILE = 1 << 16 };

typedef struct result {
  bool is_tried;
  const wf_form *form;    // null if the operation depends on more than the registers
  const uint64_t *values; // of a concrete form, once they are asked for
} result;

struct wf_thread_values {
  wf_domain domain;
  wf_launch_forms launch;
  wf_context everyone;
  result *results; // by op id
};

struct wf_thread_values *wf_new_thread_values(wf_arena *arena, const wf_facts *facts) {
  struct wf_thread_values *self = WF_NEW(arena, struct wf_thread_values);
  self->domain = (wf_domain){.arena = arena, .threads = wf_max_threads(facts->program)};
  self->launch = wf_launch_forms_of(&self->domain, facts, facts->program->annotations.block);
  self->everyone.threads = wf_first_threads(self->domain.threads);
  self->results = WF_NEW_ARRAY(arena, result, facts->count);
  return self;
}

static const wf_form *form_of(struct wf_thread_values *self, const wf_op *op, unsigned depth);

// A thread's position in the grid is taken to fit the `int` that the source keeps it in. A block's
// index times a larger number than any tile is a hash, which is meant to wrap.
static const wf_form *as_position(struct wf_thread_values *self, const wf_op *user, const wf_form *form) {
  const bool reads_sign = user->code == WF_OP_SDIV || user->code == WF_OP_SREM || user->code == WF_OP_SEXT;
  if (!reads_sign || user->args[0]->bits < 32 || wf_is_concrete(form)) return form;
  WF_EACH (summand, form->sum)
    if (summand->scale > MAX_TILE) return form;
  const bool counts_warps = wf_sum_divisor(&form->sum) % WF_WARP_SIZE == 0;
  const bool is_natural = counts_warps && wf_range_of(&self->domain, NULL, form).low >= 0;
  return is_natural ? wf_marked_exact(&self->domain, form, form->exact | WF_AS_SIGNED) : form;
}

static const wf_form *computed_form(struct wf_thread_values *self, const wf_op *op, unsigned depth) {
  const wf_form *operands[3] = {0};
  for (unsigned i = 0; i < 3 && op->args[i]; ++i) {
    operands[i] = form_of(self, op->args[i], depth + 1);
    if (!operands[i]) return NULL;
  }
  if (!operands[0]) return NULL;
  operands[0] = as_position(self, op, operands[0]);
  return wf_transfer(&self->domain, &self->everyone, op, operands, WF_AS_SIGNED);
}

// Whichever lane is asked has the same value.
static const wf_form *shuffled_form(struct wf_thread_values *self, const wf_op *op, unsigned depth) {
  const wf_form *offered = op->flags & WF_VALIDITY ? NULL : form_of(self, op->args[WF_VALUE], depth + 1);
  return offered && wf_form_level(offered) >= WF_LEVEL_WARP ? offered : NULL;
}

static const wf_form *evaluate(struct wf_thread_values *self, const wf_op *op, unsigned depth) {
  if (op->code == WF_OP_SHUFFLE) return shuffled_form(self, op, depth);
  // The model's addresses are not the hardware's.
  const bool is_address = op->code == WF_OP_OBJECT;
  if (is_address || wf_depends(self->launch.facts, op) & ~(WF_ON_THREAD | WF_ON_SHAPE | WF_ON_BLOCK))
    return NULL;
  const wf_form *given = wf_form_at_launch(&self->launch, op, WF_AS_SIGNED);
  return given || !wf_is_arithmetic(op->code) ? given : computed_form(self, op, depth);
}

static const wf_form *form_of(struct wf_thread_values *self, const wf_op *op, unsigned depth) {
  result *known = &self->results[op->id];
  if (known->is_tried || depth > MAX_DEPTH) return known->form;
  known->is_tried = true;
  return known->form = evaluate(self, op, depth);
}

const uint64_t *wf_values_by_thread(const wf_uniformity *uniformity, const wf_op *op) {
  struct wf_thread_values *self = uniformity->values;
  result *known = &self->results[op->id];
  const wf_form *form = form_of(self, op, 0);
  if (known->values || !form || !wf_is_concrete(form)) return known->values;
  uint64_t *values = WF_NEW_ARRAY(self->domain.arena, uint64_t, self->domain.threads);
  for (uint32_t t = 0; t < self->domain.threads; ++t)
    values[t] = (uint64_t)wf_lane(form->base, t) & wf_low_mask(op->bits);
  return known->values = values;
}

unsigned wf_evaluated_level(const wf_uniformity *uniformity, const wf_op *op) {
  bool coarsens = op->code == WF_OP_UDIV || op->code == WF_OP_SDIV || op->code == WF_OP_LSHR ||
                  op->code == WF_OP_ASHR || op->code == WF_OP_AND || op->code == WF_OP_SPECIAL ||
                  op->code == WF_OP_SUB || op->bits == 1;
  if (!coarsens || !(wf_depends(uniformity->facts, op) & WF_ON_THREAD)) return WF_LEVEL_THREAD;
  struct wf_thread_values *self = uniformity->values;
  const wf_form *form = form_of(self, op, 0);
  if (form && op->bits == 1) form = wf_read_form(&self->domain, &self->everyone, form, 1, WF_AS_UNSIGNED);
  return form ? wf_form_level(form) : WF_LEVEL_THREAD;
}
