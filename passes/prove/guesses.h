// What a loop's phis hold at the start of any round. Each is guessed from the first iterations and then
// checked by induction, so a wrong guess costs a retry and never a false proof.
#ifndef WF_PROVE_GUESSES_H
#define WF_PROVE_GUESSES_H

#include "prove/state.h"

// How far a phi's guess has been weakened. Zeroed, it is the strongest.
typedef struct wf_guess {
  uint8_t shape;
  uint8_t divergence; // levels below a block's
  bool may_wrap;
} wf_guess;

typedef struct wf_round {
  const wf_loop *loop;
  const wf_form **phis;
  const wf_form **next; // what a steady or counting phi must hold one round on; else null
} wf_round;

// Whether all phis but the counters are back where they were, and whether they could yet be.
bool wf_phis_repeat(const wf_loop *loop, const wf_form *const *before, const wf_form *const *after);
bool wf_phis_may_repeat(const wf_loop *loop, const wf_form *const *values);

// `second` holds the phis of the second iteration. Unknowns born from `floor` on belong to the loop.
wf_round wf_guess_round(wf_prover *prover, wf_guess *guesses, const wf_loop *loop, const wf_path *entry,
                        const wf_form *const *second, uint32_t floor, uint32_t period);
// Weakens each guess that `back` does not bear out, and returns whether all held.
bool wf_check_round(wf_prover *prover, wf_guess *guesses, const wf_round *round, const wf_path *back);

#endif
