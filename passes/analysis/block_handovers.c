// A wait is found by following a fresh read of global memory forwards. It is one of two kinds:
//
//   while (flag[b - 1] == 0) {}                     a poll: it ends a loop that does nothing else until then
//   last = atomicAdd(count, 1) == gridDim.x - 1;    a ticket: it is compared with the final count
//
// A value that goes into an address hands out work or space, and orders nothing. A word that carries its data
// with it needs no order either. What is left is a hand-over if some object is written before the signal and
// read after the wait, at an address that is not plainly the thread's own.
#include "analysis/block_handovers.h"

#include "support/map.h"
#include "support/math.h"

enum { MAX_STEPS = 1 << 24, MAX_VALUE_DEPTH = 6 };
enum { VALUE = 1, OUTCOME = 2 }; // how an operation depends on the read: by its bits, or by a test of them

typedef struct shape {
  uint64_t hash; // equal for equal expressions
  unsigned axes; // of the block's index, where each value of it gives another result
} shape;

typedef struct search {
  wf_arena *arena, scratch;
  const wf_facts *facts;
  const wf_program *program;
  shape *shapes; // by op id
  unsigned axes; // of the block's index, that the kernel reads
  uint8_t *taint, *tainted_objects, *tainted_control, *tainted_joins;
  wf_ops writes, reads; // of global memory
  wf_map known;
  wf_block_handovers found;
  uint64_t steps;
} search;

static shape shape_of(const search *self, const wf_op *op) {
  if (op->code == WF_OP_PHI && wf_is_header(op->block)) return self->shapes[op->incoming[0]->id];
  bool is_function = wf_is_arithmetic(op->code) || op->code == WF_OP_LOAD;
  shape result = {is_function ? op->code : wf_mix(op->id + WF_OP_RETURN), 0};
  if (op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_X && op->variant <= WF_BLOCK_Z)
    result.axes = 1U << (op->variant - WF_BLOCK_X);
  bool is_linear = op->code == WF_OP_ADD || op->code == WF_OP_MUL || op->code == WF_OP_SHL ||
                   op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT;
  for (unsigned i = 0; is_function && i < 3 && op->args[i]; ++i) {
    result.hash = wf_mix2(result.hash, self->shapes[op->args[i]->id].hash);
    if (is_linear) result.axes |= self->shapes[op->args[i]->id].axes;
  }
  return result;
}

static bool is_global(const search *self, const wf_op *pointer) {
  return wf_may_point_into(self->facts, pointer, WF_SPACE_GLOBAL);
}

static void survey_program(search *self) {
  self->shapes = WF_NEW_ARRAY(&self->scratch, shape, self->facts->count);
  WF_EACH (block, self->program->blocks) {
    WF_EACH (phi, (*block)->phis) self->shapes[(*phi)->id] = shape_of(self, *phi);
    WF_EACH (entry, (*block)->ops) {
      wf_op *op = *entry;
      if (op->flags & WF_INSERTED) continue;
      self->shapes[op->id] = shape_of(self, op);
      if (!wf_is_plain_access(op->code) || op->flags & WF_PART) continue;
      if (is_global(self, wf_written_pointer(op))) WF_PUSH(&self->scratch, self->writes, op);
      if (is_global(self, wf_read_pointer(op))) WF_PUSH(&self->scratch, self->reads, op);
    }
  }
}

static bool are_one_address(const search *self, const wf_op *a, const wf_op *b) {
  return self->shapes[a->id].hash == self->shapes[b->id].hash;
}

static bool stay_in_block(const search *self, const wf_op *a, const wf_op *b) {
  return are_one_address(self, a, b) && self->axes && self->shapes[a->id].axes == self->axes;
}

static uint8_t taint_of(const search *self, const wf_op *op) { return op ? self->taint[op->id] : 0; }

static bool add_taint(uint8_t *to, unsigned more) {
  bool grows = more & ~*to;
  *to |= more;
  return grows;
}

