// A forward fixed point. Memory is summarised per object, without regard to order.
#include "analysis/points_to.h"

typedef struct analysis {
  wf_facts *facts;
  uint8_t *joined; // by block index: what the branches that join there depend on
  bool changed;
} analysis;

const wf_object_set *wf_pointees(const wf_facts *facts, const wf_op *value) {
  static const wf_object_set NONE;
  return value && value->id < facts->count ? &facts->values[value->id].objects : &NONE;
}

bool wf_may_point_into(const wf_facts *facts, const wf_op *value, wf_space space) {
  return wf_sets_meet(wf_pointees(facts, value), &facts->in_space[space]);
}

const wf_op *wf_read_pointer(const wf_op *op) {
  switch (op->code) {
  case WF_OP_LOAD:
  case WF_OP_ATOMIC: return op->args[WF_ADDRESS];
  case WF_OP_MATRIX:
  case WF_OP_TILE: return op->flags & WF_WRITES ? NULL : op->args[WF_ADDRESS];
  case WF_OP_COPY:
  case WF_OP_ASYNC_COPY: return op->args[WF_SOURCE];
  default: return NULL;
  }
}

const wf_op *wf_written_pointer(const wf_op *op) {
  switch (op->code) {
  case WF_OP_STORE:
  case WF_OP_ATOMIC:
  case WF_OP_COPY:
  case WF_OP_FILL:
  case WF_OP_ASYNC_COPY:
  case WF_OP_TENSOR_ALLOCATE: return op->args[WF_ADDRESS];
  case WF_OP_MATRIX:
  case WF_OP_TILE: return op->flags & WF_WRITES ? op->args[WF_ADDRESS] : NULL;
  default: return NULL;
  }
}

wf_object_set wf_objects_touched(const wf_facts *facts, const wf_op *op) {
  wf_object_set touched = *wf_pointees(facts, op->args[WF_MBARRIER]);
  wf_set_merge(&touched, wf_pointees(facts, wf_read_pointer(op)));
  wf_set_merge(&touched, wf_pointees(facts, wf_written_pointer(op)));
  if (op->code == WF_OP_UNKNOWN) wf_set_merge(&touched, wf_pointees(facts, op->args[WF_ADDRESS]));
  if (op->code < WF_OP_MMA || op->code > WF_OP_TENSOR_FREE) return touched;
  // A descriptor whose origin is lost may describe any shared object.
  const wf_op *descriptors[] = {op->flags & WF_FROM_TENSOR ? NULL : op->args[WF_SOURCE], op->args[WF_VALUE]};
  for (unsigned i = 0; i < 2; ++i)
    if (descriptors[i])
      wf_set_merge(&touched, wf_may_point_into(facts, descriptors[i], WF_SPACE_SHARED)
                                 ? wf_pointees(facts, descriptors[i])
                                 : &facts->in_space[WF_SPACE_SHARED]);
  if (op->variant != WF_QUEUE_WGMMA) wf_set_merge(&touched, &facts->in_space[WF_SPACE_TENSOR]);
  return touched;
}

wf_object_set wf_addresses_stored(const wf_facts *facts, const wf_op *op) {
  if (!wf_written_pointer(op) || op->flags & WF_WHOLE) return (wf_object_set){0};
  wf_object_set stored = *wf_pointees(facts, op->args[WF_VALUE]);
  if (op->code == WF_OP_COPY)
    WF_EACH_OBJECT (source, wf_pointees(facts, op->args[WF_SOURCE]), &facts->program->objects)
      wf_set_merge(&stored, &facts->contents[source->id].objects);
  return stored;
}

// Only whole and on the stack is an address sure to be found again by whoever loads it.
static bool keeps_addresses(const wf_facts *facts, const wf_op *store) {
  const wf_object_set *targets = wf_pointees(facts, wf_written_pointer(store));
  WF_EACH_OBJECT (object, targets, &facts->program->objects)
    if (object->space != WF_SPACE_PRIVATE) return false;
  return !wf_set_is_empty(targets) && (store->code != WF_OP_STORE || store->number >= sizeof(uint32_t));
}

wf_object_set wf_addresses_lost(const wf_facts *facts, const wf_op *op) {
  if (op->code != WF_OP_SUB)
    return keeps_addresses(facts, op) ? (wf_object_set){0} : wf_addresses_stored(facts, op);
  // `a + (b - a)` leads into b, and seems to stay in a.
  const wf_object_set *to = wf_pointees(facts, op->args[0]), *from = wf_pointees(facts, op->args[1]);
  return wf_set_is_empty(from) || wf_sets_meet(to, from) ? (wf_object_set){0} : *to;
}

static void add_bits(analysis *self, uint8_t *bits, unsigned more) {
  self->changed |= (more & ~*bits) != 0;
  *bits |= more;
}

static void add_fact(analysis *self, wf_fact *to, const wf_fact *from) {
  add_bits(self, &to->depends, from->depends);
  self->changed |= wf_set_merge(&to->objects, &from->objects);
}

