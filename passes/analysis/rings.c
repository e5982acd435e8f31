// Two loops run equally often if their exit tests are congruent. An address goes round a ring if it does so
// for one turn, after which all that it depends on is as it was:
//
//   for (i = 0; i < n; ++i) arrive(&full[i % 3]);                                   only i % 3 matters
//   for (k = 0; k < n; ++k) { arrive(&full[stage]); if (++stage == 3) stage = 0; }  stage is 0 again
#include "analysis/rings.h"

#include "analysis/induction.h"
#include "ir/compute.h"
#include "support/map.h"

#include <assert.h>

enum { MAX_STEPS = 4096, MAX_DEPTH = 256 };

// A header's phi with one way in and one way back.
static bool is_recurrence(const wf_op *op) {
  return op->incoming && wf_is_header(op->block) && op->block->predecessors.count == 2;
}

typedef struct congruence {
  wf_arena arena;
  const wf_loop *left, *right;
  wf_map assumed; // phis of the left loop, with their partners
  unsigned steps;
} congruence;

static bool are_congruent(congruence *self, const wf_op *a, const wf_op *b) {
  if (!a || !b) return a == b;
  if (a == b) return !wf_loop_contains(self->left, a->block) && !wf_loop_contains(self->right, a->block);
  if (++self->steps > MAX_DEPTH || a->code != b->code || a->bits != b->bits || a->variant != b->variant)
    return false;
  if (a->code == WF_OP_CONSTANT) return a->number == b->number;
  if (a->code == WF_OP_SPECIAL) return true;
  if (is_recurrence(a) && is_recurrence(b) && a->block == self->left->header &&
      b->block == self->right->header) {
    const wf_op *partner = wf_map_find(&self->assumed, a);
    if (partner) return partner == b;
    wf_map_link(&self->arena, &self->assumed, a, b);
    const wf_induction left = wf_induction_of(a), right = wf_induction_of(b);
    return are_congruent(self, left.initial, right.initial) && are_congruent(self, left.next, right.next);
  }
  bool same = wf_is_arithmetic(a->code) && a->code != WF_OP_OPAQUE && !a->guard && !b->guard;
  for (unsigned i = 0; same && i < 3; ++i) same = are_congruent(self, a->args[i], b->args[i]);
  return same;
}

// The successor by which the header leaves the loop, or -1 unless that is the only way out.
static int sole_exit(const wf_program *program, const wf_loop *loop) {
  int exit = -1;
  for (uint32_t index = loop->header->index; index <= loop->last->index; ++index) {
    const wf_block *block = program->blocks.at[index];
    if (!block->successors.count) return -1;
    for (uint32_t i = 0; i < block->successors.count; ++i) {
      if (wf_loop_contains(loop, block->successors.at[i])) continue;
      if (block != loop->header || block->successors.count != 2) return -1;
      exit = (int)i;
    }
  }
  return exit;
}

bool wf_run_equally_often(const wf_facts *facts, const wf_loop *a, const wf_loop *b) {
  int exit = sole_exit(facts->program, a);
  if (a->parent || b->parent || exit < 0 || exit != sole_exit(facts->program, b)) return false;
  // What is loaded may differ between the roles, even at one address.
  if ((facts->exits[a->id] | facts->exits[b->id]) & (WF_ON_THREAD | WF_ON_DATA)) return false;
  congruence self = {.left = a, .right = b};
  bool same = a == b || are_congruent(&self, wf_terminator(a->header)->args[WF_VALUE],
                                      wf_terminator(b->header)->args[WF_VALUE]);
  wf_arena_free(&self.arena);
  return same;
}

typedef struct turn {
  wf_arena arena;
  const wf_facts *facts;
  const wf_loop *loop;
  uint32_t slots;
  WF_VEC(const wf_op *) state; // the phis that were met
  wf_map values;               // by op and iteration: an index into `known`, plus one
  WF_VEC(uint64_t) known;
  bool failed;
} turn;

static bool counts_iterations(const turn *self, const wf_op *op) {
  if (!is_recurrence(op) || op->block != self->loop->header || op->bits < 32) return false;
  const wf_induction counter = wf_induction_of(op);
  return wf_is_constant(counter.initial) && !counter.initial->number && counter.next->code == WF_OP_ADD &&
         wf_is_constant(counter.step) && counter.step->number == 1;
}

