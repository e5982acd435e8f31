#include "detect/hazard.h"

#include "support/math.h"

static uint64_t id_of(const wf_op *op) { return op ? op->id + 1 : 0; }

uint64_t wf_hazard_pair(const wf_hazard *hazard) {
  uint64_t kind = (uint64_t)hazard->lack << 2 | (hazard->traits & WF_TRAIT_SELF ? 2 : 0) |
                  (hazard->scope == WF_SCOPE_GRID);
  return wf_mix2(id_of(hazard->first.op) << 32 | id_of(hazard->second.op), kind) >> 1;
}

void wf_add_pairs(wf_arena *arena, wf_pairs *pairs, const wf_hazards *hazards) {
  WF_EACH (hazard, hazards->list) *wf_map_slot(arena, &pairs->members, wf_hazard_pair(hazard)) = 1;
}

wf_pairs wf_pairs_of(wf_arena *arena, const wf_hazards *hazards) {
  wf_pairs pairs = {0};
  wf_add_pairs(arena, &pairs, hazards);
  return pairs;
}

bool wf_has_pair(const wf_pairs *pairs, const wf_hazard *hazard) {
  return wf_map_get(&pairs->members, wf_hazard_pair(hazard));
}

bool wf_has_all_pairs(const wf_pairs *pairs, const wf_hazards *hazards) {
  WF_EACH (hazard, hazards->list)
    if (!wf_has_pair(pairs, hazard)) return false;
  return true;
}

static uint64_t key_of(const wf_hazard *hazard) {
  uint64_t place = wf_mix2(id_of(hazard->from) << 32 | id_of(hazard->until),
                           hazard->carrier ? hazard->carrier->id + 1 : 0);
  uint64_t objects = (uint64_t)hazard->first.object->id << 32 | hazard->second.object->id;
  return wf_mix2(wf_mix2(wf_hazard_pair(hazard), place), objects) >> 1;
}

static int64_t shift_of(const wf_hazard *hazard) {
  return (int64_t)hazard->second.thread - hazard->first.thread;
}

static bool involves_first_warp(const wf_hazard *hazard) {
  return WF_MIN(wf_local_thread(hazard, &hazard->first), wf_local_thread(hazard, &hazard->second)) <
         WF_WARP_SIZE;
}

bool wf_overwrites_clearing(const wf_hazard *hazard) {
  const wf_op *first = hazard->first.op, *second = hazard->second.op;
  return first && second && hazard->first.writes && hazard->second.writes &&
         wf_is_constant(first->args[WF_VALUE]) && !wf_is_constant(second->args[WF_VALUE]);
}

// An array that runs into the next meets that one's first warp, and its own first warp is never met. If the
// two have different shares for each warp, later warps overtake each other, which says nothing.
static bool is_reversed(const wf_hazard *known, const wf_hazard *hazard) {
  bool may_overtake = hazard->first.object->dynamic && !wf_overwrites_clearing(hazard) &&
                      !involves_first_warp(hazard) && involves_first_warp(known);
  return (shift_of(known) < 0) != (shift_of(hazard) < 0) && !may_overtake;
}

void wf_add_hazard(wf_arena *arena, wf_hazards *hazards, const wf_hazard *hazard) {
  // These hold only if they hold for every pair of threads; the others if they hold for any.
  static const uint32_t OF_ALL = WF_TRAIT_POSSIBLE | WF_TRAIT_TWO_LOADED | WF_TRAIT_GUESSED |
                                 WF_TRAIT_SOURCED | WF_TRAIT_BETWEEN_ARRAYS | WF_TRAIT_FORCED |
                                 WF_TRAIT_DISTANT | WF_TRAIT_SINGLED_OUT;
  uint64_t *slot = wf_map_slot(arena, &hazards->index, key_of(hazard));
  if (!*slot) {
    WF_PUSH(arena, hazards->list, *hazard);
    *slot = hazards->list.count;
    ++hazards->changes;
    return;
  }
  wf_hazard *known = &hazards->list.at[*slot - 1];
  uint32_t traits = ((known->traits | hazard->traits) & ~OF_ALL) | (known->traits & hazard->traits & OF_ALL);
  uint32_t pending = WF_MIN(known->pending, hazard->pending);
  if (is_reversed(known, hazard) || shift_of(hazard) % WF_WARP_SIZE) traits |= WF_TRAIT_UNEVEN;
  const bool is_worse = traits & WF_TRAIT_SELF ? hazard->scope < known->scope : hazard->scope > known->scope;
  hazards->changes += is_worse || (traits ^ known->traits) & ~WF_TRAIT_UNEVEN || pending != known->pending;
  if (is_worse) *known = *hazard;
  known->traits = traits;
  known->pending = pending;
}
