// How paths part at a branch and come together again. A branch that the forms do not decide takes both arms.
#include "prove/state.h"

#include "analysis/affine/join.h"

wf_path *wf_copy_path(wf_prover *prover, const wf_path *path) {
  wf_arena *arena = prover->domain.arena;
  wf_path *copy = wf_copy(arena, path, sizeof *path);
  copy->pending.capacity = path->pending.count;
  if (path->pending.count)
    copy->pending.at = wf_copy(arena, path->pending.at, path->pending.count * sizeof(wf_pending));
  prover->domain.steps += (sizeof *path + path->pending.count * sizeof(wf_pending)) / sizeof(int64_t);
  return copy;
}

// In `if (k + 1 < n) __syncthreads();` what stays pending does so only if there is no next iteration.
static void drop_impossible(wf_path *path, const wf_constraint *known) {
  for (const wf_constraint *news = path->context.constraints; news != known; news = news->next) {
    const wf_constraint *last = NULL;
    bool is_impossible = false;
    uint32_t kept = 0;
    WF_EACH (entry, path->pending) {
      if (entry->only_if != last) is_impossible = wf_contradicts(news, last = entry->only_if);
      if (!is_impossible) path->pending.at[kept++] = *entry;
    }
    path->pending.count = kept;
  }
}

void wf_abandon(wf_prover *prover, const wf_pendings *pending, const wf_thread_set *leavers) {
  WF_EACH (entry, *pending) {
    if (!wf_threads_meet(&entry->access->context.threads, leavers)) continue;
    wf_pending abandoned = *entry;
    abandoned.access = wf_copy(prover->domain.arena, entry->access, sizeof(wf_access));
    abandoned.access->context.threads = wf_intersection_of(&entry->access->context.threads, leavers);
    WF_PUSH(prover->domain.arena, prover->abandoned, abandoned);
  }
}

// Threads that are on their way out are not waited for, and no barrier orders what they did.
static void leave(wf_prover *prover, wf_path *path) {
  path->leavers = wf_union_of(&path->leavers, &path->context.threads);
  path->left_at = WF_MIN(path->left_at, WF_MIN(path->concurrent_from, prover->accesses.count));
  wf_abandon(prover, &path->pending, &path->context.threads);
}

void wf_fork_paths(wf_prover *prover, const wf_path *from, wf_path **paths, uint32_t count) {
  wf_fork *fork = WF_NEW(prover->domain.arena, wf_fork);
  *fork = (wf_fork){from->fork, from->fork ? from->fork->depth + 1 : 1, from->concurrent_from, from->weight,
                    from->level};
  uint64_t rest = from->weight;
  for (uint32_t i = 0; i < count; ++i) {
    paths[i]->fork = fork;
    paths[i]->weight = i + 1 < count ? wf_mix(++prover->domain.next_id) : rest;
    rest -= paths[i]->weight;
  }
}

static wf_path *take_arm(wf_prover *prover, const wf_path *path, const wf_form *choice, uint32_t index) {
  wf_context context = path->context;
  wf_assume_zero(&prover->domain, &context, wf_shift_form(&prover->domain, choice, -(int64_t)index), true);
  if (!wf_has_threads(&context.threads)) return NULL;
  wf_path *arm = wf_copy_path(prover, path);
  arm->context = context;
  drop_impossible(arm, path->context.constraints);
  return arm;
}

wf_path **wf_split_path(wf_prover *prover, wf_path *path, const wf_block *block) {
  wf_domain *domain = &prover->domain;
  const uint32_t count = block->successors.count;
  wf_path **arms = WF_NEW_ARRAY(domain->arena, wf_path *, 2 * count), **staying = arms + count;
  const wf_op *condition = wf_terminator(block)->args[WF_VALUE];
  if (!condition || !prover->relevance.needed[wf_terminator(block)->id]) {
    arms[wf_flow_of(&prover->facts->flow, block)->to_exit] = path;
    return arms;
  }
  const wf_form *choice = wf_read_form(domain, &path->context, wf_form_of(prover, path, condition),
                                       condition->bits, WF_AS_UNSIGNED);
  if (choice && wf_is_scalar(choice) && choice->base.constant < count) {
    arms[choice->base.constant] = path;
    return arms;
  }

  const bool *reaches_barrier = prover->relevance.reaches_barrier;
  uint32_t taken = 0, stay = 0;
  for (uint32_t i = 0; i < count; ++i) {
    arms[i] = take_arm(prover, path, choice, i);
    taken += arms[i] != NULL;
    if (arms[i] && reaches_barrier[block->successors.at[i]->index]) staying[stay++] = arms[i];
  }
  if (taken < 2) return arms;

  const uint8_t level = (uint8_t)WF_MIN(path->level, choice ? wf_form_level(choice) : WF_LEVEL_THREAD);
  const bool all_leave = !stay;
  for (uint32_t i = 0; i < count; ++i) {
    if (!arms[i]) continue;
    if (all_leave) staying[stay++] = arms[i];
    if (all_leave || reaches_barrier[block->successors.at[i]->index]) continue;
    if (level < WF_LEVEL_BLOCK) leave(prover, arms[i]);
    arms[i]->level = level;
    arms[i]->fork = NULL;
  }
  if (stay < 2) return arms;
  wf_fork_paths(prover, path, staying, stay);
  for (uint32_t i = 0; i < stay && level < WF_LEVEL_BLOCK; ++i) {
    staying[i]->level = level;
    staying[i]->concurrent_from = WF_MIN(path->concurrent_from, prover->accesses.count);
  }
  return arms;
}