// A value that is used after its loop also depends on when the loop ended.
static unsigned operand_depends(const wf_facts *facts, const wf_op *operand, const wf_block *user) {
  if (!operand) return 0;
  unsigned depends = facts->values[operand->id].depends;
  for (const wf_loop *loop = operand->block->loop; !wf_loop_contains(loop, user); loop = loop->parent)
    depends |= facts->exits[loop->id];
  return depends;
}

static unsigned special_depends(wf_special special) {
  if (special <= WF_THREAD_Z || special >= WF_LANE) return WF_ON_THREAD;
  if (special == WF_SHARED_SIZE) return WF_ON_ARGUMENT;
  if (special >= WF_BLOCK_X && special <= WF_GRID_SIZE_Z) return WF_ON_BLOCK;
  return (special >= WF_RANK_X && special <= WF_RANK_Z) || special == WF_RANK ? WF_ON_RANK : WF_ON_SHAPE;
}

// What a read through `pointer` yields, apart from what the pointer itself depends on.
static wf_fact contents_at(const wf_facts *facts, const wf_op *pointer, unsigned bits) {
  const wf_object_set *objects = wf_pointees(facts, pointer);
  wf_fact result = {.depends = wf_set_is_empty(objects) ? WF_ON_DATA : 0};
  WF_EACH_OBJECT (object, objects, &facts->program->objects) {
    const wf_fact *contents = &facts->contents[object->id];
    wf_set_merge(&result.objects, bits < 64 ? &facts->narrow_contents[object->id] : &contents->objects);
    result.depends |= contents->depends & (object->space == WF_SPACE_PRIVATE ? ~0U : ~(unsigned)WF_ON_THREAD);
  }
  return result;
}

static void follow_pointers(const wf_facts *facts, const wf_op *op, wf_fact *result) {
  bool subtracts_pointer = op->code == WF_OP_SUB && !wf_set_is_empty(wf_pointees(facts, op->args[1]));
  if (op->bits == 1 || subtracts_pointer || (op->code >= WF_OP_FADD && op->code < WF_OP_OPAQUE)) return;
  unsigned first = op->code == WF_OP_SELECT, last = op->flags & WF_POINTER ? 0 : 2;
  if (last == 0 && wf_set_is_empty(wf_pointees(facts, op->args[0]))) last = 1;
  for (unsigned i = first; i <= last; ++i) wf_set_merge(&result->objects, wf_pointees(facts, op->args[i]));
}

static void record_store(analysis *self, const wf_op *op, wf_fact stored) {
  wf_facts *facts = self->facts;
  wf_object_set narrow = {0};
  stored.depends |= facts->control[op->block->index];
  if (op->code == WF_OP_COPY) {
    wf_fact source = contents_at(facts, op->args[WF_SOURCE], 64);
    narrow = contents_at(facts, op->args[WF_SOURCE], 32).objects;
    stored.objects = source.objects;
    stored.depends |= source.depends;
  } else {
    stored.objects = *wf_pointees(facts, op->args[WF_VALUE]);
    if (op->number < 8) narrow = stored.objects;
    if (op->code != WF_OP_STORE && op->code != WF_OP_FILL) stored.depends |= WF_ON_DATA;
  }
  WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_ADDRESS]), &facts->program->objects) {
    add_fact(self, &facts->contents[object->id], &stored);
    self->changed |= wf_set_merge(&facts->narrow_contents[object->id], &narrow);
  }
}

static void visit_op(analysis *self, const wf_op *op) {
  wf_facts *facts = self->facts;
  wf_fact result = {.depends = (uint8_t)operand_depends(facts, op->guard, op->block)};
  for (unsigned i = 0; i < WF_ROLES; ++i) result.depends |= operand_depends(facts, op->args[i], op->block);
  if (wf_is_arithmetic(op->code)) follow_pointers(facts, op, &result);
  if (wf_written_pointer(op) && !(op->code == WF_OP_STORE && op->flags & WF_WHOLE))
    record_store(self, op, result);
  // The launch may pass a null pointer.
  if (wf_is_comparison(op->code) && wf_is_constant(op->args[1]) &&
      wf_may_point_into(facts, op->args[0], WF_SPACE_GLOBAL))
    result.depends |= WF_ON_ARGUMENT;
  switch (op->code) {
  case WF_OP_OBJECT: wf_set_add(&result.objects, op->object); break;
  case WF_OP_ARGUMENT: result.depends = op->is_fixed ? WF_ON_KNOWN : WF_ON_ARGUMENT; break;
  case WF_OP_SPECIAL: result.depends = (uint8_t)special_depends(op->variant); break;
  case WF_OP_MAP_RANK: result.objects = *wf_pointees(facts, op->args[WF_ADDRESS]); break;
  case WF_OP_REDUCE:
  case WF_OP_SHUFFLE: result.objects = *wf_pointees(facts, op->args[WF_VALUE]); break;
  case WF_OP_OPAQUE: result.depends |= WF_ON_DATA; break;
  case WF_OP_BALLOT:
  case WF_OP_MATCH: result.depends |= WF_ON_THREAD | facts->control[op->block->index]; break;
  case WF_OP_BARRIER: result.depends &= ~WF_ON_THREAD; break;
  case WF_OP_MBARRIER_ARRIVE:
  case WF_OP_MBARRIER_TEST: result.depends |= WF_ON_THREAD; break;
  case WF_OP_ARBITRARY:
  case WF_OP_ATOMIC: result.depends |= WF_ON_THREAD | WF_ON_DATA; break;
  case WF_OP_LOAD: {
    wf_fact contents = contents_at(facts, op->args[WF_ADDRESS], op->bits);
    result.depends |= contents.depends;
    if (op->bits >= 32 && !(op->flags & WF_REAL)) result.objects = contents.objects;
    if (op->object) wf_set_add(&result.objects, op->object);
    break;
  }
  default: break;
  }
  if (op->is_thread_number) result.depends = WF_ON_THREAD;
  add_fact(self, &facts->values[op->id], &result);
}

