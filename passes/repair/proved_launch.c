// The launches in which a new wait is made. Its proof takes the threads and the cluster of a sample. Where no
// fact says that every launch has them, the wait tests that itself, and any other launch runs as written:
//
//   if ((cluster_size() == 2 || cluster_size() == 4) && blockDim.x > 64) wait(&full[slot], turn);
#include "repair/ring.h"

#include "sample/clusters.h"
#include "support/math.h"

enum { LARGEST_PORTABLE_CLUSTER = 8 };

static bool reads_cluster_size(const wf_program *program) {
  bool reads = wf_reads_special(program, WF_CLUSTER_SIZE);
  for (unsigned axis = 0; axis < 3; ++axis) reads |= wf_reads_special(program, WF_CLUSTER_SIZE_X + axis);
  return reads;
}

// What inputs decide as well is unknown to the proof in every cluster.
static bool takes_sampled_value(const wf_facts *facts, unsigned of_cluster, const wf_op *value) {
  const unsigned depends = wf_depends(facts, value);
  return depends & of_cluster && !(depends & WF_ON_INPUT);
}

static bool is_chosen_by(const wf_facts *facts, unsigned of_cluster, const wf_block *block) {
  WF_EACH (branch, wf_flow_of(&facts->flow, block)->controllers)
    if (takes_sampled_value(facts, of_cluster, wf_terminator(*branch)->args[WF_VALUE])) return true;
  return false;
}

static bool varies_with(const wf_facts *facts, unsigned of_cluster, const wf_op *op) {
  const wf_op *place = op->code == WF_OP_BARRIER ? op->args[WF_ADDRESS] : op->args[WF_MBARRIER];
  const unsigned depends = wf_depends(facts, place) | wf_depends(facts, op->args[WF_COUNT]) |
                           wf_depends(facts, op->args[WF_VALUE]) | wf_depends(facts, op->guard);
  return depends & of_cluster || is_chosen_by(facts, of_cluster, op->block);
}

// Whether the cluster may decide who waits, who signals, or who holds the signallers back.
static bool rests_on_cluster(const wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                             const wf_ops *waits) {
  const wf_facts *facts = planner->facts;
  const unsigned of_cluster = WF_ON_RANK | (reads_cluster_size(planner->program) ? WF_ON_SHAPE : 0);
  if (!planner->slice->uses_cluster || planner->program->annotations.cluster[0]) return false;
  WF_EACH (wait, *waits)
    if (is_chosen_by(facts, of_cluster, (*wait)->block)) return true;
  WF_EACH (use, protocol->uses)
    if ((use->op->block->loop || wf_rings_meet(use->ring, ring)) &&
        (use->is_remote || varies_with(facts, of_cluster, use->op)))
      return true;
  for (uint32_t id = 0; id < facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    if (op->code == WF_OP_BARRIER && varies_with(facts, of_cluster, op)) return true;
  }
  return false;
}

static wf_op *draft_both(wf_planner *planner, wf_op *known, wf_op *test) {
  return known ? wf_draft_binary(planner, WF_OP_AND, known, test) : test;
}

static wf_op *draft_size(wf_planner *planner, unsigned special) {
  return wf_draft_op(planner, WF_OP_SPECIAL, special, 0);
}

static wf_op *draft_same_shape(wf_planner *planner, const unsigned cluster[3]) {
  wf_op *test =
      wf_draft_immediate(planner, WF_OP_EQ, draft_size(planner, WF_CLUSTER_SIZE), wf_volume(cluster));
  for (unsigned axis = 0; axis < 3; ++axis)
    if (cluster[axis] > 1)
      test = draft_both(planner, test,
                        wf_draft_immediate(planner, WF_OP_EQ, draft_size(planner, WF_CLUSTER_SIZE_X + axis),
                                           cluster[axis]));
  return test;
}

static wf_op *draft_row_of(wf_planner *planner, unsigned axis, uint32_t sizes) {
  wf_op *size = draft_size(planner, WF_CLUSTER_SIZE),
        *bit = wf_draft_binary(planner, WF_OP_SHL, wf_draft_constant(planner, 1), size);
  return draft_both(
      planner, wf_draft_binary(planner, WF_OP_EQ, size, draft_size(planner, WF_CLUSTER_SIZE_X + axis)),
      wf_draft_binary(planner, WF_OP_EQ, bit, wf_draft_immediate(planner, WF_OP_AND, bit, sizes)));
}

// The proof and the runs once more, in a row of `size` blocks.
static bool holds_in_row(wf_planner *planner, const wf_repair *repair, wf_ring ring, uint32_t least_threads,
                         unsigned size) {
  unsigned cluster[3] = {1, 1, 1};
  cluster[wf_cluster_axis(planner->slice)] = size;
  const wf_protocol *protocol = wf_protocol_in(planner, cluster);
  uint32_t least_there = 0;
  return wf_is_all_rehearsed(planner, protocol) &&
         wf_ends_a_phase_for_each(planner, protocol, ring, &repair->ops, &least_there) &&
         least_there <= least_threads && wf_rehearse_wait(planner, repair, ring, cluster);
}

// A kernel may be written for clusters of any size, so the others are tried until one fails.
static uint32_t find_row_sizes(wf_planner *planner, const wf_repair *repair, wf_ring ring,
                               uint32_t least_threads, unsigned sampled) {
  uint32_t sizes = 1U << sampled;
  for (unsigned size = sampled / 2; size && holds_in_row(planner, repair, ring, least_threads, size);
       size /= 2)
    sizes |= 1U << size;
  for (unsigned size = sampled * 2;
       size <= LARGEST_PORTABLE_CLUSTER && holds_in_row(planner, repair, ring, least_threads, size);
       size *= 2)
    sizes |= 1U << size;
  return sizes;
}

void wf_keep_to_proved_launches(wf_planner *planner, const wf_protocol *protocol, wf_ring ring,
                                uint32_t least_threads, wf_repair *repair) {
  const wf_crews *crews = protocol->crews;
  wf_op *test = NULL;
  if (rests_on_cluster(planner, protocol, ring, &repair->ops)) {
    const unsigned axis = wf_cluster_axis(planner->slice);
    const uint32_t sampled = 1U << crews->ranks;
    const bool is_row = ring.object && crews->cluster[axis] == crews->ranks;
    repair->cluster_sizes =
        is_row ? find_row_sizes(planner, repair, ring, least_threads, crews->ranks) : sampled;
    test = repair->cluster_sizes == sampled ? draft_same_shape(planner, crews->cluster)
                                            : draft_row_of(planner, axis, repair->cluster_sizes);
  }
  if (least_threads)
    test = draft_both(planner, test,
                      wf_draft_binary(planner, WF_OP_ULE, wf_draft_constant(planner, least_threads),
                                      wf_draft_special(planner, WF_BLOCK_SIZE_X)));
  WF_EACH (wait, repair->ops) (*wait)->guard = test;
}
