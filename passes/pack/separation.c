// A forward data flow of the variables that were used since the last barrier. It settles most overlaps for
// any block and on every path; the prover takes the rest, such as those that stay within a warp or a thread.
//
//   if (k + 1 < n) __syncthreads();     a path goes round the barrier, so `tile` is still in use after the
//   loop
#include "pack/separation.h"

#include "prove/prover.h"

typedef struct in_use {
  wf_object_set in_block;   // since a barrier of the block
  wf_object_set in_cluster; // since an arrival at the cluster's
  wf_object_set arrived;    // before such an arrival, whose wait is still to come
  wf_object_set unfenced;   // written, with no proxy fence since
} in_use;

typedef struct flow {
  const wf_usage *usage;
  const wf_objects *objects;
  wf_object_set *overlaps;  // by object id
  wf_object_set *in_flight; // by step
  wf_object_set remote;
  bool *reaches_barrier;   // by block
  wf_object_set abandoned; // by threads that go round a barrier to the exit
  const wf_object **culprits;
} flow;

static bool is_block_barrier(const wf_op *op) {
  bool drains = op->flags & WF_INSERTED && op->variant != WF_BARRIER_SYNC;
  return op->code == WF_OP_BARRIER && !op->args[WF_COUNT] && !op->guard && !drains;
}

static void check(const flow *self, const wf_object *object, const wf_object_set *others, bool only_remote) {
  if (self->culprits[0] || !wf_sets_meet(others, &self->overlaps[object->id])) return;
  WF_EACH_OBJECT (other, others, self->objects) {
    if (!wf_set_has(&self->overlaps[object->id], other) || other == object) continue;
    if (only_remote && !wf_set_has(&self->remote, other) && !wf_set_has(&self->remote, object)) continue;
    self->culprits[0] = other;
    self->culprits[1] = object;
  }
}

static void use(const flow *self, in_use *state, const wf_op *op) {
  const wf_facts *facts = self->usage->facts;
  const wf_object_set touched = wf_objects_touched(facts, op);
  WF_EACH_OBJECT (object, &touched, self->objects) {
    check(self, object, &state->in_block, false);
    check(self, object, &self->abandoned, false);
    check(self, object, &state->in_cluster, true);
    check(self, object, &state->arrived, true);
    if (op->flags & WF_ASYNC_PROXY) check(self, object, &state->unfenced, false);
  }
  wf_set_merge(&state->in_block, &touched);
  wf_set_merge(&state->in_cluster, &touched);
  if (wf_is_plain_access(op->code))
    wf_set_merge(&state->unfenced, wf_pointees(facts, wf_written_pointer(op)));
}

static void synchronise(in_use *state, const wf_op *op) {
  if (op->guard) return;
  if (is_block_barrier(op)) state->in_block = (wf_object_set){0};
  if (op->code == WF_OP_FENCE && op->variant == WF_FENCE_PROXY && !(op->flags & WF_GLOBAL_ONLY))
    state->unfenced = (wf_object_set){0};
  if (op->code == WF_OP_CLUSTER_ARRIVE && !(op->flags & WF_RELAXED)) {
    wf_set_merge(&state->arrived, &state->in_cluster);
    state->in_cluster = (wf_object_set){0};
  }
  if (op->code != WF_OP_CLUSTER_WAIT) return;
  state->arrived = (wf_object_set){0};
  for (unsigned i = 0; i < WF_SET_WORDS; ++i) state->in_block.words[i] &= state->in_cluster.words[i];
}

static void run_block(const flow *self, in_use *state, const wf_block *block) {
  const wf_timeline *timeline = &self->usage->timeline;
  uint32_t step = timeline->block_start[block->index];
  WF_EACH (op, block->ops) {
    if ((*op)->id < self->usage->facts->count) step = timeline->step_of[(*op)->id];
    if (wf_is_access((*op)->code)) use(self, state, *op);
    if (!wf_is_synchronisation((*op)->code)) continue;
    synchronise(state, *op);
    // A barrier completes no asynchronous access.
    wf_set_merge(&state->in_block, &self->in_flight[step]);
    wf_set_merge(&state->in_cluster, &self->in_flight[step]);
  }
}

static bool merge(in_use *into, const in_use *from) {
  bool grew = wf_set_merge(&into->in_block, &from->in_block);
  grew |= wf_set_merge(&into->in_cluster, &from->in_cluster);
  grew |= wf_set_merge(&into->arrived, &from->arrived);
  return wf_set_merge(&into->unfenced, &from->unfenced) || grew;
}