// A ticket goes to the rest of its block through shared memory, a vote or a shuffle.
static bool spread_through(search *self, const wf_op *op) {
  const wf_facts *facts = self->facts;
  unsigned taint = 0;
  bool changed = false;
  for (unsigned i = 0; i < WF_ROLES && !wf_is_access(op->code); ++i) taint |= taint_of(self, op->args[i]);
  if (op->code == WF_OP_LOAD && !(op->flags & WF_REAL))
    WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_ADDRESS]), &self->program->objects)
      taint |= self->tainted_objects[object->id];
  if (op->code == WF_OP_STORE && !is_global(self, op->args[WF_ADDRESS]))
    WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_ADDRESS]), &self->program->objects)
      changed |= add_taint(&self->tainted_objects[object->id],
                           taint_of(self, op->args[WF_VALUE]) | self->tainted_control[op->block->index]);
  return add_taint(&self->taint[op->id], taint && op->bits == 1 ? OUTCOME : taint) || changed;
}

static bool spread_in_block(search *self, const wf_block *block) {
  bool changed = false;
  WF_EACH (phi, block->phis) {
    changed |= add_taint(&self->taint[(*phi)->id], self->tainted_joins[block->index]);
    for (uint32_t i = 0; i < block->predecessors.count; ++i)
      changed |= add_taint(&self->taint[(*phi)->id], taint_of(self, (*phi)->incoming[i]));
  }
  WF_EACH (op, block->ops)
    if (!((*op)->flags & WF_INSERTED)) changed |= spread_through(self, *op);
  self->steps += block->ops.count;
  if (!taint_of(self, wf_terminator(block))) return changed;
  const wf_flow_node *node = wf_flow_of(&self->facts->flow, block);
  WF_EACH (member, node->region) changed |= add_taint(&self->tainted_control[(*member)->index], OUTCOME);
  WF_EACH (join, node->joins) changed |= add_taint(&self->tainted_joins[(*join)->index], OUTCOME);
  return changed;
}

static void follow(search *self, const wf_op *read) {
  memset(self->taint, 0, self->facts->count);
  memset(self->tainted_objects, 0, self->program->objects.count);
  memset(self->tainted_control, 0, self->program->blocks.count);
  memset(self->tainted_joins, 0, self->program->blocks.count);
  self->taint[read->id] = VALUE;
  for (bool changed = true; changed;) {
    changed = false;
    WF_EACH (block, self->program->blocks) changed |= spread_in_block(self, *block);
  }
}

// A chosen address, as in `last ? a : b`, is not made from the value.
static bool goes_into_address(const search *self) {
  const wf_ops *lists[] = {&self->writes, &self->reads};
  for (unsigned i = 0; i < 2; ++i)
    WF_EACH (op, *lists[i])
      if ((taint_of(self, (*op)->args[WF_ADDRESS]) | taint_of(self, (*op)->args[WF_SOURCE])) & VALUE)
        return true;
  return false;
}

static bool counts(const wf_op *op) {
  const wf_op *step = op->args[WF_VALUE];
  if (op->code != WF_OP_ATOMIC || (wf_is_constant(step) && !step->number)) return false;
  // atomicDec has no opcode of its own.
  return op->variant == WF_OP_ADD || op->variant == WF_OP_SUB || op->variant == WF_OP_ULT ||
         op->variant == WF_OP_OPAQUE;
}

static bool is_invariant(const wf_op *op, const wf_loop *loop, unsigned depth) {
  if (!op || !wf_loop_contains(loop, op->block)) return true;
  if (!wf_is_arithmetic(op->code) || depth == MAX_VALUE_DEPTH) return false;
  return is_invariant(op->args[0], loop, depth + 1) && is_invariant(op->args[1], loop, depth + 1) &&
         is_invariant(op->args[2], loop, depth + 1);
}

// As in `while (!done) if (try_lock()) { work(); done = true; }`.
static bool runs_on_success(const search *self, const wf_op *op, const wf_loop *loop) {
  WF_EACH (branch, wf_flow_of(&self->facts->flow, op->block)->controllers)
    if (wf_loop_contains(loop, *branch) && taint_of(self, wf_terminator(*branch)) &&
        !wf_flow_of(&self->facts->flow, *branch)->left)
      return true;
  return false;
}

