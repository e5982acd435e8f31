// Basic induction variables, matched on a header's phi and the value that its back edge brings.
//
//   for (i = first; i < n; i += blockDim.x)      adds, from `first`, by the step blockDim.x
//   for (half = 128; half; half >>= 1)           scales, from 128, by the step 1
#include "analysis/induction.h"

enum { MAX_CHAIN = 6, MAX_INVARIANT_DEPTH = 8, MAX_LINEAR_DEPTH = 12 };

static bool is_extension(const wf_op *op) { return op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT; }
static bool is_sum(const wf_op *op) { return op->code == WF_OP_ADD || op->code == WF_OP_SUB; }

static bool is_invariant_within(const wf_op *value, const wf_loop *loop, unsigned depth) {
  if (!value || !wf_loop_contains(loop, value->block)) return true;
  if (!wf_is_arithmetic(value->code) || value->code == WF_OP_OPAQUE || !depth) return false;
  for (unsigned i = 0; i < 3; ++i)
    if (!is_invariant_within(value->args[i], loop, depth - 1)) return false;
  return true;
}

bool wf_is_invariant(const wf_op *value, const wf_loop *loop) {
  return is_invariant_within(value, loop, MAX_INVARIANT_DEPTH);
}

static const wf_op *sole_incoming(const wf_op *phi, bool from_inside) {
  const wf_op *sole = NULL;
  for (uint32_t i = 0; i < phi->block->predecessors.count; ++i) {
    if (wf_loop_contains(phi->block->loop, phi->block->predecessors.at[i]) != from_inside) continue;
    if (sole && sole != phi->incoming[i]) return NULL;
    sole = phi->incoming[i];
  }
  return sole;
}

static bool adds_to(const wf_op *value, const wf_op *phi, unsigned depth) {
  if (value == phi) return true;
  if (!depth || !(is_extension(value) || is_sum(value))) return false;
  return adds_to(value->args[0], phi, depth - 1) ||
         (value->code == WF_OP_ADD && adds_to(value->args[1], phi, depth - 1));
}

static wf_progression progression_of(const wf_op *phi, const wf_op *next) {
  if (adds_to(next, phi, MAX_CHAIN)) return WF_PROGRESSION_ADDS;
  return next->code >= WF_OP_MUL && next->code <= WF_OP_ASHR ? WF_PROGRESSION_SCALES : WF_PROGRESSION_OTHER;
}

static const wf_op *step_of(const wf_op *phi, const wf_op *next) {
  if (next->code > WF_OP_ASHR) return NULL;
  const bool commutes = next->code == WF_OP_ADD || next->code == WF_OP_MUL;
  const unsigned side = commutes && next->args[1] == phi;
  const wf_op *step = next->args[!side];
  return next->args[side] == phi && wf_is_invariant(step, phi->block->loop) ? step : NULL;
}

wf_induction wf_induction_of(const wf_op *value) {
  if (!value->incoming || !wf_is_header(value->block)) return (wf_induction){0};
  const wf_op *initial = sole_incoming(value, false), *next = sole_incoming(value, true);
  if (!next) return (wf_induction){.initial = initial};
  return (wf_induction){initial, next, progression_of(value, next), step_of(value, next)};
}

static bool is_linear_within(const wf_op *op, const wf_loop *loop, unsigned depth) {
  if (!op || !depth || !wf_loop_contains(loop, op->block)) return false;
  if (op->incoming)
    return op->block == loop->header && wf_induction_of(op).progression != WF_PROGRESSION_SCALES;
  if (!is_sum(op) && op->code != WF_OP_MUL && !is_extension(op)) return false;
  return is_linear_within(op->args[0], loop, depth - 1) || is_linear_within(op->args[1], loop, depth - 1);
}

bool wf_is_linear_in(const wf_op *value, const wf_loop *loop) {
  return is_linear_within(value, loop, MAX_LINEAR_DEPTH);
}
