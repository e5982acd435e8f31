// Congruence of control dependences. A block's schedule is the list of the decisions that lead to it, less
// those that only pick its threads. Two blocks run in step if their decisions are the same expressions, one
// by one, of counters that start alike and advance alike:
//
//   if (warp == 0) for (t = blockIdx.x; t < tiles; t += gridDim.x) for (k = 0; k < n; ++k) fill();
//   else           for (u = blockIdx.x; u < tiles; u += gridDim.x) for (j = 0; j < n; ++j) use();
#include "analysis/schedules.h"

#include "analysis/induction.h"
#include "ir/compute.h"
#include "support/map.h"
#include "support/math.h"

enum { MAX_DECISIONS = 16, MAX_STEPS = 4096, MAX_DEPTH = 256 };

typedef struct decision {
  const wf_op *condition;
  uint64_t value;
  const wf_loop *loop; // that it keeps going, or null
  const wf_block *branch;
  bool comes_later; // in the iteration, than the block
} decision;

typedef struct schedule {
  decision at[MAX_DECISIONS];
  uint32_t count;
} schedule;

static const wf_facts *facts_of(const wf_crews *crews) { return crews->uniformity->facts; }

// The successor of `branch` through which every path from it to `block` leads, or -1.
static int way_to(const wf_flow *flow, const wf_block *branch, const wf_block *block) {
  for (uint32_t way = 0; way < branch->successors.count; ++way) {
    const wf_block *next = branch->successors.at[way];
    if (next->predecessors.count == 1 && wf_dominates(flow, next, block)) return (int)way;
  }
  return -1;
}

// For the phi after an `if`: the condition, and the values in which its two ways end. Otherwise null.
static const wf_op *gate_of(const wf_flow *flow, const wf_op *phi, const wf_op *values[2]) {
  if (!phi->incoming || wf_is_header(phi->block) || phi->block->predecessors.count != 2) return NULL;
  const wf_block *branch = wf_flow_of(flow, phi->block)->dominator;
  const int first = way_to(flow, branch, phi->block->predecessors.at[0]),
            second = way_to(flow, branch, phi->block->predecessors.at[1]);
  if (branch->successors.count != 2 || first < 0 || second != !first) return NULL;
  values[first] = phi->incoming[0];
  values[second] = phi->incoming[1];
  return wf_terminator(branch)->args[WF_VALUE];
}

// Looks through the flag that a function such as `bool next_tile()` returns.
static decision decide(const wf_flow *flow, const wf_block *branch, uint32_t way) {
  decision made = {wf_terminator(branch)->args[WF_VALUE], way, .loop = NULL};
  for (;;) {
    const wf_op *values[2] = {0}, *gate = gate_of(flow, made.condition, values);
    if (!gate || made.condition->bits != 1 || !wf_is_constant(values[0]) || !wf_is_constant(values[1]) ||
        values[0]->number == values[1]->number)
      return made;
    made = (decision){gate, values[1]->number == made.value, .loop = NULL};
  }
}

// The one branch that leaves the loop, if every iteration comes to it; otherwise null.
static const wf_block *sole_exit(const wf_facts *facts, const wf_loop *loop) {
  const wf_block *exit = NULL;
  for (uint32_t index = loop->header->index; index <= loop->last->index; ++index) {
    const wf_block *block = facts->program->blocks.at[index];
    if (!block->successors.count) return NULL;
    WF_EACH (next, block->successors) {
      if (wf_loop_contains(loop, *next)) continue;
      if (exit || block->loop != loop || block->successors.count != 2) return NULL;
      exit = block;
    }
  }
  WF_EACH (latch, loop->header->predecessors)
    if (exit && wf_loop_contains(loop, *latch) && !wf_dominates(&facts->flow, exit, *latch)) return NULL;
  return exit;
}

static decision decide_to_stay(const wf_flow *flow, const wf_block *exit) {
  decision made = decide(flow, exit, wf_loop_contains(exit->loop, exit->successors.at[1]));
  made.loop = exit->loop;
  return made;
}