// The period of `counter % c` or `counter & c`, or zero.
static uint64_t period_of(const turn *self, const wf_op *op) {
  if (!wf_is_arithmetic(op->code) || !wf_is_constant(op->args[1]) || !counts_iterations(self, op->args[0]))
    return 0;
  uint64_t constant = op->args[1]->number;
  if (op->code == WF_OP_AND) return constant & (constant + 1) ? 0 : constant + 1;
  return op->code == WF_OP_UREM || op->code == WF_OP_SREM ? constant : 0;
}

static uint64_t value_at(turn *self, const wf_op *op, uint32_t iteration, unsigned depth);

static uint64_t fail(turn *self) {
  self->failed = true;
  return 0;
}

static uint64_t value_of_phi(turn *self, const wf_op *phi, uint32_t iteration, unsigned depth) {
  if (phi->block->loop != self->loop) return fail(self);
  if (is_recurrence(phi)) {
    const wf_induction state = wf_induction_of(phi);
    if (iteration) return value_at(self, state.next, iteration - 1, depth);
    WF_PUSH(&self->arena, self->state, phi);
    return wf_is_constant(state.initial) ? state.initial->number : fail(self);
  }
  const wf_flow *flow = &self->facts->flow;
  const wf_block *branch = wf_flow_of(flow, phi->block)->dominator;
  if (wf_is_header(phi->block) || branch->successors.count != 2 || phi->block->predecessors.count != 2)
    return fail(self);
  uint64_t arm = value_at(self, wf_terminator(branch)->args[WF_VALUE], iteration, depth) & 1;
  for (uint32_t i = 0; i < 2; ++i)
    if (wf_dominates(flow, branch->successors.at[arm], phi->block->predecessors.at[i]) &&
        wf_dominates(flow, branch->successors.at[!arm], phi->block->predecessors.at[!i]))
      return value_at(self, phi->incoming[i], iteration, depth);
  return fail(self);
}

static uint64_t evaluate(turn *self, const wf_op *op, uint32_t iteration, unsigned depth) {
  if (op->code == WF_OP_CONSTANT) return op->number;
  if (op->code == WF_OP_OBJECT) return op->object->base;
  if (op->incoming) return value_of_phi(self, op, iteration, depth);
  uint64_t period = period_of(self, op), in[3];
  if (period) return self->slots % period ? fail(self) : iteration % period;
  if (!wf_is_arithmetic(op->code) || wf_is_estimated(op->code) || op->guard) return fail(self);
  for (unsigned i = 0; i < 3; ++i) in[i] = value_at(self, op->args[i], iteration, depth);
  return wf_compute(op->code, op->bits, op->variant, in[0], in[1], in[2]);
}

static uint64_t value_at(turn *self, const wf_op *op, uint32_t iteration, unsigned depth) {
  if (!op || self->failed) return 0;
  uint64_t key = (uint64_t)op->id << 32 | iteration, index = wf_map_get(&self->values, key);
  assert(self->known.at || !(index || self->known.count));
  if (index) return self->known.at[index - 1];
  if (depth > MAX_DEPTH || self->known.count > MAX_STEPS) return fail(self);
  uint64_t value = evaluate(self, op, iteration, depth + 1);
  WF_PUSH(&self->arena, self->known, value);
  *wf_map_slot(&self->arena, &self->values, key) = self->known.count;
  return value;
}

bool wf_goes_round(const wf_facts *facts, const wf_op *address, const wf_loop *loop, const wf_object *ring,
                   uint32_t slots) {
  turn self = {.facts = facts, .loop = loop, .slots = slots};
  for (uint32_t k = 0; k < slots && !self.failed; ++k)
    if ((uint32_t)(value_at(&self, address, k, 0) - ring->base) != k * WF_MBARRIER_BYTES) fail(&self);
  // A phi that is first met in a later iteration leads back to its first value, and so is in the list.
  for (uint32_t i = 0; i < self.state.count && !self.failed; ++i) {
    const wf_op *phi = self.state.at[i];
    if (value_at(&self, phi, slots, 0) != value_at(&self, phi, 0, 0)) fail(&self);
  }
  wf_arena_free(&self.arena);
  return !self.failed;
}