static bool is_left_by_some(const flow *self, const wf_block *block, const wf_block *next) {
  bool others_stay = false;
  WF_EACH (other, block->successors) others_stay |= self->reaches_barrier[(*other)->index];
  unsigned control =
      wf_depends(self->usage->facts, wf_terminator(block)) | self->usage->facts->control[block->index];
  return others_stay && !self->reaches_barrier[next->index] && control & WF_ON_THREAD;
}

// What such threads still use on their way out is ordered before nothing either.
static void abandon_the_rest(flow *self, wf_arena *arena) {
  const wf_program *program = self->usage->facts->program;
  bool *leaving = WF_NEW_ARRAY(arena, bool, program->blocks.count);
  WF_EACH (block, program->blocks)
    WF_EACH (next, (*block)->successors) leaving[(*next)->index] |= is_left_by_some(self, *block, *next);
  wf_mark_reachable(program, leaving, true);
  WF_EACH (op, program->ops) {
    if (!wf_is_access((*op)->code) || !leaving[(*op)->block->index]) continue;
    const wf_object_set touched = wf_objects_touched(self->usage->facts, *op);
    wf_set_merge(&self->abandoned, &touched);
  }
}

static void run_flow(flow *self, wf_arena *arena) {
  const wf_program *program = self->usage->facts->program;
  in_use *entering = WF_NEW_ARRAY(arena, in_use, program->blocks.count);
  for (bool changed = true; changed && !self->culprits[0];) {
    changed = false;
    WF_EACH (block, program->blocks) {
      in_use state = entering[(*block)->index];
      run_block(self, &state, *block);
      WF_EACH (next, (*block)->successors) {
        changed |= merge(&entering[(*next)->index], &state);
        if (is_left_by_some(self, *block, *next)) changed |= wf_set_merge(&self->abandoned, &state.in_block);
      }
    }
  }
}

static void describe_variables(flow *self, const uint64_t *offsets) {
  const wf_usage *usage = self->usage;
  WF_EACH (variable, usage->variables) {
    const wf_object *object = variable->object;
    if (offsets[object->id] == WF_NOT_POOLED) continue;
    if (variable->is_remote) wf_set_add(&self->remote, object);
    for (uint32_t step = 0; variable->in_flight && step < usage->timeline.steps.count; ++step)
      if (variable->in_flight[step]) wf_set_add(&self->in_flight[step], object);
    WF_EACH (other, usage->variables)
      if (other != variable && offsets[other->object->id] != WF_NOT_POOLED &&
          wf_ranges_overlap(offsets[object->id], object->size, offsets[other->object->id],
                            other->object->size))
        wf_set_add(&self->overlaps[object->id], other->object);
  }
}

static bool ask_prover(wf_arena *arena, const wf_facts *facts, const uint64_t *offsets) {
  wf_claim claim = {.pool_offsets = offsets};
  WF_EACH (object, facts->program->objects)
    if (offsets[(*object)->id] != WF_NOT_POOLED) wf_set_add(&claim.objects, *object);
  WF_EACH (op, facts->program->ops) {
    const wf_object_set touched =
        (*op)->flags & WF_ASYNC_PROXY ? wf_objects_touched(facts, *op) : (wf_object_set){0};
    if (wf_sets_meet(&touched, &claim.objects)) return false;
  }
  const wf_proof proof = wf_prove(arena, facts, &claim);
  return wf_is_proved(&proof);
}

bool wf_prove_separation(const wf_usage *usage, const uint64_t *offsets, const wf_object *culprits[2]) {
  const wf_program *program = usage->facts->program;
  wf_arena arena = {0};
  culprits[0] = culprits[1] = NULL;
  flow self = {.usage = usage,
               .objects = &program->objects,
               .overlaps = WF_NEW_ARRAY(&arena, wf_object_set, program->objects.count),
               .in_flight = WF_NEW_ARRAY(&arena, wf_object_set, usage->timeline.steps.count),
               .reaches_barrier = WF_NEW_ARRAY(&arena, bool, program->blocks.count),
               .culprits = culprits};
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops)
      self.reaches_barrier[(*block)->index] |= is_block_barrier(*op) || (*op)->code == WF_OP_CLUSTER_WAIT;
  wf_mark_reachable(program, self.reaches_barrier, false);
  describe_variables(&self, offsets);
  abandon_the_rest(&self, &arena);
  run_flow(&self, &arena);
  const bool is_proved = !culprits[0] || ask_prover(&arena, usage->facts, offsets);
  wf_arena_free(&arena);
  return is_proved;
}