static bool is_poll(const search *self, const wf_op *read) {
  const wf_loop *loop = read->block->loop;
  if (!loop || counts(read)) return false;
  // An atomic that moves on, or tries again with what it has read, probes a table or updates a word.
  if (read->code == WF_OP_ATOMIC &&
      (!is_invariant(read->args[WF_ADDRESS], loop, 0) || !is_invariant(read->args[WF_MASK], loop, 0)))
    return false;
  WF_EACH (write, self->writes)
    if (*write != read && wf_loop_contains(loop, (*write)->block) && !runs_on_success(self, *write, loop))
      return false;
  for (uint32_t i = loop->header->index; i <= loop->last->index; ++i) {
    const wf_block *block = self->program->blocks.at[i];
    WF_EACH (next, block->successors)
      if (!wf_loop_contains(loop, *next) && taint_of(self, wf_terminator(block))) return true;
  }
  return false;
}

// The test that tells the last ticket from the others, or null.
static const wf_op *final_test_of(const search *self) {
  WF_EACH (entry, self->program->ops) {
    const wf_op *op = *entry;
    if (op->id >= self->facts->count || !wf_is_comparison(op->code)) continue;
    bool is_equality = op->code == WF_OP_EQ || op->code == WF_OP_NE;
    for (unsigned i = 0; i < 2; ++i) {
      if (!(taint_of(self, op->args[i]) & VALUE) || taint_of(self, op->args[!i])) continue;
      if (is_equality || !(wf_depends(self->facts, op->args[!i]) & WF_ON_THREAD)) return op;
    }
  }
  return NULL;
}

// By block index: what the end of a block leads to, or what leads to its start.
static const bool *reach_of(search *self, const wf_block *start, bool forward) {
  bool *reached = WF_NEW_ARRAY(&self->scratch, bool, self->program->blocks.count);
  WF_EACH (next, *(forward ? &start->successors : &start->predecessors)) reached[(*next)->index] = true;
  wf_mark_reachable(self->program, reached, forward);
  self->steps += self->program->blocks.count;
  return reached;
}

typedef enum relation { APART, ROUND_A_LOOP, DIRECTLY } relation;

static relation relation_of(const wf_op *first, const wf_op *second, bool is_reached) {
  if (first->block == second->block && first->order < second->order) return DIRECTLY;
  if (!is_reached) return APART;
  return first->order < second->order ? DIRECTLY : ROUND_A_LOOP;
}

// A constant, a count, or a flag's next value.
static bool carries_no_data(const search *self, const wf_op *value, unsigned depth) {
  if (!(wf_depends(self->facts, value) & WF_ON_DATA)) return true;
  if (wf_is_access(value->code)) return wf_reads_afresh(value) && !(value->flags & WF_REAL);
  if (!wf_is_arithmetic(value->code) || value->code == WF_OP_OPAQUE || depth == MAX_VALUE_DEPTH) return false;
  for (unsigned i = value->code == WF_OP_SELECT; i < 3; ++i)
    if (!carries_no_data(self, value->args[i], depth + 1)) return false;
  return true;
}

static bool may_signal(const search *self, const wf_op *write, const wf_op *wait) {
  const wf_facts *facts = self->facts;
  bool is_word = write->code == WF_OP_STORE || write->code == WF_OP_ATOMIC;
  return is_word && write != wait &&
         wf_sets_meet(wf_pointees(facts, write->args[WF_ADDRESS]),
                      wf_pointees(facts, wait->args[WF_ADDRESS])) &&
         carries_no_data(self, write->args[WF_VALUE], 0);
}

// The next attempt at a lock is no signal. A plain store is one only if there is no other.
static wf_ops signals_for(search *self, const wf_op *wait) {
  wf_ops strong = {0}, plain = {0};
  WF_EACH (write, self->writes) {
    bool tries_too = (*write)->code == wait->code && (*write)->variant == wait->variant &&
                     (*write)->args[WF_VALUE] == wait->args[WF_VALUE];
    if (!may_signal(self, *write, wait) || tries_too) continue;
    if (wf_reads_afresh(*write))
      WF_PUSH(&self->scratch, strong, *write);
    else
      WF_PUSH(&self->scratch, plain, *write);
  }
  return strong.count ? strong : plain;
}

typedef struct protocol {
  const wf_op *wait;
  const wf_loop *poll;
  wf_ops signals;
  const bool *after_wait;    // by block index
  const wf_block *not_first; // where all tickets but the first go, if the test is for that one; or null
  const wf_block *early;     // where only the tickets below a limit go, or null
  bool is_relayed;           // the last ticket lets the others go on
} protocol;

