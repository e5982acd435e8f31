// A forward fixed point over sets of doubts, through operands, branches and stack objects. With a launch that
// fixes the block and leaves n open:
//
//   t + 1                  a fact
//   t < n                  a bound
//   in[t] % 3 == 0         a choice; `in[row] % 3 != 0` is the same test, and `in[t] == 1` another
//   s[t], or two tests     anything
#include "analysis/certainty.h"

#include "analysis/induction.h"
#include "import/known_launches.h"
#include "support/math.h"

enum { MAX_STACK_BYTES = 4096 }; // a run keeps the contents of no larger object

static const wf_doubt ANY = {WF_DOUBT_ANY, 0};

wf_doubt wf_both_doubts(wf_doubt a, wf_doubt b) {
  bool two_tests = a.test && b.test && a.test != b.test;
  return (wf_doubt){a.kinds | b.kinds | (two_tests ? WF_DOUBT_ANY : 0), a.test ? a.test : b.test};
}

// What leaves a loop depends on when that ended.
static wf_doubt carried_out(const wf_certainty *self, wf_doubt doubt, const wf_block *from,
                            const wf_block *to) {
  for (const wf_loop *loop = from->loop; !wf_loop_contains(loop, to); loop = loop->parent)
    doubt = wf_both_doubts(doubt, wf_is_loose(self, loop) ? ANY : self->exits[loop->id]);
  return doubt;
}

static wf_doubt operand_doubt(const wf_certainty *self, const wf_op *operand, const wf_block *user) {
  return operand ? carried_out(self, self->values[operand->id], operand->block, user) : (wf_doubt){0};
}

wf_doubt wf_doubt_of(const wf_certainty *self, const wf_op *user, const wf_op *operand) {
  return operand_doubt(self, operand, user->block);
}

wf_doubt wf_doubt_of_running(const wf_certainty *self, const wf_op *op) {
  return wf_both_doubts(self->control[op->block->index], wf_doubt_of(self, op, op->guard));
}

static bool starts_at_zero(const wf_facts *facts, const wf_op *op, const wf_block *header) {
  while (op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT) op = op->args[0];
  if (op->incoming && op->block == header) op = wf_induction_of(op).initial;
  if (!op) return false;
  return wf_is_constant(op) ? !op->number : op->code == WF_OP_SPECIAL && wf_depends(facts, op) == WF_ON_BLOCK;
}

bool wf_counts_iterations(const wf_certainty *self, const wf_block *block) {
  const wf_op *test = wf_terminator(block)->args[WF_VALUE];
  if (!wf_is_header(block) || wf_flow_of(&self->facts->flow, block)->left != block->loop) return false;
  if (!test || !wf_is_comparison(test->code) || wf_depends(self->facts, test) & WF_ON_THREAD) return false;
  return starts_at_zero(self->facts, test->args[0], block) ||
         starts_at_zero(self->facts, test->args[1], block);
}

typedef struct analysis {
  wf_certainty *result;
  bool changed;
} analysis;

static void add(analysis *self, wf_doubt *to, wf_doubt more) {
  wf_doubt both = wf_both_doubts(*to, more);
  self->changed |= both.kinds != to->kinds;
  *to = both;
}

static wf_doubt doubt_of_special(const wf_certainty *self, wf_special special) {
  const wf_known_launch *launch = self->launch;
  bool is_known = self->knows_block;
  if (special >= WF_BLOCK_X && special <= WF_BLOCK_Z) return (wf_doubt){0};
  if (special >= WF_GRID_SIZE_X && special <= WF_GRID_SIZE_Z)
    return (wf_doubt){launch && launch->grid[special - WF_GRID_SIZE_X] ? 0 : WF_DOUBT_SIZE, 0};
  if (special >= WF_RANK_X && special <= WF_CLUSTER_SIZE)
    is_known = self->facts->program->annotations.cluster[0] || (launch && wf_volume(launch->cluster));
  return is_known && special != WF_SHARED_SIZE ? (wf_doubt){0} : ANY;
}

static wf_doubt doubt_of_argument(const wf_certainty *self, const wf_op *op) {
  const wf_known_argument *known =
      self->launch ? wf_known_argument_of(self->facts->program, self->launch, op) : NULL;
  if (known && (known->kind == WF_ARGUMENT_CONSTANT || self->knows_block)) return (wf_doubt){0};
  return op->flags & WF_REAL ? ANY : (wf_doubt){WF_DOUBT_SIZE, 0};
}

static wf_doubt doubt_of_contents(const wf_certainty *self, const wf_op *pointer) {
  const wf_object_set *objects = wf_pointees(self->facts, pointer);
  wf_doubt doubt = wf_set_is_empty(objects) ? ANY : (wf_doubt){0};
  WF_EACH_OBJECT (object, objects, &self->facts->program->objects) {
    bool is_kept = object->space == WF_SPACE_PRIVATE && object->size && object->size <= MAX_STACK_BYTES;
    doubt = wf_both_doubts(doubt, is_kept ? self->contents[object->id] : ANY);
  }
  return doubt;
}

