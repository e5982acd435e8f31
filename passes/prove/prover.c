// Abstract interpretation of one block, in the domain of analysis/affine/.
//
//   tile[t] = in[t];            pending: write at 4 t
//   __syncthreads();            every thread is proved to come here, so nothing is pending
//   x = tile[63 - t];           pending: read at 252 - 4 t
//   tile[t] = x;                threads 0 and 63 meet: the pair stays open
//
// It presumes that accesses stay inside their objects. A load that all threads make from one place is taken
// to give them one value, which holds by induction up to the first race.
#include "prove/state.h"

// Beyond the first few pairs, those that an argument moves are searched for as long as that stays cheap.
enum { SURE_WITNESSES = 12, MAX_WITNESSES = 64, WITNESS_STEPS = 1 << 17 };

static bool is_moved_by_argument(const wf_facts *facts, const wf_open_pair *pair) {
  return (wf_depends(facts, pair->first->args[WF_ADDRESS]) |
          wf_depends(facts, pair->second->args[WF_ADDRESS])) &
         WF_ON_ARGUMENT;
}

static void find_witnesses(wf_prover *prover) {
  const uint64_t limit = prover->domain.steps + WITNESS_STEPS;
  for (uint32_t i = 0; i < WF_MIN(prover->proof.open.count, MAX_WITNESSES); ++i) {
    wf_open_pair *pair = &prover->proof.open.at[i];
    if (i >= SURE_WITNESSES && (prover->domain.steps > limit || !is_moved_by_argument(prover->facts, pair)))
      continue;
    if (pair->crosses_warps) pair->witness = wf_find_witness(prover, &prover->suspects.at[i], true);
    if (!pair->witness) pair->witness = wf_find_witness(prover, &prover->suspects.at[i], false);
  }
}

static bool are_only_stores_open(const wf_proof *proof) {
  WF_EACH (pair, proof->open)
    if (pair->first->code != WF_OP_STORE || pair->second->code != WF_OP_STORE) return false;
  return proof->open.count && !proof->obstacle;
}

// Whether each axis is stated, or read, or one thread long in all of the file's launches.
static bool has_certain_axes(const wf_program *program) {
  const wf_annotations *stated = &program->annotations;
  for (unsigned axis = 0; axis < 3 && !stated->block[0]; ++axis) {
    if (wf_reads_special(program, WF_THREAD_X + axis)) continue;
    if (!stated->launches.count) return false;
    WF_EACH (launch, stated->launches)
      if (launch->block[axis] != 1) return false;
  }
  return true;
}

wf_proof wf_prove(wf_arena *arena, const wf_facts *facts, const wf_claim *claim) {
  uint32_t threads = claim->block[0] ? wf_volume(claim->block) : wf_max_threads(facts->program);
  // Along an axis that is never read, threads repeat each other's accesses, which an overlap would turn into
  // a race.
  if (claim->pool_offsets && !has_certain_axes(facts->program))
    return (wf_proof){.obstacle = "the block may have an axis that is never read"};
  bool follows_values = false;
  for (uint64_t steps = 0;;) {
    wf_arena scratch = {0};
    wf_prover prover = {.domain = {.arena = &scratch, .threads = threads, .steps = steps},
                        .results = arena,
                        .facts = facts,
                        .claim = claim,
                        .relevance = wf_find_relevance(&scratch, facts, &claim->objects, follows_values),
                        .values = WF_NEW_ARRAY(&scratch, const wf_form *, facts->program->ops.count),
                        .stale_from = WF_NEVER};
    wf_walk_program(&prover);
    if (prover.relevance.reaches_peers) prover.proof.obstacle = "other blocks reach its shared memory";
    if (prover.relevance.loses_track)
      prover.proof.obstacle = "a shared address is not followed to all its uses";
    // What is stored is worked out only if nothing else stands in the way.
    bool wants_values = !follows_values && !claim->pool_offsets && are_only_stores_open(&prover.proof);
    bool is_final = !prover.fewer_threads && !wants_values;
    if (is_final && claim->wants_witnesses) find_witnesses(&prover);
    wf_arena_free(&scratch);
    steps = prover.proof.steps = prover.domain.steps;
    if (is_final) return prover.proof;
    if (prover.fewer_threads) threads = prover.fewer_threads;
    follows_values |= wants_values;
  }
}

bool wf_is_within_warp(const wf_proof *proof, const wf_op *a, const wf_op *b) {
  uint64_t position = wf_map_get(&proof->index, wf_pair_key(a, b));
  return !proof->obstacle && (!position || !proof->open.at[position - 1].crosses_warps);
}
