// What the branches on the way to a place say about the unknowns, and the limits that follow for a form.
//
//   for (i = threadIdx.x; i < 64; i += 32)     i = t + 32 m, so m <= (63 - t) / 32 in thread t
#ifndef WF_ANALYSIS_AFFINE_LIMITS_H
#define WF_ANALYSIS_AFFINE_LIMITS_H

#include "analysis/affine/form.h"

// A limit on a sum whose scales have no common divisor, and start with a positive one. Lists of them share
// their tails.
typedef struct wf_constraint {
  const struct wf_constraint *next;
  uint32_t depth;
  bool is_upper;
  wf_vector limit;
  wf_terms sum;
} wf_constraint;

struct wf_context {
  wf_thread_set threads; // that may be here
  const wf_constraint *constraints;
};

// By thread. Unless it `varies`, the first entry stands for all.
typedef struct wf_limits {
  bool varies;
  wf_interval at[WF_MAX_BLOCK_THREADS];
} wf_limits;

static inline wf_interval wf_limits_at(const wf_limits *limits, uint32_t thread) {
  return limits->at[limits->varies ? thread : 0];
}

void wf_find_limits(wf_domain *domain, const wf_constraint *constraints, wf_vector base, const wf_terms *sum,
                    wf_limits *limits);
// Over the context's threads. A null context is all threads with no constraint.
wf_interval wf_range_of(wf_domain *domain, const wf_context *context, const wf_form *form);

// These narrow the context, and take out the threads for which the claim cannot hold.
void wf_assume_at_least_zero(wf_domain *domain, wf_context *context, const wf_form *form);
void wf_assume_zero(wf_domain *domain, wf_context *context, const wf_form *form, bool holds);

const wf_constraint *wf_common_constraints(const wf_constraint *a, const wf_constraint *b);
// Whether a constraint that holds for the whole block rules out that anyone meets `others`.
bool wf_contradicts(const wf_constraint *constraint, const wf_constraint *others);

#endif
