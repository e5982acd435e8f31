// Whether a hazard that the samples show within a warp stays there. If not, a warp barrier would leave it
// half mended. The answer rests on the launches in the file, or else holds for every block that the facts
// allow.
#include "repair/planner.h"

#include "prove/prover.h"

typedef WF_VEC(wf_proof) proofs;

static void add_proof(const wf_planner *planner, proofs *all, const wf_object *object,
                      const unsigned block[3]) {
  if (block[0] ? wf_volume(block) <= WF_WARP_SIZE : wf_max_threads(planner->program) <= WF_WARP_SIZE) return;
  wf_claim claim = {.block = {block[0], block[1], block[2]}, .trusts_subscripts = true};
  wf_set_add(&claim.objects, object);
  WF_PUSH(planner->arena, *all, wf_prove(planner->arena, planner->facts, &claim));
  planner->plan->survey->steps += WF_LAST(*all).steps;
}

static const proofs *proofs_for(const wf_planner *planner, const wf_object *object) {
  proofs *all = wf_map_find(planner->warp_proofs, object);
  if (all) return all;
  all = WF_NEW(planner->arena, proofs);
  wf_map_link(planner->arena, planner->warp_proofs, object, all);
  const wf_annotations *stated = &planner->program->annotations;
  bool are_known = stated->launches.count && !stated->block[0];
  WF_EACH (launch, stated->launches) are_known &= wf_volume(launch->block) != 0;
  if (!are_known) add_proof(planner, all, object, stated->block);
  WF_EACH (launch, stated->launches) {
    bool is_new = are_known;
    for (const wf_known_launch *other = stated->launches.at; other < launch; ++other)
      is_new &= memcmp(other->block, launch->block, sizeof launch->block) != 0;
    if (is_new) add_proof(planner, all, object, launch->block);
  }
  return all;
}

// The plugin makes this race itself, so only facts may narrow its barrier.
static bool overlap_stays_in_warp(const wf_planner *planner, const wf_hazard *hazard) {
  const uint64_t *offsets = planner->plan->survey->pool_offsets;
  wf_proof *proof = wf_map_find(planner->warp_proofs, offsets);
  if (!proof) {
    proof = WF_NEW(planner->arena, wf_proof);
    *proof =
        wf_prove(planner->arena, planner->facts,
                 &(wf_claim){.objects = planner->facts->in_space[WF_SPACE_SHARED], .pool_offsets = offsets});
    wf_map_link(planner->arena, planner->warp_proofs, offsets, proof);
  }
  return wf_is_within_warp(proof, hazard->first.op, hazard->second.op);
}

// As in `if (warp == 2) { ... }`.
static bool are_in_one_warps_role(const wf_planner *planner, const wf_op *a, const wf_op *b) {
  const wf_thread_set both = wf_union_of(&wf_audience_of(planner->terrain.all, a->block)->threads,
                                         &wf_audience_of(planner->terrain.all, b->block)->threads);
  unsigned warps = 0;
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) warps += both.lanes[warp] != 0;
  return warps == 1;
}

bool wf_stays_in_warp(const wf_planner *planner, const wf_hazard *hazard) {
  if (hazard->scope != WF_SCOPE_WARP || !hazard->first.op || !hazard->second.op) return false;
  // A warp reaches only its own lanes of tensor memory, and a relay is one lane that signals for its warp.
  if (hazard->traits & WF_TRAIT_RELAYED || hazard->first.object->space == WF_SPACE_TENSOR) return true;
  if (are_in_one_warps_role(planner, hazard->first.op, hazard->second.op)) return true;
  if (hazard->first.object != hazard->second.object) return overlap_stays_in_warp(planner, hazard);
  const proofs *all = proofs_for(planner, hazard->first.object);
  WF_EACH (proof, *all)
    if (!wf_is_within_warp(proof, hazard->first.op, hazard->second.op)) return false;
  return true;
}
