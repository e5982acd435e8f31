// Accesses, which are compared with all that is pending, and the barriers and waits that end their pending.
#include "prove/state.h"

enum { MATRIX_ROWS = 8, MATRIX_ROW_BYTES = 16, LONGEST_FLIGHT = 32 };

static const wf_interval ANYWHERE = {-WF_INFINITY, WF_INFINITY};

static wf_interval range_of(wf_prover *prover, const wf_path *path, const wf_op *op) {
  const wf_form *form =
      wf_read_form(&prover->domain, &path->context, wf_form_of(prover, path, op), op->bits, WF_AS_UNSIGNED);
  return form ? wf_range_of(&prover->domain, &path->context, form) : ANYWHERE;
}

// The operand's one value, or a negative number.
static int64_t scalar_of(wf_prover *prover, const wf_path *path, const wf_op *op) {
  wf_interval range = range_of(prover, path, op);
  return range.low == range.high ? range.low : -1;
}

static void compare_with_others(wf_prover *prover, const wf_path *path, wf_access *access) {
  const wf_thread_set *threads = &access->context.threads;
  uint32_t visit = access->visit = ++prover->visit;
  WF_EACH (entry, path->pending) {
    entry->access->visit = visit;
    wf_compare_accesses(prover, entry, access, threads);
  }
  WF_EACH (entry, prover->abandoned) wf_compare_accesses(prover, entry, access, threads);

  const wf_thread_set leavers = wf_intersection_of(threads, &path->leavers);
  for (uint32_t i = WF_MIN(path->concurrent_from, path->left_at); i < prover->accesses.count; ++i) {
    wf_access *other = prover->accesses.at[i];
    bool is_concurrent = i >= path->concurrent_from && other->visit != visit;
    const wf_pending unordered = {.access = other, .flight = wf_is_asynchronous(other->op->code)};
    if (is_concurrent)
      wf_compare_accesses(prover, &unordered, access, threads);
    else if (i >= path->left_at && wf_has_threads(&leavers))
      wf_compare_accesses(prover, &unordered, access, &leavers);
  }
}

// In a loop with no wait, a thread's copies overtake each other unless its counter moves them on.
static bool may_overtake_itself(const wf_access *access) {
  if (!wf_is_asynchronous(access->op->code) || access->stale_from == WF_NEVER) return false;
  unsigned moves = 0;
  WF_EACH (summand, access->offset->sum) {
    if (summand->unknown->born < access->stale_from) continue;
    if (summand->unknown->kind != WF_UNKNOWN_ITERATION || llabs(summand->scale) < access->bytes) return true;
    ++moves;
  }
  return moves != 1;
}

static void add_access(wf_prover *prover, wf_path *path, const wf_access *made) {
  wf_arena *arena = prover->domain.arena;
  wf_access *access = wf_copy(arena, made, sizeof *made);
  prover->domain.steps += sizeof *made / sizeof(int64_t);
  access->index = ++prover->domain.next_id;
  access->stale_from = prover->stale_from;
  compare_with_others(prover, path, access);
  wf_compare_accesses(prover, &(wf_pending){.access = access, .flight = may_overtake_itself(access)}, access,
                      &access->context.threads);

  const wf_pending entry = {access, path->context.constraints,
                            .flight = wf_is_asynchronous(access->op->code)};
  WF_PUSH(arena, prover->accesses, access);
  WF_PUSH(arena, path->pending, entry);
  if (path->left_at == WF_NEVER) return;
  wf_pending abandoned = {.access = wf_copy(arena, access, sizeof *access), .flight = entry.flight};
  abandoned.access->context.threads = wf_intersection_of(&access->context.threads, &path->leavers);
  if (wf_has_threads(&abandoned.access->context.threads)) WF_PUSH(arena, prover->abandoned, abandoned);
}

// A thread that surely stores beyond an array does not exist, and neither do those after it.
static void notice_overrun(wf_prover *prover, const wf_path *path, const wf_access *access) {
  const wf_facts *facts = prover->facts;
  bool is_open = !prover->claim->block[0] && !facts->program->annotations.block[0];
  bool is_sure =
      !facts->control[access->op->block->index] && !access->op->guard && path->level >= WF_LEVEL_BLOCK;
  if (!is_open || !is_sure || !access->writes || !wf_is_concrete(access->offset)) return;
  for (uint32_t t = prover->domain.threads; t-- > 1;)
    if (wf_lane(access->offset->base, t) >= (int64_t)access->object->size) prover->fewer_threads = t;
}