static void visit_phi(analysis *self, const wf_op *phi) {
  const wf_block *block = phi->block;
  wf_fact result = {.depends = self->joined[block->index] | (wf_is_header(block) ? WF_ON_ITERATION : 0)};
  for (uint32_t i = 0; i < block->predecessors.count; ++i) {
    result.depends |= operand_depends(self->facts, phi->incoming[i], block);
    wf_set_merge(&result.objects, wf_pointees(self->facts, phi->incoming[i]));
  }
  add_fact(self, &self->facts->values[phi->id], &result);
}

static void spread_branch(analysis *self, const wf_block *block) {
  wf_facts *facts = self->facts;
  const wf_flow_node *node = wf_flow_of(&facts->flow, block);
  unsigned depends = facts->values[wf_terminator(block)->id].depends;
  WF_EACH (member, node->region) add_bits(self, &facts->control[(*member)->index], depends);
  WF_EACH (join, node->joins) add_bits(self, &self->joined[(*join)->index], depends);
  for (const wf_loop *loop = block->loop; node->left && loop != node->left->parent; loop = loop->parent)
    add_bits(self, &facts->exits[loop->id], depends);
}

static void visit_block(analysis *self, const wf_block *block) {
  WF_EACH (phi, block->phis) visit_phi(self, *phi);
  unsigned before = wf_depends(self->facts, wf_terminator(block));
  WF_EACH (op, block->ops) visit_op(self, *op);
  if (wf_depends(self->facts, wf_terminator(block)) != before) spread_branch(self, block);
}

static void find_guards(wf_facts *facts) {
  WF_EACH (block, facts->program->blocks) {
    const wf_flow_node *node = wf_flow_of(&facts->flow, *block);
    unsigned depends = wf_depends(facts, wf_terminator(*block));
    if (node->left || !(depends & WF_ON_INPUT) || depends & WF_ON_THREAD) continue;
    WF_EACH (member, node->region) facts->guards[(*member)->index] = *block;
  }
}

static void apply_marks(const wf_facts *facts) {
  WF_EACH (op, facts->program->ops) {
    if ((*op)->code != WF_OP_MARK) continue;
    WF_EACH_OBJECT (object, wf_pointees(facts, (*op)->args[WF_ADDRESS]), &facts->program->objects)
      *((*op)->variant == WF_MARK_SCRATCH ? &object->scratch : &object->accepted) = true;
  }
}

wf_facts *wf_analyse_facts(wf_arena *arena, wf_program *program) {
  wf_facts *facts = WF_NEW(arena, wf_facts);
  *facts = (wf_facts){.program = program,
                      .count = program->ops.count,
                      .values = WF_NEW_ARRAY(arena, wf_fact, program->ops.count),
                      .contents = WF_NEW_ARRAY(arena, wf_fact, program->objects.count),
                      .narrow_contents = WF_NEW_ARRAY(arena, wf_object_set, program->objects.count),
                      .control = WF_NEW_ARRAY(arena, uint8_t, program->blocks.count),
                      .guards = WF_NEW_ARRAY(arena, const wf_block *, program->blocks.count),
                      .exits = WF_NEW_ARRAY(arena, uint8_t, program->loops.count)};
  if (!wf_analyse_flow(arena, program, NULL, &facts->flow)) return NULL;
  WF_EACH (object, program->objects) {
    wf_space space = (*object)->space;
    wf_set_add(&facts->in_space[space], *object);
    if (space == WF_SPACE_GLOBAL || space == WF_SPACE_ARGUMENTS)
      facts->contents[(*object)->id].depends = WF_ON_DATA;
  }
  analysis self = {facts, WF_NEW_ARRAY(arena, uint8_t, program->blocks.count), true};
  while (self.changed) {
    self.changed = false;
    WF_EACH (block, program->blocks) visit_block(&self, *block);
  }
  find_guards(facts);
  apply_marks(facts);
  return facts;
}
