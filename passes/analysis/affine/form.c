#include "analysis/affine/form.h"

#include "support/math.h"

#include <stdlib.h>

static bool is_modest(__int128 value) { return value >= -WF_LARGEST && value <= WF_LARGEST; }

const wf_form *wf_make_form(wf_domain *domain, wf_vector base, const wf_terms *sum) {
  if (!is_modest(wf_least_lane(base)) || !is_modest(wf_greatest_lane(base))) return NULL;
  wf_form *form = WF_NEW(domain->arena, wf_form);
  form->base = base;
  if (sum) form->sum = *sum;
  domain->steps += sizeof *form / sizeof(int64_t);
  return form;
}

const wf_form *wf_constant_form(wf_domain *domain, int64_t value) {
  return wf_make_form(domain, (wf_vector){NULL, value}, NULL);
}

const wf_form *wf_marked_exact(wf_domain *domain, const wf_form *form, unsigned readings) {
  if (!form || form->exact == readings) return form;
  wf_form *marked = wf_copy(domain->arena, form, sizeof *form);
  marked->exact = (uint8_t)readings;
  return marked;
}

bool wf_add_sums(wf_terms *a, int64_t scale, const wf_terms *b) {
  wf_terms result = {0};
  for (uint32_t i = 0, k = 0; i < a->count || k < b->count;) {
    uint32_t left = i < a->count ? a->at[i].unknown->id : UINT32_MAX;
    uint32_t right = k < b->count ? b->at[k].unknown->id : UINT32_MAX;
    const wf_unknown *unknown = left <= right ? a->at[i].unknown : b->at[k].unknown;
    __int128 total = 0;
    if (left <= right) total += a->at[i++].scale;
    if (right <= left) total += (__int128)scale * b->at[k++].scale;
    if (!total) continue;
    if (!is_modest(total) || result.count == WF_MAX_SUMMANDS) return false;
    result.at[result.count++] = (wf_summand){unknown, (int64_t)total};
  }
  *a = result;
  return true;
}

const wf_form *wf_add_forms(wf_domain *domain, const wf_form *a, int64_t scale, const wf_form *b) {
  if (!a || !b) return NULL;
  if (!is_modest((__int128)scale * wf_least_lane(b->base)) ||
      !is_modest((__int128)scale * wf_greatest_lane(b->base)))
    return NULL;
  wf_terms sum = a->sum;
  if (!wf_add_sums(&sum, scale, &b->sum)) return NULL;
  return wf_make_form(domain, wf_add_vectors(domain, a->base, scale, b->base), &sum);
}

const wf_form *wf_scale_form(wf_domain *domain, const wf_form *form, int64_t scale) {
  return wf_add_forms(domain, &(wf_form){0}, scale, form);
}

const wf_form *wf_shift_form(wf_domain *domain, const wf_form *form, int64_t amount) {
  return wf_add_forms(domain, form, 1, &(wf_form){.base.constant = amount});
}

static const wf_form *form_of(wf_domain *domain, const wf_unknown *unknown) {
  return wf_make_form(domain, (wf_vector){0},
                      &(wf_terms){1, {{wf_copy(domain->arena, unknown, sizeof *unknown), 1}}});
}

const wf_form *wf_fresh_unknown(wf_domain *domain, wf_unknown unknown) {
  unknown.born = unknown.id = ++domain->next_id;
  return form_of(domain, &unknown);
}

uint64_t wf_function_key(const wf_unknown *unknown) {
  const wf_op *op = unknown->op;
  uint64_t key = wf_mix2(unknown->kind, (uint64_t)unknown->number);
  if (!op) return key;
  key = wf_mix2(key, (uint64_t)op->code << 32 | (uint64_t)op->variant << 8 | op->bits);
  // The range says whether the bits are read with a sign.
  return wf_mix2(wf_mix2(key, (uint64_t)unknown->range.low), (uint64_t)unknown->range.high);
}

const wf_form *wf_derived_unknown(wf_domain *domain, wf_unknown unknown) {
  uint64_t key = wf_function_key(&unknown);
  unknown.level = WF_LEVEL_BLOCK;
  for (unsigned i = 0; i < WF_COUNT_OF(unknown.operands) && unknown.operands[i]; ++i) {
    key = wf_mix2(key, wf_form_key(unknown.operands[i]));
    unknown.level = (uint8_t)WF_MIN(unknown.level, wf_form_level(unknown.operands[i]));
    unknown.born = WF_MAX(unknown.born, wf_sum_born(&unknown.operands[i]->sum));
  }
  uint64_t *slot = wf_map_slot(domain->arena, &domain->results, key >> 1);
  if (!*slot) {
    unknown.id = ++domain->next_id;
    *slot = (uintptr_t)form_of(domain, &unknown);
  }
  return (const wf_form *)(uintptr_t)*slot;
}

bool wf_same_sum(const wf_terms *a, const wf_terms *b) {
  if (a->count != b->count) return false;
  for (uint32_t i = 0; i < a->count; ++i)
    if (a->at[i].unknown != b->at[i].unknown || a->at[i].scale != b->at[i].scale) return false;
  return true;
}

bool wf_same_form(const wf_form *a, const wf_form *b) {
  if (!a || !b) return false;
  return a->base.lanes == b->base.lanes && a->base.constant == b->base.constant &&
         wf_same_sum(&a->sum, &b->sum);
}

uint64_t wf_form_key(const wf_form *form) {
  uint64_t key = wf_mix(wf_vector_key(form->base));
  WF_EACH (summand, form->sum) key = wf_mix2(wf_mix2(key, summand->unknown->id), (uint64_t)summand->scale);
  return key;
}

unsigned wf_sum_level(const wf_terms *sum) {
  unsigned level = WF_LEVEL_BLOCK;
  WF_EACH (summand, *sum) level = WF_MIN(level, summand->unknown->level);
  return level;
}

unsigned wf_form_level(const wf_form *form) {
  unsigned level = wf_sum_level(&form->sum);
  return form->base.lanes ? WF_MIN(level, form->base.lanes->level) : level;
}

uint32_t wf_sum_born(const wf_terms *sum) {
  uint32_t born = 0;
  WF_EACH (summand, *sum) born = WF_MAX(born, summand->unknown->born);
  return born;
}

int64_t wf_sum_divisor(const wf_terms *sum) {
  uint64_t divisor = 0;
  WF_EACH (summand, *sum) divisor = wf_gcd(divisor, (uint64_t)llabs(summand->scale));
  return (int64_t)divisor;
}

wf_terms wf_sum_modulo(const wf_terms *sum, int64_t modulus) {
  wf_terms rest = {0};
  WF_EACH (summand, *sum)
    if (summand->scale % modulus) rest.at[rest.count++] = *summand;
  return rest;
}