static void place_in(wf_prover *prover, wf_access *access, const wf_form *address, bool is_only) {
  wf_domain *domain = &prover->domain;
  const wf_object *object = access->object;
  const wf_interval whole = object->size ? (wf_interval){0, (int64_t)object->size - 1} : ANYWHERE;
  bool is_addressed = address && access->bytes > 0 && object->base < WF_LARGEST;
  access->offset = is_addressed ? wf_shift_form(domain, address, -(int64_t)object->base) : NULL;
  access->reach = whole;
  if (!access->offset) {
    access->offset = wf_fresh_unknown(domain, (wf_unknown){.range = whole});
    access->bytes = 1;
    access->value = NULL;
  }
  wf_interval range = wf_range_of(domain, &access->context, access->offset);
  if (!wf_is_finite(range)) return;
  access->reach =
      (wf_interval){WF_MAX(range.low, whole.low), WF_MIN(range.high + access->bytes - 1, whole.high)};
  // What lies wholly outside its only object is no access that the proof could speak for.
  if (is_only && access->reach.low > access->reach.high && prover->claim->block[0])
    prover->proof.obstacle = "an access lies outside its variable";
}

static void add_accesses(wf_prover *prover, wf_path *path, wf_access access, const wf_object_set *objects,
                         const wf_form *address) {
  const wf_objects *all = &prover->facts->program->objects;
  WF_EACH_OBJECT (object, objects, all) {
    if (!wf_set_has(&prover->claim->objects, object)) continue;
    bool is_only = object == wf_set_next(objects, all, 0) && !wf_set_next(objects, all, object->id + 1);
    wf_access own = access;
    own.object = object;
    place_in(prover, &own, address, is_only);
    if (is_only && object->size) notice_overrun(prover, path, &own);
    add_access(prover, path, &own);
  }
}

// Of ldmatrix and stmatrix, only the first eight lanes for each matrix give an address.
static void keep_row_givers(wf_access *access) {
  uint32_t givers = (uint32_t)wf_low_mask(WF_MIN(access->op->variant * MATRIX_ROWS, WF_WARP_SIZE));
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) access->context.threads.lanes[warp] &= givers;
}

static const wf_form *with_rows(wf_prover *prover, const wf_path *path, const wf_op *op,
                                const wf_form *address) {
  int64_t pitch = scalar_of(prover, path, op->args[WF_COUNT]);
  if (pitch < 0) return NULL;
  return wf_add_forms(&prover->domain, address, pitch,
                      wf_fresh_unknown(&prover->domain, (wf_unknown){.range = {0, op->variant - 1}}));
}

static const wf_form *stored_value(wf_prover *prover, const wf_op *op) {
  if (op->code != WF_OP_STORE || op->flags & WF_WHOLE) return NULL;
  const wf_op *value = op->args[WF_VALUE];
  bool is_followed = prover->relevance.follows_values || !(wf_depends(prover->facts, value) & WF_ON_THREAD);
  return is_followed ? prover->values[value->id] : NULL;
}

static void step_pointer(wf_prover *prover, wf_path *path, const wf_op *op, const wf_op *pointer,
                         wf_access access) {
  const wf_form *address = wf_form_of(prover, path, pointer);
  access.bytes = (int64_t)op->number;
  if (op->code == WF_OP_MATRIX) {
    keep_row_givers(&access);
    access.bytes = MATRIX_ROW_BYTES;
  } else if (op->code == WF_OP_TILE) {
    address = with_rows(prover, path, op, address);
  } else if (op->code >= WF_OP_COPY) {
    int64_t most = op->args[WF_COUNT] && !(op->flags & WF_TENSOR_MAP)
                       ? range_of(prover, path, op->args[WF_COUNT]).high
                       : 0;
    access.bytes = most <= WF_MAX_SHARED_BYTES ? most : 0;
  }
  add_accesses(prover, path, access, wf_pointees(prover->facts, pointer), address);
}

static void step_access(wf_prover *prover, wf_path *path, const wf_op *op) {
  wf_access access = {.op = op,
                      .context = path->context,
                      .is_atomic = op->code == WF_OP_ATOMIC || op->flags & WF_STRONG,
                      .is_collective = op->code == WF_OP_MATRIX || op->code == WF_OP_TILE};
  if (op->guard)
    wf_assume_zero(&prover->domain, &access.context,
                   wf_read_form(&prover->domain, &path->context, wf_form_of(prover, path, op->guard),
                                op->guard->bits, WF_AS_UNSIGNED),
                   false);
  if (!wf_has_threads(&access.context.threads)) return;
  const wf_op *read = op->code == WF_OP_ATOMIC ? NULL : wf_read_pointer(op),
              *written = wf_written_pointer(op);
  wf_object_set touched = wf_objects_touched(prover->facts, op);
  if (op->flags & WF_SHARED_ONLY && wf_set_is_empty(&touched))
    prover->proof.obstacle = "a shared address comes from no variable";
  if (!read && !written) {
    access.writes = op->code != WF_OP_MMA;
    add_accesses(prover, path, access, &touched, NULL);
  }
  if (read) step_pointer(prover, path, op, read, access);
  access.writes = true;
  access.value = stored_value(prover, op);
  if (written) step_pointer(prover, path, op, written, access);
}

