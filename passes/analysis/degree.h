// How fast a value grows when all the launch's sizes grow together. `(m / 128) * (n / 256)` has degree two,
// so halving both sizes leaves a quarter of it.
#ifndef WF_ANALYSIS_DEGREE_H
#define WF_ANALYSIS_DEGREE_H

#include "analysis/points_to.h"

// An estimate, for choosing samples. Zero for a value that depends on no argument and no data.
unsigned wf_degree_of(const wf_facts *facts, const wf_op *value);

#endif