static bool is_flag(const search *self, const protocol *p, const wf_op *access, const wf_op *pointer) {
  WF_EACH (signal, p->signals)
    if (*signal == access || are_one_address(self, pointer, (*signal)->args[WF_ADDRESS])) return true;
  return are_one_address(self, pointer, p->wait->args[WF_ADDRESS]);
}

static relation relation_to_wait(const search *self, const protocol *p, const wf_op *read) {
  uint32_t block = read->block->index;
  relation found = relation_of(p->wait, read, p->after_wait[block]);
  if (p->poll && wf_loop_contains(p->poll, read->block) && !runs_on_success(self, read, p->poll))
    return APART;
  if (p->poll || p->is_relayed) return found;
  if (p->early && wf_dominates(&self->facts->flow, p->early, read->block)) return APART;
  bool is_for_last = self->tainted_control[block] &&
                     (!p->not_first || wf_dominates(&self->facts->flow, p->not_first, read->block));
  return found == DIRECTLY && is_for_last ? found : APART;
}

static const wf_object *common_object(const search *self, const wf_op *written, const wf_op *read) {
  WF_EACH_OBJECT (object, wf_pointees(self->facts, written), &self->program->objects)
    if (object->space == WF_SPACE_GLOBAL && !object->accepted &&
        wf_set_has(wf_pointees(self->facts, read), object))
      return object;
  return NULL;
}

static bool is_new(search *self, const wf_op *first, const wf_op *second, bool releases) {
  return !(
      *wf_map_slot(&self->scratch, &self->known, ((uint64_t)first->id << 31 | second->id) << 1 | releases))++;
}

static void pair_accesses(search *self, const protocol *p, const wf_op *signal) {
  const bool *before_signal = reach_of(self, signal->block, false);
  WF_EACH (write, self->writes) {
    const wf_op *written = wf_written_pointer(*write);
    relation before = relation_of(*write, signal, before_signal[(*write)->block->index]);
    if (before == APART || is_flag(self, p, *write, written)) continue;
    self->steps += self->reads.count;
    for (uint32_t i = 0; i < self->reads.count && self->steps < MAX_STEPS; ++i) {
      const wf_op *read = self->reads.at[i], *pointer = wf_read_pointer(read);
      wf_block_handover found = {*write, signal, p->wait, read, common_object(self, written, pointer),
                                 p->poll};
      relation after = found.object ? relation_to_wait(self, p, read) : APART;
      // Atomics on one word need no order among themselves.
      bool only_updates = read->code == WF_OP_ATOMIC && (*write)->code == WF_OP_ATOMIC &&
                          read->variant == (*write)->variant && !wf_is_constant(read->args[WF_VALUE]);
      if (after == APART || (before == ROUND_A_LOOP && after == ROUND_A_LOOP) || only_updates ||
          read == *write)
        continue;
      if (is_flag(self, p, read, pointer) || stay_in_block(self, written, pointer)) continue;
      if (is_new(self, *write, signal, true)) WF_PUSH(self->arena, self->found.releases, found);
      if (is_new(self, p->wait, read, false)) WF_PUSH(self->arena, self->found.acquires, found);
    }
  }
}

// In `if (atomicAdd(spent, 1) < budget) work();`, the work waits for nobody.
static const wf_block *arm_of_early_tickets(const wf_op *wait, const wf_op *test) {
  const wf_op *step = wait->args[WF_VALUE];
  bool rises = wait->variant == WF_OP_ADD && wf_is_constant(step) && wf_signed(step->number, step->bits) > 0;
  bool is_ordering = test->code >= WF_OP_ULT && test->code <= WF_OP_SLE;
  if (!rises || !is_ordering || wf_terminator(test->block)->args[WF_VALUE] != test) return NULL;
  if (test->args[0] != wait && test->args[1] != wait) return NULL;
  const wf_block *arm = test->block->successors.at[test->args[0] == wait];
  return arm->predecessors.count == 1 ? arm : NULL;
}