const wf_form *wf_join_values(wf_prover *prover, const wf_op *op, const wf_form *a, const wf_context *in_a,
                              const wf_form *b, const wf_context *in_b, unsigned level) {
  const wf_form *joined = wf_join_forms(&prover->domain, a, in_a, b, in_b, level);
  level = WF_MIN(level, WF_MIN(wf_form_level(a), wf_form_level(b)));
  return joined ? joined : wf_any_value(&prover->domain, op, wf_reading_of(prover, op), level);
}

static uint32_t absent_warps(const wf_path *path) {
  uint32_t absent = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp)
    absent |= (uint32_t)!path->context.threads.lanes[warp] << warp;
  return absent;
}

static uint8_t later_flight(uint8_t a, uint8_t b) { return a && b ? WF_MIN(a, b) : WF_MAX(a, b); }

// Both lists are in the order of the accesses.
static wf_pendings merge_pending(wf_prover *prover, const wf_path *a, const wf_path *b) {
  uint32_t room = a->pending.count + b->pending.count, not_in_a = absent_warps(a), not_in_b = absent_warps(b);
  wf_pendings all = {WF_NEW_ARRAY(prover->domain.arena, wf_pending, room), 0, room};
  prover->domain.steps += room * sizeof(wf_pending) / sizeof(int64_t);
  for (uint32_t i = 0, k = 0; i < a->pending.count || k < b->pending.count;) {
    uint32_t left = i < a->pending.count ? a->pending.at[i].access->index : WF_NEVER;
    uint32_t right = k < b->pending.count ? b->pending.at[k].access->index : WF_NEVER;
    wf_pending entry = left <= right ? a->pending.at[i++] : b->pending.at[k++];
    if (left == right) {
      const wf_pending *twin = &b->pending.at[k++];
      entry.only_if = wf_common_constraints(entry.only_if, twin->only_if);
      entry.ordered_warps = (entry.ordered_warps | not_in_a) & (twin->ordered_warps | not_in_b) &
                            (entry.ordered_warps | twin->ordered_warps);
      entry.ordered_level = WF_MIN(entry.ordered_level, twin->ordered_level);
      entry.flight = later_flight(entry.flight, twin->flight);
    } else {
      const wf_constraint *way = (left < right ? a : b)->context.constraints;
      if (wf_common_constraints(entry.only_if, way) == entry.only_if) entry.only_if = way;
    }
    all.at[all.count++] = entry;
  }
  return all;
}

void wf_add_pending(wf_prover *prover, wf_path *path, const wf_path *other) {
  path->pending = merge_pending(prover, path, other);
}

static const wf_fork *common_fork(const wf_fork *a, const wf_fork *b) {
  while (a && b && a != b)
    if (a->depth > b->depth)
      a = a->outer;
    else
      b = b->outer;
  return a == b ? a : NULL;
}

wf_path *wf_merge_paths(wf_prover *prover, wf_path *into, wf_path *other, const wf_block *block) {
  if (!into) return other;
  into->level = WF_MIN(into->level, other->level);
  for (uint32_t i = 0; i < block->phis.count; ++i)
    if (into->phis[i])
      into->phis[i] = wf_join_values(prover, block->phis.at[i], into->phis[i], &into->context, other->phis[i],
                                     &other->context, into->level);
  into->pending = merge_pending(prover, into, other);
  into->context = (wf_context){wf_union_of(&into->context.threads, &other->context.threads),
                               wf_common_constraints(into->context.constraints, other->context.constraints)};
  into->fork = common_fork(into->fork, other->fork);
  into->weight += other->weight;
  into->concurrent_from = WF_MIN(into->concurrent_from, other->concurrent_from);
  into->left_at = WF_MIN(into->left_at, other->left_at);
  into->leavers = wf_union_of(&into->leavers, &other->leavers);
  return into;
}

void wf_reconverge(wf_path *path) {
  // Paths that met before some of their inner branches did are back at an outer one.
  for (const wf_fork *fork = path->fork; fork; fork = fork->outer) {
    if (fork->weight != path->weight) continue;
    path->level = fork->level;
    path->concurrent_from = fork->concurrent_from;
    path->fork = fork->outer;
  }
}
