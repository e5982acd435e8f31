// Groups the findings of a file by their cause, so that each cause is told once.
#ifndef WF_REPORT_CAUSES_H
#define WF_REPORT_CAUSES_H

#include "ir/outcome.h"

typedef struct wf_symptom {
  const wf_outcome *outcome;
  const wf_finding *finding;
} wf_symptom;

typedef struct wf_cause {
  wf_symptom main; // the first of those with the widest fix
  WF_VEC(wf_symptom) others;
} wf_cause;

typedef WF_VEC(wf_cause) wf_causes;

// In the order of their first findings.
wf_causes wf_find_causes(wf_arena *arena, const wf_outcomes *outcomes);

#endif