static bool is_for_whole_block(wf_prover *prover, const wf_path *path, const wf_op *op) {
  if (path->level < WF_LEVEL_BLOCK || op->guard || scalar_of(prover, path, op->args[WF_ADDRESS]) < 0)
    return false;
  if (!op->args[WF_COUNT]) return true;
  bool is_known = prover->claim->block[0] || prover->facts->program->annotations.block[0];
  return is_known && op->variant != WF_BARRIER_ARRIVE &&
         scalar_of(prover, path, op->args[WF_COUNT]) == prover->domain.threads;
}

static void step_barrier(wf_prover *prover, wf_path *path, const wf_op *op) {
  if (!is_for_whole_block(prover, path, op)) {
    // A barrier for some of the warps orders nothing here, and harms nothing under an id of its own.
    bool has_own_id = op->args[WF_COUNT] && range_of(prover, path, op->args[WF_ADDRESS]).low > 0;
    prover->distrusts_barriers |= !has_own_id;
    return;
  }
  if (prover->distrusts_barriers) return;
  uint32_t kept = 0;
  WF_EACH (entry, path->pending)
    if (entry->flight) path->pending.at[kept++] = *entry;
  path->pending.count = kept;
}

// The level of the aligned groups of lanes that a mask names, each lane naming its own; else that of a
// thread.
static unsigned level_of_mask(const wf_context *context, const wf_form *mask) {
  if (!wf_is_concrete(mask) || !wf_has_threads(&context->threads)) return WF_LEVEL_THREAD;
  const uint32_t first = (uint32_t)wf_lane(mask->base, wf_next_thread(&context->threads, 0));
  const unsigned width = (unsigned)__builtin_popcount(first);
  if (wf_is_scalar(mask) && width == WF_WARP_SIZE) return WF_LEVEL_WARP;
  if (!width || width & (width - 1)) return WF_LEVEL_THREAD;
  WF_EACH_MEMBER (t, &context->threads)
    if ((uint32_t)wf_lane(mask->base, t) != wf_low_mask(width) << (t % WF_WARP_SIZE & -width))
      return WF_LEVEL_THREAD;
  return (unsigned)__builtin_ctz(width);
}

static void step_warp_barrier(wf_prover *prover, wf_path *path, const wf_op *op) {
  const unsigned level = level_of_mask(&path->context, wf_form_of(prover, path, op->args[WF_MASK]));
  if (path->level < level || op->guard) return;
  if (level < WF_LEVEL_WARP) {
    WF_EACH (entry, path->pending)
      if (!entry->flight) entry->ordered_level = (uint8_t)WF_MAX(entry->ordered_level, level);
    return;
  }
  uint32_t warps = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    warps |= (uint32_t)(path->context.threads.lanes[warp] != 0) << warp;
  WF_EACH (entry, path->pending)
    if (!entry->flight) entry->ordered_warps |= warps;
}

static void step_copy_queue(wf_prover *prover, wf_path *path, const wf_op *op) {
  if (op->variant != WF_QUEUE_COPY || op->guard) return;
  bool commits = op->code == WF_OP_COMMIT || op->flags & WF_COMMITS;
  int64_t left = op->code == WF_OP_COMMIT ? WF_INFINITY
                 : op->args[WF_COUNT]     ? range_of(prover, path, op->args[WF_COUNT]).high
                                          : 0;
  WF_EACH (entry, path->pending) {
    if (!entry->flight || entry->access->op->variant != WF_QUEUE_COPY) continue;
    if (commits && entry->flight < LONGEST_FLIGHT) ++entry->flight;
    if (entry->flight - 1 > left) entry->flight = 0;
  }
}

static void step_assumption(wf_prover *prover, wf_path *path, const wf_op *op) {
  const wf_op *claim = op->args[WF_VALUE];
  wf_context context = path->context;
  wf_assume_zero(
      &prover->domain, &context,
      wf_read_form(&prover->domain, &context, wf_form_of(prover, path, claim), claim->bits, WF_AS_UNSIGNED),
      false);
  // A claim that the stated block breaks is not relied on.
  bool loses_threads = !wf_is_subset(&path->context.threads, &context.threads);
  if (wf_has_threads(&context.threads) && !(loses_threads && prover->claim->block[0]))
    path->context = context;
}

void wf_step_effect(wf_prover *prover, wf_path *path, const wf_op *op) {
  switch (op->code) {
  case WF_OP_BARRIER: step_barrier(prover, path, op); break;
  case WF_OP_WARP_BARRIER: step_warp_barrier(prover, path, op); break;
  case WF_OP_COMMIT:
  case WF_OP_WAIT: step_copy_queue(prover, path, op); break;
  case WF_OP_ASSUME: step_assumption(prover, path, op); break;
  case WF_OP_UNKNOWN: prover->proof.obstacle = "part of it is not understood"; break;
  case WF_OP_EXIT: prover->distrusts_barriers |= prover->relevance.reaches_barrier[op->block->index]; break;
  default:
    if (wf_is_access(op->code) && !(op->flags & WF_PART)) step_access(prover, path, op);
  }
}