// Returns false if the way to the block is no plain list of decisions.
static bool find_schedule(const wf_crews *crews, const wf_block *block, schedule *found) {
  const wf_facts *facts = facts_of(crews);
  uint32_t loops = 0;
  found->count = 0;
  WF_EACH (entry, wf_flow_of(&facts->flow, block)->controllers) {
    const wf_block *branch = *entry;
    if (wf_lifelong_values(crews, wf_terminator(branch)->args[WF_VALUE])) continue;
    const int way = way_to(&facts->flow, branch, block);
    const bool repeats =
        branch->loop && wf_loop_contains(branch->loop, block) && branch == sole_exit(facts, branch->loop);
    if (found->count == MAX_DECISIONS || (way < 0 && !repeats)) return false;
    decision made =
        repeats ? decide_to_stay(&facts->flow, branch) : decide(&facts->flow, branch, (uint32_t)way);
    made.branch = branch;
    made.comes_later = way < 0;
    found->at[found->count++] = made;
    loops += repeats;
  }
  return loops == wf_loop_depth(block->loop);
}

typedef struct congruence {
  wf_arena arena;
  const wf_crews *crews;
  wf_map assumed;  // pairs of values; a mismatch anywhere fails the whole question
  wf_map partners; // of loops
  wf_map taken;    // the ids of the loops that are partners
  unsigned steps, depth;
} congruence;

static bool are_congruent(congruence *self, const wf_op *a, const wf_op *b);

static bool decide_alike(congruence *self, decision a, decision b) {
  return a.value == b.value && are_congruent(self, a.condition, b.condition);
}

static bool iterate_alike(congruence *self, const wf_loop *a, const wf_loop *b) {
  if (!a || !b) return a == b;
  const wf_loop *partner = wf_map_find(&self->partners, a);
  if (partner) return partner == b;
  // Else a counter that an earlier loop has left at its last value would pass for one that is still counting.
  if ((*wf_map_slot(&self->arena, &self->taken, b->id))++) return false;
  wf_map_link(&self->arena, &self->partners, a, b);
  const wf_facts *facts = facts_of(self->crews);
  const wf_block *left = sole_exit(facts, a), *right = sole_exit(facts, b);
  return left && right && iterate_alike(self, a->parent, b->parent) &&
         decide_alike(self, decide_to_stay(&facts->flow, left), decide_to_stay(&facts->flow, right));
}

// A header's phi with one way in and one way back.
static bool is_recurrence(const wf_op *op) {
  return op->incoming && wf_is_header(op->block) && op->block->predecessors.count == 2;
}

static bool merge_alike(congruence *self, const wf_op *a, const wf_op *b) {
  if (is_recurrence(a) && is_recurrence(b))
    return iterate_alike(self, a->block->loop, b->block->loop) &&
           are_congruent(self, wf_induction_of(a).initial, wf_induction_of(b).initial) &&
           are_congruent(self, wf_induction_of(a).next, wf_induction_of(b).next);
  const wf_flow *flow = &facts_of(self->crews)->flow;
  const wf_op *left[2] = {0}, *right[2] = {0}, *first = gate_of(flow, a, left),
              *second = gate_of(flow, b, right);
  return first && second && are_congruent(self, first, second) && are_congruent(self, left[0], right[0]) &&
         are_congruent(self, left[1], right[1]);
}

// Anything else that is loaded may differ between the roles, even at one address.
static bool reads_constant_memory(const wf_facts *facts, const wf_op *load) {
  const wf_object_set *objects = wf_pointees(facts, load->args[WF_ADDRESS]);
  WF_EACH_OBJECT (object, objects, &facts->program->objects)
    if (object->space != WF_SPACE_ARGUMENTS && object->space != WF_SPACE_TABLE) return false;
  return !wf_set_is_empty(objects);
}

static bool compute_alike(congruence *self, const wf_op *a, const wf_op *b) {
  const wf_facts *facts = facts_of(self->crews);
  if (a->code != b->code || a->bits != b->bits || a->variant != b->variant || a->guard || b->guard)
    return false;
  switch (a->code) {
  case WF_OP_CONSTANT: return a->number == b->number;
  case WF_OP_SPECIAL: return !(wf_depends(facts, a) & WF_ON_THREAD);
  case WF_OP_PHI: return merge_alike(self, a, b);
  case WF_OP_LOAD:
    return a->number == b->number && reads_constant_memory(facts, a) &&
           are_congruent(self, a->args[WF_ADDRESS], b->args[WF_ADDRESS]);
  default: break;
  }
  bool same = wf_is_arithmetic(a->code) && !wf_is_estimated(a->code);
  for (unsigned i = 0; same && i < 3; ++i) same = are_congruent(self, a->args[i], b->args[i]);
  return same;
}

