// Induction variables by guess and check. A phi steps by a fixed amount, which may be zero; or stays between
// zero and its first values, as a halved one does; or is anything.
#include "prove/guesses.h"

#include "analysis/induction.h"

enum { STEPS, STAYS_BOUNDED, ANYTHING };
enum { WIDEST_MODULUS = 48 };

static const int64_t MAX_ROUNDS = 1LL << 40;

static bool is_counter(const wf_op *phi) { return wf_induction_of(phi).progression == WF_PROGRESSION_ADDS; }

// A phi that holds data is no buffer's index.
static bool may_cycle(const wf_op *phi, const wf_form *value) {
  if (!value || is_counter(phi)) return false;
  WF_EACH (summand, value->sum)
    if (summand->unknown->kind == WF_UNKNOWN_CHOICE ||
        (summand->unknown->kind != WF_UNKNOWN_ITERATION && summand->unknown->op &&
         summand->unknown->op->block->loop))
      return false;
  return true;
}

bool wf_phis_repeat(const wf_loop *loop, const wf_form *const *before, const wf_form *const *after) {
  for (uint32_t i = 0; i < loop->header->phis.count; ++i)
    if (may_cycle(loop->header->phis.at[i], after[i]) && !wf_same_form(before[i], after[i])) return false;
  return true;
}

bool wf_phis_may_repeat(const wf_loop *loop, const wf_form *const *values) {
  for (uint32_t i = 0; i < loop->header->phis.count; ++i)
    if (may_cycle(loop->header->phis.at[i], values[i]) && wf_is_concrete(values[i])) return true;
  return false;
}

typedef struct guesser {
  wf_prover *prover;
  const wf_context *context;
  const wf_form *round;
  uint32_t floor, period;
} guesser;

// Without what a wrap took off, which the phi's own width hides.
static const wf_form *unwrapped(wf_domain *domain, const wf_op *phi, const wf_form *form) {
  if (!form || phi->bits > WIDEST_MODULUS) return form;
  const wf_terms rest = wf_sum_modulo(&form->sum, 1LL << phi->bits);
  return rest.count == form->sum.count ? form : wf_make_form(domain, form->base, &rest);
}

// What a round adds to the phi, or null if that is not the same in every round.
static const wf_form *step_of(const guesser *self, const wf_op *phi, const wf_form *first,
                              const wf_form *second) {
  wf_domain *domain = &self->prover->domain;
  if (self->period > 1 && !is_counter(phi)) return wf_constant_form(domain, 0);
  const wf_form *step =
      wf_scale_form(domain, unwrapped(domain, phi, wf_add_forms(domain, second, -1, first)), self->period);
  if (!step || wf_sum_born(&step->sum) >= self->floor) return NULL;
  return is_counter(phi) || wf_same_form(first, second) ? step : NULL;
}

static const wf_form *bounded_value(const guesser *self, const wf_op *phi, const wf_form *first,
                                    const wf_form *second, unsigned level) {
  wf_domain *domain = &self->prover->domain;
  wf_interval range = wf_hull_of(wf_range_of(domain, self->context, first), (wf_interval){0});
  range = wf_hull_of(range, wf_is_concrete(second) ? wf_range_of(domain, self->context, second) : range);
  if (!wf_is_finite(range)) return NULL;
  return wf_fresh_unknown(domain, (wf_unknown){.level = (uint8_t)level, .range = range, .op = phi});
}

static const wf_form *guess_value(const guesser *self, wf_guess *guess, const wf_op *phi,
                                  const wf_form *first, const wf_form *second, const wf_form **next) {
  wf_domain *domain = &self->prover->domain;
  const wf_reading reading = wf_reading_of(self->prover, phi);
  if (guess->shape == STEPS) {
    const wf_form *step = step_of(self, phi, first, second);
    const wf_form *value = wf_add_forms(domain, first, 1, wf_multiply_forms(domain, step, self->round));
    bool is_exact = !guess->may_wrap && wf_is_exact(domain, self->context, first, phi->bits, reading);
    *next = wf_add_forms(domain, value, 1, step);
    if (*next) return wf_marked_exact(domain, value, is_exact ? reading : 0);
    guess->shape = STAYS_BOUNDED;
  }
  unsigned level = WF_MIN(WF_LEVEL_BLOCK - (unsigned)guess->divergence,
                          WF_MIN(wf_form_level(first), wf_form_level(second)));
  const wf_form *bounded =
      guess->shape == STAYS_BOUNDED ? bounded_value(self, phi, first, second, level) : NULL;
  if (bounded) return bounded;
  guess->shape = ANYTHING;
  return wf_any_value(domain, phi, reading, level);
}

wf_round wf_guess_round(wf_prover *prover, wf_guess *guesses, const wf_loop *loop, const wf_path *entry,
                        const wf_form *const *second, uint32_t floor, uint32_t period) {
  const wf_ops *phis = &loop->header->phis;
  wf_round round = {loop, WF_NEW_ARRAY(prover->domain.arena, const wf_form *, phis->count),
                    WF_NEW_ARRAY(prover->domain.arena, const wf_form *, phis->count)};
  wf_unknown counter = {.kind = WF_UNKNOWN_ITERATION,
                        .level = WF_LEVEL_BLOCK,
                        .range = {0, MAX_ROUNDS},
                        .number = period,
                        .op = wf_terminator(loop->header)};
  const guesser self = {prover, &entry->context, wf_fresh_unknown(&prover->domain, counter), floor, period};
  for (uint32_t i = 0; i < phis->count; ++i)
    if (entry->phis[i])
      round.phis[i] = guess_value(&self, &guesses[phis->at[i]->id], phis->at[i], entry->phis[i], second[i],
                                  &round.next[i]);
  return round;
}

static bool check_step(wf_prover *prover, wf_guess *guess, const wf_round *round, const wf_path *back,
                       uint32_t i) {
  const wf_op *phi = round->loop->header->phis.at[i];
  const wf_form *error =
      unwrapped(&prover->domain, phi, wf_add_forms(&prover->domain, back->phis[i], -1, round->next[i]));
  if (!wf_same_form(error, &(wf_form){0})) {
    guess->shape = STAYS_BOUNDED;
    return false;
  }
  wf_reading promised = round->phis[i]->exact;
  if (!promised) return true;
  if (wf_same_form(back->phis[i], round->next[i]) &&
      wf_is_exact(&prover->domain, &back->context, back->phis[i], phi->bits, promised))
    return true;
  guess->may_wrap = true;
  return false;
}

static bool check_unknown(wf_prover *prover, wf_guess *guess, const wf_round *round, const wf_path *back,
                          uint32_t i) {
  const wf_unknown *guessed = round->phis[i]->sum.at[0].unknown;
  bool keeps_level = wf_form_level(back->phis[i]) >= guessed->level;
  if (!keeps_level) guess->divergence = (uint8_t)(WF_LEVEL_BLOCK - wf_form_level(back->phis[i]));
  if (guess->shape == ANYTHING ||
      wf_lies_within(wf_range_of(&prover->domain, &back->context, back->phis[i]), guessed->range))
    return keeps_level;
  guess->shape = ANYTHING;
  return false;
}

bool wf_check_round(wf_prover *prover, wf_guess *guesses, const wf_round *round, const wf_path *back) {
  const wf_ops *phis = &round->loop->header->phis;
  bool all_hold = true;
  for (uint32_t i = 0; i < phis->count; ++i)
    if (round->phis[i])
      all_hold &=
          (round->next[i] ? check_step : check_unknown)(prover, &guesses[phis->at[i]->id], round, back, i);
  return all_hold;
}
