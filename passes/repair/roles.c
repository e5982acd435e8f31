// Named barriers for the threads of one role. A wrong count hangs, so the count is either one that the user's
// own barrier for those threads vouches for, or is known, or is worked out from the block's size at run time.
#include "repair/planner.h"

#include "ir/compute.h"
#include "support/math.h"

enum { ALL_IDS = (1 << WF_BARRIER_IDS) - 1, MAX_ID_DEPTH = 6 };

// Consecutive whole warps, in groups that each have a barrier id of their own.
typedef struct role {
  uint32_t first, end, group; // in threads
} role;

typedef struct claim {
  role who;
  uint32_t id;
} claim;

struct wf_barrier_ids {
  uint32_t used, counted; // bits by id
  bool has_block_barrier, has_exit;
  WF_VEC(claim) claims;
  wf_ops barriers; // the user's counted ones
};

static uint32_t combine_ids(wf_opcode code, uint32_t a, uint32_t b) {
  uint32_t bits = 0;
  for (unsigned x = 0; x < WF_BARRIER_IDS; ++x)
    for (unsigned y = 0; a >> x & 1 && y < WF_BARRIER_IDS; ++y)
      bits |= (b >> y & 1) << wf_compute(code, 32, 32, x, y, 0) % WF_BARRIER_IDS;
  return bits;
}

// A bit for each value that the low four bits can have, as in `1 + stage % 2`.
static uint32_t possible_ids(const wf_op *id, unsigned depth) {
  if (wf_is_constant(id)) return 1U << id->number % WF_BARRIER_IDS;
  if (id->bits < 4) return (uint32_t)wf_low_mask(1U << id->bits);
  if (!depth--) return ALL_IDS;
  wf_op *const *args = id->args;
  uint32_t bits = 0;
  switch (id->code) {
  case WF_OP_ZEXT: return possible_ids(args[0], depth);
  case WF_OP_SELECT: return possible_ids(args[1], depth) | possible_ids(args[2], depth);
  case WF_OP_ADD:
  case WF_OP_SUB:
  case WF_OP_MUL:
  case WF_OP_AND:
  case WF_OP_OR:
  case WF_OP_XOR: return combine_ids(id->code, possible_ids(args[0], depth), possible_ids(args[1], depth));
  case WF_OP_UREM:
    if (!wf_is_constant(args[1]) || !args[1]->number) return ALL_IDS;
    return (uint32_t)wf_low_mask((unsigned)WF_MIN(args[1]->number, WF_BARRIER_IDS));
  case WF_OP_PHI:
    if (id->block->predecessors.count > 4) return ALL_IDS;
    for (uint32_t i = 0; i < id->block->predecessors.count; ++i) bits |= possible_ids(id->incoming[i], depth);
    return bits;
  default: return ALL_IDS;
  }
}

static uint32_t ids_of(const wf_planner *planner, const wf_op *barrier) {
  const uint64_t *ids = wf_values_by_thread(planner->terrain.all, barrier->args[WF_ADDRESS]);
  const wf_thread_set *threads = &wf_audience_of(planner->terrain.all, barrier->block)->threads;
  uint32_t bits = ids ? 0 : possible_ids(barrier->args[WF_ADDRESS], MAX_ID_DEPTH);
  for (uint32_t t = 0; ids && t < WF_MAX_BLOCK_THREADS; ++t)
    if (wf_has_thread(threads, t)) bits |= 1U << ids[t] % WF_BARRIER_IDS;
  return bits;
}