// After `if (atomicAdd(&visits[node], 1) == 0) return;` it is the others that take over.
static bool read_ticket(search *self, protocol *p) {
  const wf_op *test = final_test_of(self);
  if (!test) return false;
  WF_PUSH(&self->scratch, p->signals, self->program->ops.at[p->wait->id]);
  p->early = arm_of_early_tickets(p->wait, test);
  bool is_for_first = (test->code == WF_OP_EQ || test->code == WF_OP_NE) && wf_is_constant(test->args[1]) &&
                      !test->args[1]->number && test->args[0] == p->wait && p->wait->variant != WF_OP_OPAQUE;
  if (!is_for_first) return true;
  if (wf_terminator(test->block)->args[WF_VALUE] != test) return false;
  p->not_first = test->block->successors.at[test->code != WF_OP_EQ];
  return p->not_first->predecessors.count == 1;
}

// In a barrier of the grid, the block with the last ticket raises the flag that the others poll.
static bool raises_flag(const search *self) {
  WF_EACH (known, self->found.releases)
    if (known->poll && self->tainted_control[known->signal->block->index]) return true;
  return false;
}

static void examine(search *self, const wf_op *wait) {
  follow(self, wait);
  if (goes_into_address(self)) return;
  protocol p = {.wait = wait, .poll = is_poll(self, wait) ? wait->block->loop : NULL};
  if (p.poll) p.signals = signals_for(self, wait);
  if (!p.poll && !(counts(wait) && read_ticket(self, &p))) return;
  p.is_relayed = !p.poll && raises_flag(self);
  p.after_wait = reach_of(self, wait->block, true);
  WF_EACH (signal, p.signals)
    if (!stay_in_block(self, (*signal)->args[WF_ADDRESS], wait->args[WF_ADDRESS]))
      pair_accesses(self, &p, *signal);
}

static bool *find_used(search *self) {
  bool *used = WF_NEW_ARRAY(&self->scratch, bool, self->program->ops.count);
  WF_EACH (op, self->program->ops) {
    for (unsigned i = 0; i < WF_ROLES; ++i)
      if ((*op)->args[i]) used[(*op)->args[i]->id] = true;
    for (uint32_t i = 0; (*op)->incoming && i < (*op)->block->predecessors.count; ++i)
      used[(*op)->incoming[i]->id] = true;
  }
  return used;
}

// A block that never asks for its index may draw a number instead.
static bool may_have_two_blocks(const search *self) {
  const wf_program *program = self->program;
  bool has_single = false, has_several = false;
  WF_EACH (launch, program->annotations.launches) {
    const unsigned *grid = launch->grid;
    *(grid[0] == 1 && grid[1] == 1 && grid[2] == 1 ? &has_single : &has_several) = true;
  }
  bool asks = false;
  for (wf_special special = WF_BLOCK_X; special <= WF_GRID_SIZE_Z; ++special)
    asks |= wf_reads_special(program, special);
  WF_EACH (op, program->ops) asks |= counts(*op) && is_global(self, (*op)->args[WF_ADDRESS]);
  return has_several || (asks && !has_single);
}

wf_block_handovers wf_find_block_handovers(wf_arena *arena, const wf_facts *facts) {
  const wf_program *program = facts->program;
  search self = {.arena = arena, .facts = facts, .program = program};
  bool has_fresh_read = false;
  WF_EACH (op, program->ops) has_fresh_read |= wf_reads_afresh(*op) && is_global(&self, wf_read_pointer(*op));
  if (!has_fresh_read || !may_have_two_blocks(&self)) return self.found;
  self.axes = program->registers_read >> WF_BLOCK_X & 7;
  self.taint = wf_alloc(&self.scratch, facts->count);
  self.tainted_objects = wf_alloc(&self.scratch, program->objects.count);
  self.tainted_control = wf_alloc(&self.scratch, program->blocks.count);
  self.tainted_joins = wf_alloc(&self.scratch, program->blocks.count);
  survey_program(&self);
  const bool *used = find_used(&self);
  for (int tickets = 0; tickets < 2; ++tickets)
    WF_EACH (read, self.reads) {
      bool may_wait = wf_reads_afresh(*read) && used[(*read)->id] && (tickets || (*read)->block->loop);
      if (may_wait && counts(*read) == tickets && self.steps < MAX_STEPS) examine(&self, *read);
    }
  wf_arena_free(&self.scratch);
  return self.found;
}
