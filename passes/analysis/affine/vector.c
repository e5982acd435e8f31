#include "analysis/affine/vector.h"

#include "support/math.h"

#include <assert.h>
#include <stdlib.h>

static const wf_lanes *add_lanes(wf_domain *domain, const int64_t *values, uint32_t threads) {
  wf_lanes *lanes = wf_alloc(domain->arena, sizeof *lanes + threads * sizeof *values);
  *lanes = (wf_lanes){.id = ++domain->next_id, .level = WF_LEVEL_BLOCK};
  for (uint32_t t = 1; t < threads; ++t) {
    int64_t value = lanes->at[t] = values[t] - values[0];
    if (value == lanes->at[t - 1]) continue;
    lanes->low = WF_MIN(lanes->low, value);
    lanes->high = WF_MAX(lanes->high, value);
    lanes->level = (uint8_t)WF_MIN(lanes->level, __builtin_ctz(t));
    if (lanes->divisor != 1) lanes->divisor = wf_gcd((uint64_t)llabs(value), lanes->divisor);
  }
  domain->steps += 2ULL * domain->threads;
  return lanes;
}

static bool has_values(const wf_lanes *lanes, const int64_t *values, uint32_t count) {
  int64_t differences = 0;
  for (uint32_t t = 0; t < count; ++t) differences |= lanes->at[t] ^ (values[t] - values[0]);
  return !differences;
}

wf_vector wf_vector_of(wf_domain *domain, const int64_t *values) {
  const uint32_t threads = domain->threads;
  uint64_t key = 0, any = 0;
  for (uint32_t t = 0; t < threads; ++t) {
    key = (key ^ key >> 32) * 0x9E3779B97F4A7C15ULL + (uint64_t)(values[t] - values[0]);
    any |= (uint64_t)(values[t] - values[0]);
  }
  domain->steps += domain->threads;
  if (!any) return (wf_vector){NULL, values[0]};
  uint64_t *slot = wf_map_slot(domain->arena, &domain->lanes, key >> 1);
  if (!*slot || !has_values((const wf_lanes *)(uintptr_t)*slot, values, threads))
    *slot = (uintptr_t)add_lanes(domain, values, threads);
  return (wf_vector){(const wf_lanes *)(uintptr_t)*slot, values[0]};
}

static wf_vector *remembered(wf_domain *domain, uint64_t key, bool *is_new) {
  uint64_t *slot = wf_map_slot(domain->arena, &domain->results, key >> 1);
  *is_new = !*slot;
  if (*is_new) *slot = (uintptr_t)WF_NEW(domain->arena, wf_vector);
  return (wf_vector *)(uintptr_t)*slot;
}

wf_vector wf_add_vectors(wf_domain *domain, wf_vector a, int64_t scale, wf_vector b) {
  int64_t constant = a.constant + scale * b.constant;
  if (!b.lanes || !scale) return (wf_vector){a.lanes, constant};
  if (!a.lanes && scale == 1) return (wf_vector){b.lanes, constant};
  bool is_new = false;
  uint64_t operands = (uint64_t)(a.lanes ? a.lanes->id : 0) << 32 | b.lanes->id;
  wf_vector *sum = remembered(domain, wf_mix2(operands, (uint64_t)scale), &is_new);
  if (is_new) {
    int64_t values[WF_MAX_BLOCK_THREADS];
    values[0] = 0;
    for (uint32_t t = 0; t < domain->threads; ++t)
      values[t] = (a.lanes ? a.lanes->at[t] : 0) + scale * b.lanes->at[t];
    *sum = wf_vector_of(domain, values);
  }
  return (wf_vector){sum->lanes, constant};
}

wf_vector wf_divide_vector(wf_domain *domain, wf_vector vector, int64_t divisor) {
  assert(divisor > 0);
  if (divisor == 1) return vector;
  int64_t whole = wf_floor_divide(vector.constant, divisor);
  if (!vector.lanes) return (wf_vector){NULL, whole};
  vector.constant -= whole * divisor;
  bool is_new = false;
  wf_vector *quotient =
      remembered(domain, wf_mix2(wf_mix(wf_vector_key(vector)), ~(uint64_t)divisor), &is_new);
  if (is_new) {
    int64_t values[WF_MAX_BLOCK_THREADS];
    values[0] = 0;
    for (uint32_t t = 0; t < domain->threads; ++t) values[t] = wf_floor_divide(wf_lane(vector, t), divisor);
    *quotient = wf_vector_of(domain, values);
  }
  return (wf_vector){quotient->lanes, whole + quotient->constant};
}
