// Warp, block and cluster barriers. Threads arrive at the last two a warp at a time.
#include "ops/ops.h"

static void meet_warp_barrier(ex_warp *warp, uint32_t lanes) {
  ex_knowledge news = {0};
  for (uint32_t rest = lanes; rest; rest &= rest - 1) ex_release(ex_leader(warp, rest), &news);
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_acquire(ex_leader(warp, rest), &news);
    ++ex_leader(warp, rest)->tallies[EX_WARP_BARRIERS];
  }
  ex_forget(warp->threads->machine, &news);
}

// The operands are `id, count` or, for a reduction, `result, id, count, vote`. The count is optional.
static uint32_t id_of(ex_thread *t) { return ex_u32(t, ex_has(t, EX_RED)); }

static uint32_t count_of(ex_thread *t) {
  if (!ex_has(t, EX_RED)) return ex_u32(t, 1);
  return t->now->operands.size == 4 ? ex_u32(t, 2) : 0;
}

static void check_operands(ex_thread *t, ex_thread *leader) {
  if (id_of(t) >= EX_BARRIER_IDS) ex_stop(t, EX_BARRIER, "there is no barrier %u", id_of(t));
  if (count_of(t) % EX_LANES || (!count_of(t) && ex_has(t, EX_ARRIVE)))
    ex_stop(t, EX_BARRIER, "the count %u is not a number of whole warps", count_of(t));
  if (id_of(t) != id_of(leader) || count_of(t) != count_of(leader) ||
      ex_has(t, EX_ARRIVE) != ex_has(leader, EX_ARRIVE))
    ex_stop(t, EX_BARRIER, "thread %u of its warp is at another barrier", leader->index);
}

static void check_against_first_arrival(ex_thread *t, const ex_barrier *barrier) {
  const uint32_t all = (t->machine->block_size + EX_LANES - 1) / EX_LANES, warps = count_of(t) / EX_LANES;
  const bool *first_has = barrier->first->form->has;
  // With a count, a warp that has arrived may go on to wait, and counts again.
  if (barrier->arrived >> t->index / EX_LANES & 1 && (!warps || ex_has(t, EX_ARRIVE)))
    ex_stop(t, EX_BARRIER, "its warp arrives twice at barrier %u", id_of(t));
  if ((warps ? warps : all) != (barrier->expected_warps ? barrier->expected_warps : all))
    ex_stop(t, EX_BARRIER, "barrier %u is in use with another count", id_of(t));
  if (first_has[EX_RED] != ex_has(t, EX_RED))
    ex_stop(t, EX_BARRIER, "barrier %u mixes a reduction with a plain arrival", id_of(t));
  // With a count, experts put aligned barriers under warp-uniform branches.
  if (!warps && barrier->first != t->now && (first_has[EX_ALIGNED] || ex_has(t, EX_ALIGNED)))
    ex_stop(t, EX_BARRIER,
            "an aligned barrier needs the whole block, but another warp is at line %u of the PTX",
            barrier->first->ptx_line);
}

static void arrive(ex_thread *t, ex_barrier *barrier) {
  ex_release(t, &barrier->news);
  ++t->tallies[count_of(t) ? EX_NAMED_BARRIERS : EX_BLOCK_BARRIERS];
  ++barrier->voters;
  if (ex_has(t, EX_RED)) barrier->votes += ex_u32(t, t->now->operands.size - 1) & 1;
  if (!ex_has(t, EX_ARRIVE)) t->state = EX_AT_BARRIER;
}

static void meet_block_barrier(ex_warp *warp, uint32_t lanes) {
  ex_thread *leader = ex_leader(warp, lanes);
  for (uint32_t rest = lanes; rest; rest &= rest - 1) check_operands(ex_leader(warp, rest), leader);
  ex_barrier *barrier = &leader->block->barriers[id_of(leader)];
  if (barrier->first)
    check_against_first_arrival(leader, barrier);
  else
    *barrier = (ex_barrier){.first = leader->now, .expected_warps = count_of(leader) / EX_LANES};
  for (uint32_t rest = lanes; rest; rest &= rest - 1) arrive(ex_leader(warp, rest), barrier);
  ++barrier->arrivals;
  barrier->arrived |= 1U << leader->index / EX_LANES;
  if (!ex_has(leader, EX_ARRIVE)) barrier->waiting |= 1U << leader->index / EX_LANES;
  ex_settle_barrier(leader->block, barrier);
}

static void meet_cluster_arrive(ex_warp *warp, uint32_t lanes) {
  ex_cluster *cluster = warp->threads->block->cluster;
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *t = ex_leader(warp, rest);
    if (t->cluster_round) ex_stop(t, EX_BARRIER, "arrives at the cluster barrier again without waiting");
    t->cluster_round = cluster->rounds + 1;
    ++t->tallies[EX_CLUSTER_BARRIERS];
    ++cluster->arrived;
    if (ex_has(t, EX_RELAXED))
      ex_signal(t, &cluster->gathering, EX_SCOPE_CLUSTER);
    else
      ex_release(t, &cluster->gathering);
  }
  ex_settle_cluster(warp->threads->machine, cluster);
}

static void meet_cluster_wait(ex_warp *warp, uint32_t lanes) {
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *t = ex_leader(warp, rest);
    if (!t->cluster_round) ex_stop(t, EX_BARRIER, "waits at the cluster barrier without having arrived");
    if (t->cluster_round <= t->block->cluster->rounds)
      ex_pass_cluster_barrier(t);
    else
      t->state = EX_AT_CLUSTER;
  }
}

const ex_opcode EX_BARRIER_OPS[] = {
    {"bar.warp.sync", ex_meet_by_last_operand, meet_warp_barrier},
    {"bar", ex_meet_whole_warp, meet_block_barrier},
    {"barrier", ex_meet_whole_warp, meet_block_barrier},
    {"barrier.cluster.arrive", ex_meet_whole_warp, meet_cluster_arrive},
    {"barrier.cluster.wait", ex_meet_whole_warp, meet_cluster_wait},
    {0},
};
