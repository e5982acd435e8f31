// Finds an input that turns a branch the other way, by trying likely values on the branch's condition.
#include "machine/machine.h"

#include "ir/compute.h"

enum { MAX_NODES = 300, MAX_INPUTS = 6, MAX_CANDIDATES = 60 };

typedef struct search {
  wf_machine *m;
  wf_arena arena;
  uint32_t thread, budget;
  wf_setting trial;
  wf_ops inputs;
  WF_VEC(uint64_t) candidates;
  bool shape_is_free;
} search;

static bool is_free(const search *self, const wf_op *op) {
  bool is_of_grid = op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_X && op->variant <= WF_GRID_SIZE_Z;
  if (is_of_grid && self->m->launch->rank_axes >> op->variant % 3 & 1) return false;
  return wf_is_input(self->m->facts, op) ||
         (self->shape_is_free && op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_SIZE_X &&
          op->variant <= WF_BLOCK_SIZE_Z);
}

static void add_candidate(search *self, uint64_t value) {
  WF_EACH (known, self->candidates)
    if (*known == value) return;
  if (self->candidates.count < MAX_CANDIDATES) WF_PUSH(&self->arena, self->candidates, value);
}

static void learn_from(search *self, const wf_op *op) {
  if (is_free(self, op)) {
    WF_EACH (known, self->inputs)
      if (*known == op) return;
    if (self->inputs.count < MAX_INPUTS)
      WF_PUSH(&self->arena, self->inputs, self->m->program->ops.at[op->id]);
  }
  for (unsigned i = 0; wf_is_arithmetic(op->code) && i < 2; ++i) {
    const wf_op *operand = op->args[i];
    if (!operand || !(wf_is_comparison(op->code) || wf_is_constant(operand))) continue;
    uint64_t value = (uint64_t)wf_signed(wf_get(self->m, operand, self->thread), operand->bits);
    add_candidate(self, value);
    add_candidate(self, value + 1);
    add_candidate(self, value - 1);
  }
}

static uint64_t evaluate(search *self, const wf_op *op);

// Finds the one way into a phi from the arm that its branch would now choose, as in `a && b`.
static bool choose_incoming(search *self, const wf_op *phi, uint32_t *way) {
  const wf_flow *flow = &self->m->facts->flow;
  const wf_block *branch = wf_flow_of(flow, phi->block)->dominator;
  uint32_t matches = 0;
  uint64_t arm = evaluate(self, wf_terminator(branch)->args[WF_VALUE]);
  for (uint32_t i = 0; arm < branch->successors.count && i < phi->block->predecessors.count; ++i) {
    if (!wf_dominates(flow, branch->successors.at[arm], phi->block->predecessors.at[i])) continue;
    *way = i;
    ++matches;
  }
  return matches == 1;
}

// A loop's counter is taken to move as its starting value does.
static uint64_t evaluate(search *self, const wf_op *op) {
  if (!op) return 0;
  uint64_t now = wf_get(self->m, op, self->thread);
  if (op == self->trial.op) return self->trial.value;
  if (!(wf_depends(self->m->facts, op) & (WF_ON_INPUT | WF_ON_SHAPE)) || !self->budget) return now;
  --self->budget;
  if (!self->trial.op) learn_from(self, op);
  if (wf_is_arithmetic(op->code)) {
    uint64_t a = evaluate(self, op->args[0]), b = evaluate(self, op->args[1]),
             c = evaluate(self, op->args[2]);
    return wf_compute(op->code, op->bits, op->variant, a, b, c);
  }
  uint32_t way = 0;
  if (op->incoming && !wf_is_header(op->block) && choose_incoming(self, op, &way))
    return wf_is_constant(op->incoming[way]) ? op->incoming[way]->number : evaluate(self, op->incoming[way]);
  for (uint32_t i = 0; op->incoming && i < op->block->predecessors.count; ++i) {
    uint64_t before = wf_get(self->m, op->incoming[i], self->thread);
    bool enters = op->block->predecessors.at[i]->index < op->block->index;
    if (wf_is_header(op->block) ? enters : before == now)
      return (now + evaluate(self, op->incoming[i]) - before) & wf_low_mask(op->bits);
  }
  return now;
}

static uint64_t try_setting(search *self, const wf_op *value, wf_setting trial) {
  self->trial = trial;
  self->budget = MAX_NODES;
  uint64_t result = evaluate(self, value);
  self->m->trace->steps += 4ULL * (MAX_NODES - self->budget);
  return result;
}

static bool solve_for_thread(search *self, const wf_op *value, uint64_t wanted) {
  static const uint64_t COMMON[] = {1, 2, 3, 0, 4, 8, 32, 33, 64, 256, 1024, 1 << 16, 1ULL << 44};
  try_setting(self, value, (wf_setting){0});
  for (unsigned i = 0; i < WF_COUNT_OF(COMMON); ++i) add_candidate(self, COMMON[i]);
  // Counts and sizes are not negative, and a launch with no work at all shows little.
  for (int desperate = 0; desperate < 2; ++desperate)
    WF_EACH (input, self->inputs)
      WF_EACH (candidate, self->candidates) {
        int64_t number = (int64_t)*candidate;
        if ((number <= 0) != desperate || (number < 0 && (*input)->code == WF_OP_SPECIAL)) continue;
        if (self->m->launch->powers_of_two && (*input)->code == WF_OP_ARGUMENT && number > 2 &&
            number & (number - 1))
          continue;
        uint64_t bits = (*input)->flags & WF_REAL ? wf_real_bits((double)number, (*input)->bits) : *candidate;
        if (try_setting(self, value, (wf_setting){*input, bits & wf_low_mask((*input)->bits)}) == wanted)
          return true;
      }
  return false;
}

bool wf_solve(wf_machine *m, const wf_op *value, wf_threads threads, uint64_t wanted, wf_setting *wish) {
  search self = {.m = m, .thread = threads.at[0]};
  self.shape_is_free = m->moment.op->code == WF_OP_ASSUME && m->launch->stops_at_overrun;
  bool solved = solve_for_thread(&self, value, wanted);
  if (solved) *wish = self.trial;
  wf_arena_free(&self.arena);
  return solved;
}

void wf_make_wish(wf_machine *m, wf_goal *goal, const wf_op *condition, wf_threads threads, uint64_t wanted) {
  if (!goal->wanted || goal->reached || goal->wish.op || goal->base == m->launch) return;
  goal->base = m->launch;
  wf_solve(m, condition, threads, wanted, &goal->wish);
}