static struct wf_barrier_ids *ids_in_use(wf_planner *planner) {
  if (planner->ids) return planner->ids;
  struct wf_barrier_ids *ids = planner->ids = WF_NEW(planner->arena, struct wf_barrier_ids);
  WF_EACH (entry, planner->program->ops) {
    wf_op *op = *entry;
    ids->has_exit |= op->code == WF_OP_EXIT;
    if (op->flags & WF_MAY_SYNCHRONISE) ids->used = ALL_IDS;
    if (op->code != WF_OP_BARRIER || op->flags & WF_INSERTED) continue;
    uint32_t bits = ids_of(planner, op);
    ids->used |= bits;
    ids->has_block_barrier |= !op->args[WF_COUNT] && bits == 1;
    if (!op->args[WF_COUNT]) continue;
    ids->counted |= bits;
    WF_PUSH(planner->arena, ids->barriers, op);
  }
  return ids;
}

// The lowest run of `count` free ids. Id 0 is left to barriers of the whole block.
static int find_free_ids(const struct wf_barrier_ids *ids, uint32_t count) {
  for (uint32_t id = 1; id + count <= WF_BARRIER_IDS; ++id)
    if (!(ids->used >> id & wf_low_mask(count))) return (int)id;
  return -1;
}

static int claim_ids(wf_planner *planner, role who, uint32_t count, bool claims) {
  struct wf_barrier_ids *ids = ids_in_use(planner);
  WF_EACH (known, ids->claims)
    if (memcmp(&known->who, &who, sizeof who) == 0) return (int)known->id;
  int id = find_free_ids(ids, count);
  if (id < 0 || !claims) return id;
  ids->used |= (uint32_t)wf_low_mask(count) << id;
  WF_PUSH(planner->arena, ids->claims, (claim){who, (uint32_t)id});
  return id;
}

int wf_block_barrier_id(wf_planner *planner) {
  const struct wf_barrier_ids *ids = ids_in_use(planner);
  return ids->counted & 1 ? claim_ids(planner, (role){0}, 1, true) : 0;
}

static bool find_role(const wf_audience *audience, role *who) {
  if (!audience->exact || audience->role_level <= WF_LEVEL_WARP) return false;
  uint32_t first = 0, end = 0;
  while (first < WF_MAX_WARPS && !audience->threads.lanes[first]) ++first;
  for (end = first; end < WF_MAX_WARPS && audience->threads.lanes[end] == UINT32_MAX;) ++end;
  for (uint32_t warp = end; warp < WF_MAX_WARPS; ++warp)
    if (audience->threads.lanes[warp]) return false;
  *who = (role){first * WF_WARP_SIZE, end * WF_WARP_SIZE, (end - first) * WF_WARP_SIZE};
  uint32_t together = 1U << audience->role_level;
  if (first == end || who->first / together == (who->end - 1) / together) return first != end;
  who->group = together;
  return who->first % together == 0 && who->end % together == 0;
}

// The id is `id` for the role's first group, and counts up from there. The sum's `number` is the number of
// groups.
static wf_op *draft(wf_planner *planner, role who, uint32_t id, wf_op *count) {
  wf_op *op = wf_draft_op(planner, WF_OP_BARRIER, WF_BARRIER_SYNC, WF_ALIGNED),
        *number = wf_draft_constant(planner, id);
  if (who.end - who.first > who.group) {
    wf_op *index = wf_draft_immediate(planner, WF_OP_SUB, wf_draft_special(planner, WF_THREAD_X), who.first);
    number = wf_draft_binary(planner, WF_OP_ADD, number,
                             wf_draft_immediate(planner, WF_OP_UDIV, index, who.group));
    number->number = (who.end - who.first) / who.group;
  }
  op->args[WF_ADDRESS] = number;
  op->args[WF_COUNT] = count;
  return op;
}

