// The program's arithmetic on forms. No result is null: what has no better form is a new unknown.
#ifndef WF_ANALYSIS_AFFINE_TRANSFER_H
#define WF_ANALYSIS_AFFINE_TRANSFER_H

#include "analysis/affine/limits.h"

wf_interval wf_type_range(unsigned bits, wf_reading reading);
// Any value of `op`'s type that is the same in groups of `level`.
const wf_form *wf_any_value(wf_domain *domain, const wf_op *op, wf_reading reading, unsigned level);
bool wf_is_exact(wf_domain *domain, const wf_context *context, const wf_form *form, unsigned bits,
                 wf_reading reading);
// The number that the low `bits` of a form stand for, or null.
const wf_form *wf_read_form(wf_domain *domain, const wf_context *context, const wf_form *form, unsigned bits,
                            wf_reading reading);
// Of the integers, with no wrapping. May be null.
const wf_form *wf_multiply_forms(wf_domain *domain, const wf_form *a, const wf_form *b);

// `operands` are those of `op`, which is arithmetic. `reading` is how its users mostly take the result.
const wf_form *wf_transfer(wf_domain *domain, const wf_context *context, const wf_op *op,
                           const wf_form *const operands[3], wf_reading reading);

#endif