// Congruent values are the same in all lanes, so a shuffle does nothing to them.
static const wf_op *unshuffled(const wf_op *op) {
  while (op && op->code == WF_OP_SHUFFLE && !(op->flags & WF_VALIDITY) && !op->guard) op = op->args[WF_VALUE];
  return op;
}

static bool are_congruent(congruence *self, const wf_op *a, const wf_op *b) {
  a = unshuffled(a);
  b = unshuffled(b);
  if (!a || !b) return a == b;
  if (a == b && !a->block->loop && self->crews->uniformity->levels[a->id] >= WF_LEVEL_BLOCK) return true;
  if ((*wf_map_slot(&self->arena, &self->assumed, (uint64_t)a->id << 32 | b->id))++) return true;
  if (++self->steps > MAX_STEPS || self->depth > MAX_DEPTH) return false;
  ++self->depth;
  const bool same = compute_alike(self, a, b);
  --self->depth;
  return same;
}

// Both blocks stand under one branch, which all the threads of a block take alike.
static bool are_one_decision(congruence *self, decision a, decision b) {
  if (a.value != b.value || a.loop != b.loop || a.comes_later != b.comes_later || a.branch != b.branch ||
      self->crews->uniformity->levels[wf_terminator(a.branch)->id] < WF_LEVEL_BLOCK)
    return false;
  if (!a.loop) return true;
  wf_map_link(&self->arena, &self->partners, a.loop, a.loop);
  ++*wf_map_slot(&self->arena, &self->taken, a.loop->id);
  return true;
}

bool wf_run_in_step(const wf_crews *crews, const wf_block *a, const wf_block *b) {
  schedule left, right;
  if (wf_loop_depth(a->loop) != wf_loop_depth(b->loop) || !find_schedule(crews, a, &left) ||
      !find_schedule(crews, b, &right) || left.count != right.count)
    return false;
  congruence self = {.crews = crews};
  bool same = true;
  for (uint32_t i = 0; same && i < left.count; ++i)
    same = are_one_decision(&self, left.at[i], right.at[i]) ||
           (left.at[i].comes_later == right.at[i].comes_later &&
            iterate_alike(&self, left.at[i].loop, right.at[i].loop) &&
            decide_alike(&self, left.at[i], right.at[i]));
  wf_arena_free(&self.arena);
  return same;
}

// A counter that starts from constants, and to which only constants are added.
static bool only_rises(wf_arena *arena, wf_map *seen, const wf_op *op, unsigned depth) {
  if (wf_is_constant(op) || (*wf_map_slot(arena, seen, op->id))++) return true;
  if (depth > MAX_DEPTH) return false;
  bool rises = op->incoming != NULL;
  for (uint32_t i = 0; rises && i < op->block->predecessors.count; ++i)
    rises = only_rises(arena, seen, op->incoming[i], depth + 1);
  if (op->code == WF_OP_ADD && wf_is_constant(op->args[1]) && wf_signed(op->args[1]->number, op->bits) >= 0)
    return only_rises(arena, seen, op->args[0], depth + 1);
  return rises;
}

// The `i` of `(long)(i - 2) / 4`, with which the value rises.
static const wf_op *counter_in(const wf_op *op) {
  for (;; op = op->args[0]) {
    const bool by_constant = wf_is_constant(op->args[1]);
    switch (op->code) {
    case WF_OP_ZEXT:
    case WF_OP_SEXT: break;
    case WF_OP_ADD:
    case WF_OP_SUB:
      if (!by_constant) return op;
      break;
    case WF_OP_UDIV:
    case WF_OP_SDIV:
    case WF_OP_LSHR:
    case WF_OP_ASHR:
      if (!by_constant || wf_signed(op->args[1]->number, op->bits) < 0) return op;
      break;
    default: return op;
    }
  }
}

// Whether it compares such a counter with a constant, and is the way that the larger counts go.
static bool stays_taken(decision made) {
  const wf_op *test = made.condition;
  if (!wf_is_comparison(test->code) || wf_is_constant(test->args[0]) == wf_is_constant(test->args[1]))
    return false;
  const bool is_second = wf_is_constant(test->args[0]);
  const uint64_t operands[2] = {test->args[!is_second]->number, wf_low_mask(test->variant - 1U)};
  const uint64_t at_last =
      wf_compute(test->code, test->bits, test->variant, operands[!is_second], operands[is_second], 0);
  const bool singles_out = (test->code == WF_OP_EQ || test->code == WF_OP_NE) && operands[0];
  wf_arena arena = {0};
  const bool stays = at_last == made.value && !singles_out &&
                     only_rises(&arena, &(wf_map){0}, counter_in(test->args[is_second]), 0);
  wf_arena_free(&arena);
  return stays;
}