// Whether a user's barrier joins groups of the role and no one else, under ids that count up.
static bool serves(const wf_planner *planner, const wf_op *barrier, role *who) {
  const wf_audience *audience = wf_audience_of(planner->terrain.all, barrier->block);
  const uint64_t *ids = wf_values_by_thread(planner->terrain.all, barrier->args[WF_ADDRESS]);
  const uint64_t *counts = wf_values_by_thread(planner->terrain.all, barrier->args[WF_COUNT]);
  role theirs;
  if (barrier->variant != WF_BARRIER_SYNC || barrier->guard || !ids || !counts ||
      !find_role(audience, &theirs))
    return false;
  uint64_t count = counts[who->first];
  // The last role is often `else`, which the launch ends and the branch does not.
  bool open_ended = who->end == wf_volume(planner->terrain.all->block) && who->group == who->end - who->first;
  bool one_id = ids[who->first] == ids[who->end - 1];
  if (theirs.first != who->first || theirs.end != who->end || !count ||
      count > WF_MIN(who->group, theirs.group))
    return false;
  if (one_id && count != who->end - who->first && !open_ended) return false;
  for (uint32_t t = who->first; t < who->end; ++t)
    if (counts[t] != count || ids[t] != ids[who->first] + (one_id ? 0 : (t - who->first) / count))
      return false;
  *who = (role){who->first, one_id ? who->first + (uint32_t)count : who->end, (uint32_t)count};
  return true;
}

// A count says nothing of the launch unless the threads that come to `place` are sure to run that barrier
// too.
static bool vouches(wf_planner *planner, const wf_op *barrier, const wf_op *place) {
  const wf_flow *flow = &planner->facts->flow;
  if (wf_post_dominates(flow, barrier->block, place->block)) return true;
  if (ids_in_use(planner)->has_exit) return false;
  return planner->terrain.all->shape_is_known || wf_dominates(flow, barrier->block, place->block);
}

// Its ids can be shared unless they also serve other threads, or an arrival that does not wait.
static bool can_share(wf_planner *planner, const wf_op *barrier, role who) {
  uint32_t own = ids_of(planner, barrier);
  WF_EACH (other, ids_in_use(planner)->barriers) {
    role same = who;
    if (ids_of(planner, *other) & own && (!serves(planner, *other, &same) || ids_of(planner, *other) != own))
      return false;
  }
  return !(own & 1 && ids_in_use(planner)->has_block_barrier);
}

// min(end, the block's size in whole warps) - first
static wf_op *count_at_run_time(wf_planner *planner, role who) {
  wf_op *size =
      wf_draft_immediate(planner, WF_OP_ADD, wf_draft_special(planner, WF_BLOCK_SIZE_X), WF_WARP_SIZE - 1);
  size = wf_draft_immediate(planner, WF_OP_AND, size, -(uint64_t)WF_WARP_SIZE);
  return wf_draft_immediate(planner, WF_OP_SUB, wf_draft_immediate(planner, WF_OP_UMIN, size, who.end),
                            who.first);
}

wf_op *wf_draft_role_barrier(wf_planner *planner, const wf_op *place, bool claims) {
  const wf_uniformity *all = planner->terrain.all;
  role who;
  // An exited warp does not lower a barrier's count.
  if (!find_role(wf_audience_of(all, place->block), &who) || all->block[1] * all->block[2] > 1) return NULL;
  role counted = {0};
  WF_EACH (barrier, ids_in_use(planner)->barriers) {
    role served = who;
    if (!serves(planner, *barrier, &served) || !vouches(planner, *barrier, place)) continue;
    counted = served;
    uint32_t id = (uint32_t)wf_values_by_thread(all, (*barrier)->args[WF_ADDRESS])[who.first];
    if (can_share(planner, *barrier, who))
      return draft(planner, served, id, wf_draft_constant(planner, served.group));
  }
  bool certain = counted.group || all->shape_is_known;
  if (counted.group) who = counted;
  if (ids_in_use(planner)->has_exit || (!certain && who.group != who.end - who.first)) return NULL;
  int id = claim_ids(planner, who, (who.end - who.first) / who.group, claims);
  if (id < 0) return NULL;
  return draft(planner, who, (uint32_t)id,
               certain ? wf_draft_constant(planner, who.group) : count_at_run_time(planner, who));
}