static wf_doubt doubt_of_load(const wf_certainty *self, const wf_op *op, wf_doubt address) {
  const wf_objects *all = &self->facts->program->objects;
  const wf_object_set *objects = wf_pointees(self->facts, op->args[WF_ADDRESS]);
  const wf_object *first = wf_set_next(objects, all, 0);
  bool is_alone = first && !wf_set_next(objects, all, first->id + 1);
  bool is_input = is_alone && first->space == WF_SPACE_GLOBAL && !wf_set_has(&self->written, first);
  // What else a thread finds in shared memory may depend on a race, but a flag is read until it is set.
  if (is_alone && first->space == WF_SPACE_SHARED && wf_has_part(self->slice, op, WF_PART_POLLS))
    return wf_both_doubts(address, self->contents[first->id]);
  bool is_plain = !(op->flags & (WF_VOLATILE | WF_STRONG | WF_POINTER));
  if (is_input && is_plain && !(address.kinds & ~WF_DOUBT_TRIPS))
    return (wf_doubt){address.kinds | WF_DOUBT_DATUM, wf_mix2(first->id, op->bits) | 1};
  return wf_both_doubts(address, doubt_of_contents(self, op->args[WF_ADDRESS]));
}

// `x == c` and `x != c` are one test, and so are `x < c` and `c <= x`.
static uint64_t name_of_function(const wf_op *op, unsigned position) {
  wf_opcode code = op->code == WF_OP_NE ? WF_OP_EQ : op->code;
  uint64_t name = 0;
  for (unsigned i = 0; i < 3; ++i)
    if (i != position && op->args[i])
      name = wf_mix2(name, wf_is_constant(op->args[i]) ? op->args[i]->number : wf_mix(op->args[i]->id));
  if (code == WF_OP_ULE || code == WF_OP_SLE) return wf_mix2(wf_mix2(name, code - 1), !position);
  return wf_mix2(wf_mix2(name, code), code == WF_OP_EQ ? 0 : position);
}

// Two elements may be related in ways that only the caller knows, so a datum meets nothing but facts.
static wf_doubt doubt_of_datum(const wf_certainty *self, const wf_op *op, wf_doubt operands) {
  unsigned position = 0, doubtful = 0;
  for (unsigned i = 0; i < 3; ++i) {
    if (!(wf_doubt_of(self, op, op->args[i]).kinds & ~WF_DOUBT_TRIPS)) continue;
    position = i;
    ++doubtful;
  }
  if (doubtful > 1 || operands.kinds & ~(WF_DOUBT_DATUM | WF_DOUBT_TRIPS)) return ANY;
  return (wf_doubt){(operands.kinds & WF_DOUBT_TRIPS) | (op->bits == 1 ? WF_DOUBT_CHOICE : WF_DOUBT_DATUM),
                    wf_mix2(operands.test, name_of_function(op, position)) | 1};
}

static bool is_bounds_check(const wf_certainty *self, const wf_op *op) {
  if (op->code < WF_OP_ULT || op->code > WF_OP_SLE) return false;
  for (unsigned i = 0; i < 2; ++i)
    if (!(wf_doubt_of(self, op, op->args[i]).kinds & ~WF_DOUBT_OF_LOOPS) &&
        !(wf_depends(self->facts, op->args[!i]) & WF_ON_THREAD))
      return true;
  return false;
}

static wf_doubt doubt_of_arithmetic(const wf_certainty *self, const wf_op *op, wf_doubt operands) {
  // Where the caller's memory lies is not known, though how far into it an address leads is.
  bool only_offsets = op->code == WF_OP_ADD || op->code == WF_OP_SELECT;
  for (unsigned i = 0; i < 2 && !only_offsets; ++i)
    if (wf_may_point_into(self->facts, op->args[i], WF_SPACE_GLOBAL)) return ANY;
  if (wf_is_estimated(op->code)) return ANY;
  if (operands.kinds & WF_DOUBT_DATUM) return doubt_of_datum(self, op, operands);
  if ((operands.kinds & ~WF_DOUBT_OF_LOOPS) == WF_DOUBT_SIZE && is_bounds_check(self, op))
    operands.kinds ^= WF_DOUBT_SIZE | WF_DOUBT_BOUND;
  return operands;
}

// Only straight arithmetic keeps track of which function of an element a value is.
static wf_doubt moved(wf_doubt doubt) { return doubt.kinds & WF_DOUBT_DATUM ? ANY : doubt; }

static wf_doubt doubt_of_result(const wf_certainty *self, const wf_op *op, wf_doubt operands) {
  if (wf_is_arithmetic(op->code)) return doubt_of_arithmetic(self, op, operands);
  if (wf_is_exchange(op->code) || op->code == WF_OP_BARRIER) {
    // Which lanes are active together is the hardware's choice.
    if (wf_is_exchange(op->code) && !op->args[WF_MASK]) return ANY;
    return wf_both_doubts(moved(operands), wf_doubt_of_running(self, op));
  }
  switch (op->code) {
  case WF_OP_ARGUMENT: return doubt_of_argument(self, op);
  case WF_OP_SPECIAL: return doubt_of_special(self, op->variant);
  case WF_OP_LOAD: return doubt_of_load(self, op, operands);
  case WF_OP_MBARRIER_TEST: return (wf_doubt){0}; // it succeeds in the end
  case WF_OP_ARBITRARY:
  case WF_OP_ATOMIC: return ANY;
  default: return moved(operands);
  }
}