bool wf_skips_only_first(const wf_crews *crews, const wf_block *block, const wf_block *outer) {
  schedule own, shared;
  if (!find_schedule(crews, block, &own) || !find_schedule(crews, outer, &shared)) return false;
  for (uint32_t i = 0; i < own.count; ++i) {
    bool is_harmless = stays_taken(own.at[i]);
    for (uint32_t k = 0; k < shared.count; ++k)
      is_harmless |=
          shared.at[k].branch == own.at[i].branch && shared.at[k].comes_later == own.at[i].comes_later;
    if (!is_harmless) return false;
  }
  return true;
}

static bool is_same_in_cluster(const wf_crews *crews, const wf_op *op) {
  return crews->uniformity->levels[op->id] >= WF_LEVEL_CLUSTER;
}

// Whether the value is a multiple of the cluster's size, which is a power of two, in all its blocks alike.
// `counter` is taken to be one.
static bool is_whole_clusters(const wf_crews *crews, const wf_op *op, const wf_op *counter, unsigned depth) {
  if (op == counter) return true;
  if (wf_is_constant(op)) return op->number % crews->ranks == 0;
  if (!depth-- || !is_same_in_cluster(crews, op)) return false;
  wf_op *const *args = op->args;
  switch (op->code) {
  case WF_OP_SPECIAL: return op->variant == WF_GRID_SIZE_X;
  case WF_OP_ZEXT:
  case WF_OP_SEXT: return is_whole_clusters(crews, args[0], counter, depth);
  case WF_OP_ADD:
  case WF_OP_SUB:
    return is_whole_clusters(crews, args[0], counter, depth) &&
           is_whole_clusters(crews, args[1], counter, depth);
  case WF_OP_AND:
  case WF_OP_MUL:
    return is_whole_clusters(crews, args[0], counter, depth) ||
           is_whole_clusters(crews, args[1], counter, depth);
  case WF_OP_SHL:
    return wf_is_constant(args[1]) && args[1]->number < op->bits &&
           (1ULL << args[1]->number) % crews->ranks == 0;
  default:
    return is_recurrence(op) && is_whole_clusters(crews, wf_induction_of(op).initial, counter, depth) &&
           is_whole_clusters(crews, wf_induction_of(op).next, op, depth);
  }
}

// Whether the value is such a multiple plus the block's rank. `counter` is taken to be one.
static bool is_ranked(const wf_crews *crews, const wf_op *op, const wf_op *counter, unsigned depth) {
  if (op == counter || (op->code == WF_OP_SPECIAL && op->variant == WF_BLOCK_X)) return true;
  if (!depth--) return false;
  if (is_recurrence(op))
    return is_ranked(crews, wf_induction_of(op).initial, counter, depth) &&
           is_ranked(crews, wf_induction_of(op).next, op, depth);
  if (op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT) return is_ranked(crews, op->args[0], counter, depth);
  for (unsigned i = 0; op->code == WF_OP_ADD && i < 2; ++i)
    if (is_whole_clusters(crews, op->args[i], NULL, depth))
      return is_ranked(crews, op->args[!i], counter, depth);
  return false;
}

// As in `blockIdx.x + 132 * i < 32 * rows`, which never parts a cluster of two.
static bool keeps_clusters_whole(const wf_crews *crews, const wf_op *test) {
  enum { MAX_TERMS = 8 };
  const bool is_row = crews->cluster[0] == crews->ranks && !(crews->ranks & (crews->ranks - 1));
  const bool is_below = test->code == WF_OP_ULT || test->code == WF_OP_SLT;
  if (!is_row || (!is_below && test->code != WF_OP_ULE && test->code != WF_OP_SLE)) return false;
  return is_ranked(crews, test->args[!is_below], NULL, MAX_TERMS) &&
         is_whole_clusters(crews, test->args[is_below], NULL, MAX_TERMS);
}

bool wf_is_in_step_in_cluster(const wf_crews *crews, const wf_block *block) {
  schedule found;
  bool same = find_schedule(crews, block, &found);
  for (uint32_t i = 0; same && crews->ranks > 1 && i < found.count; ++i)
    same = is_same_in_cluster(crews, found.at[i].condition) ||
           keeps_clusters_whole(crews, found.at[i].condition);
  return same;
}
