// Leaving a claim out is always safe, so only those that are the largest for some sample launch are kept.
#include "dynamic/lower_bounds.h"

#include "dynamic/formula_output.h"
#include "support/hardware.h"
#include "support/math.h"

// After the samples come copies of the first few, with dynamic memory moved by whole periods.
enum { SAMPLES = 160, MOVED = 48 };

typedef struct candidate {
  const wf_formula *claim;
  const int64_t *values;
} candidate;

// A launch like those of real programs.
static int64_t sample_leaf(const wf_formula *leaf, uint32_t index) {
  const uint64_t random = wf_mix2(index % SAMPLES, leaf->id), scale = random >> 60;
  switch (leaf->step.operation) {
  case WARPFENCE_NEED_STATIC:
    return (int64_t)((random % 64 * 16) + (index / SAMPLES * (1 + scale) * WF_ADDRESS_PERIOD));
  case WARPFENCE_NEED_BLOCK:
    if (leaf->step.value || scale < 4)
      return WF_MIN(leaf->high, 1 + (int64_t)(random % (leaf->step.value ? 8 : 64)));
    return WF_MIN(leaf->high, WF_WARP_SIZE * (1 + (int64_t)(random % WF_WARP_SIZE)));
  default: return WF_MAX(leaf->low, (int64_t)((random % (2ULL << scale)) & (uint64_t)leaf->high));
  }
}

// A claim that changes with the base's high bits is about something else than an offset.
static bool is_offset(const int64_t *values) {
  for (unsigned i = 0; i < MOVED; ++i)
    if (values[i] > 0 && values[i] != values[SAMPLES + i]) return false;
  return true;
}

static unsigned wins_of(const candidate *c, const int64_t *unmet) {
  unsigned wins = 0;
  for (unsigned i = 0; i < SAMPLES; ++i) wins += unmet[i] > 0 && c->values[i] == unmet[i];
  return wins;
}

const wf_formula *wf_strongest_claims(wf_formulas *set, const wf_formula *const *claims, uint32_t count) {
  wf_valuation valuation = {set->arena, SAMPLES + MOVED, sample_leaf, {0}};
  WF_VEC(candidate) candidates = {0};
  int64_t unmet[SAMPLES] = {0}; // the largest claim, until one that makes it is chosen
  for (uint32_t k = 0; k < count; ++k) {
    const int64_t *values = wf_formula_values(&valuation, claims[k]);
    if (!is_offset(values)) continue;
    WF_PUSH(set->arena, candidates, (candidate){claims[k], values});
    for (unsigned i = 0; i < SAMPLES; ++i) unmet[i] = WF_MAX(unmet[i], values[i]);
  }
  for (const wf_formula *need = NULL;;) {
    const candidate *chosen = NULL;
    unsigned most = 0;
    WF_EACH (c, candidates) {
      const unsigned wins = wins_of(c, unmet);
      if (wins > most || (chosen && wins == most && c->claim->depth < chosen->claim->depth)) chosen = c;
      most = WF_MAX(most, wins);
    }
    if (!chosen) return need;
    const wf_formula *more = need ? wf_apply(set, WARPFENCE_NEED_MAX, need, chosen->claim) : chosen->claim;
    if (more && wf_formula_steps(set->arena, more).count <= WARPFENCE_NEED_MAX_STEPS) need = more;
    for (unsigned i = 0; i < SAMPLES; ++i)
      if (chosen->values[i] == unmet[i]) unmet[i] = 0;
  }
}