static void visit_op(analysis *self, const wf_op *op) {
  wf_certainty *result = self->result;
  wf_doubt operands = wf_doubt_of(result, op, op->guard);
  for (unsigned i = 0; i < WF_ROLES; ++i)
    operands = wf_both_doubts(operands, wf_doubt_of(result, op, op->args[i]));
  add(self, &result->values[op->id], doubt_of_result(result, op, operands));

  const wf_op *target = op->code == WF_OP_UNKNOWN ? op->args[WF_ADDRESS] : wf_written_pointer(op);
  bool leaves_it_to_parts = op->flags & WF_WHOLE;
  if (leaves_it_to_parts || !target) return;
  wf_doubt stored = wf_both_doubts(moved(operands), wf_doubt_of_running(result, op));
  if (op->code == WF_OP_COPY) stored = wf_both_doubts(stored, doubt_of_contents(result, op->args[WF_SOURCE]));
  bool is_modelled = op->code >= WF_OP_STORE && op->code <= WF_OP_FILL;
  // It may be read after its loop.
  if (!is_modelled || stored.kinds & WF_DOUBT_OF_LOOPS) stored = ANY;
  WF_EACH_OBJECT (object, wf_pointees(result->facts, target), &result->facts->program->objects)
    add(self, &result->contents[object->id], stored);
}

static void visit_phi(analysis *self, const wf_op *phi) {
  wf_certainty *result = self->result;
  const wf_block *block = phi->block;
  bool is_loose = wf_is_header(block) && wf_is_loose(result, block->loop);
  wf_doubt doubt = {is_loose ? WF_DOUBT_TRIPS : 0, 0}, later = result->joins[block->index];
  for (uint32_t i = 0; i < block->predecessors.count; ++i) {
    wf_doubt incoming = moved(operand_doubt(result, phi->incoming[i], block));
    wf_doubt *part = block->predecessors.at[i]->index < block->index ? &doubt : &later;
    *part = wf_both_doubts(*part, incoming);
  }
  if (is_loose && later.kinds & ~(WF_DOUBT_TRIPS | WF_DOUBT_CHOICE)) later = (wf_doubt){WF_DOUBT_LATER, 0};
  add(self, &result->values[phi->id], wf_both_doubts(doubt, later));
}

static void spread_branch(analysis *self, const wf_block *block) {
  wf_certainty *result = self->result;
  const wf_flow_node *node = wf_flow_of(&result->facts->flow, block);
  wf_doubt doubt = result->values[wf_terminator(block)->id];
  if (!doubt.kinds) return;
  for (const wf_loop *loop = block->loop; node->left && loop != node->left->parent; loop = loop->parent)
    add(self, &result->exits[loop->id], doubt);
  if (node->left && doubt.kinds & ~WF_DOUBT_OF_LOOPS)
    doubt = wf_counts_iterations(result, block) ? (wf_doubt){WF_DOUBT_TRIPS, 0} : ANY;
  WF_EACH (member, node->region)
    add(self, &result->control[(*member)->index], carried_out(result, doubt, block, *member));
  WF_EACH (join, node->joins)
    add(self, &result->joins[(*join)->index], carried_out(result, doubt, block, *join));
}

static void settle(wf_certainty *result) {
  for (analysis self = {result, true}; self.changed;) {
    self.changed = false;
    WF_EACH (block, result->facts->program->blocks) {
      WF_EACH (phi, (*block)->phis) visit_phi(&self, *phi);
      WF_EACH (op, (*block)->ops) visit_op(&self, *op);
      spread_branch(&self, *block);
    }
  }
}

wf_certainty *wf_analyse_certainty(wf_arena *arena, const wf_slice *slice, const wf_known_launch *launch,
                                   bool knows_block) {
  const wf_facts *facts = slice->facts;
  const wf_program *program = facts->program;
  wf_certainty *self = WF_NEW(arena, wf_certainty);
  *self = (wf_certainty){.slice = slice,
                         .facts = facts,
                         .launch = launch,
                         .knows_block = knows_block,
                         .values = WF_NEW_ARRAY(arena, wf_doubt, facts->count),
                         .control = WF_NEW_ARRAY(arena, wf_doubt, program->blocks.count),
                         .joins = WF_NEW_ARRAY(arena, wf_doubt, program->blocks.count),
                         .exits = WF_NEW_ARRAY(arena, wf_doubt, program->loops.count),
                         .contents = WF_NEW_ARRAY(arena, wf_doubt, program->objects.count)};
  WF_EACH (op, program->ops) wf_set_merge(&self->written, wf_pointees(facts, wf_written_pointer(*op)));
  settle(self);
  return self;
}

void wf_doubt_loop(wf_certainty *self, const wf_loop *loop) {
  if (wf_is_loose(self, loop)) return;
  self->exits[loop->id] = ANY;
  settle(self);
}
