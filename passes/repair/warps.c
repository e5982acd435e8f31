// Whether a hazard that the samples show within a warp stays there for all inputs. If not, a warp barrier
// would leave it half mended.
#include "repair/planner.h"

#include "support/math.h"

enum { MAX_TERMS = 8, MAX_DEPTH = 12, UNBOUNDED = 1 << 24 };

// An unknown value from 0 to `bound`, times `scale`.
typedef struct term {
  const wf_op *op;
  int64_t scale, bound;
} term;

// An address, as what the thread index gives plus the terms.
typedef struct reach {
  const wf_uniformity *all;
  bool trusts_extents; // an array's length stands for its subscript
  uint32_t threads, count;
  const wf_thread_set *audience;
  int64_t bytes, base[WF_MAX_BLOCK_THREADS];
  term terms[MAX_TERMS];
} reach;

static uint64_t ones_up_to(uint64_t value) { return value ? UINT64_MAX >> __builtin_clzll(value) : 0; }

static uint64_t bound_of(const reach *self, const wf_op *op, unsigned depth) {
  const uint64_t *values = wf_values_by_thread(self->all, op);
  uint64_t most = 0, any = wf_low_mask(op->bits);
  for (uint32_t t = 0; values && t < self->threads; ++t) most = WF_MAX(most, values[t]);
  if (values) return most;
  if (!wf_is_arithmetic(op->code) || !op->args[0] || depth > MAX_DEPTH / 2) return any;
  const wf_op *const *in = (const wf_op *const *)op->args + (op->code == WF_OP_SELECT);
  uint64_t a = bound_of(self, in[0], depth + 1), b = in[1] ? bound_of(self, in[1], depth + 1) : 0;
  switch (op->code) {
  case WF_OP_ZEXT: return a;
  case WF_OP_AND:
  case WF_OP_UMIN: return WF_MIN(a, b);
  case WF_OP_SELECT: return WF_MAX(a, b);
  case WF_OP_OR:
  case WF_OP_XOR: return ones_up_to(a | b);
  case WF_OP_UREM:
  case WF_OP_SREM: return b ? b - 1 : any; // a negative remainder is no subscript
  case WF_OP_POPCOUNT: return (uint64_t)__builtin_popcountll(ones_up_to(a));
  default: return any;
  }
}

static bool add_term(reach *self, const wf_op *op, int64_t scale, uint64_t bound) {
  if (self->count == MAX_TERMS) return false;
  int64_t most = (int64_t)WF_MIN(bound, UNBOUNDED);
  for (uint32_t t = 0; scale < 0 && t < self->threads; ++t) self->base[t] += scale * most;
  self->terms[self->count++] = (term){scale < 0 ? NULL : op, llabs(scale), most};
  return true;
}

// `x ^ y` and `x | y` keep the bits of x that lie above all of y.
static bool add_mixture(reach *self, const wf_op *op, int64_t scale) {
  for (unsigned i = 0; i < 2; ++i) {
    const uint64_t *values = wf_values_by_thread(self->all, op->args[i]);
    uint64_t low = ones_up_to(bound_of(self, op->args[!i], 0));
    if (!values || low >= UNBOUNDED) continue;
    for (uint32_t t = 0; t < self->threads; ++t) self->base[t] += scale * (int32_t)(values[t] & ~low);
    return add_term(self, NULL, scale, low);
  }
  return add_term(self, op, scale, bound_of(self, op, 0));
}

static bool add_value(reach *self, const wf_op *op, int64_t scale, unsigned depth) {
  if (!scale || op->code == WF_OP_OBJECT) return true;
  if (depth > MAX_DEPTH || llabs(scale) > UNBOUNDED) return false;
  const uint64_t *values = wf_values_by_thread(self->all, op);
  for (uint32_t t = 0; values && t < self->threads; ++t) self->base[t] += scale * (int32_t)values[t];
  if (values) return true;
  const wf_op *a = op->args[0], *b = op->args[1];
  switch (op->code) {
  case WF_OP_ZEXT:
  case WF_OP_SEXT:
    if (op->bits < 32 || a->bits < 32) break;
    return add_value(self, a, scale, depth + 1);
  case WF_OP_ADD:
  case WF_OP_SUB:
    return add_value(self, a, scale, depth + 1) &&
           add_value(self, b, op->code == WF_OP_SUB ? -scale : scale, depth + 1);
  case WF_OP_MUL:
    if (!wf_is_constant(b)) break;
    scale *= (int32_t)b->number;
    return self->trusts_extents && op->number && llabs(scale) <= UNBOUNDED
               ? add_term(self, NULL, scale, op->number - 1)
               : add_value(self, a, scale, depth + 1);
  case WF_OP_SHL:
    if (!wf_is_constant(b) || b->number >= 32) break;
    return add_value(self, a, scale * (int64_t)(1ULL << b->number), depth + 1);
  case WF_OP_OR:
  case WF_OP_XOR: return add_mixture(self, op, scale);
  default: break;
  }
  return add_term(self, op, scale, bound_of(self, op, 0));
}

static uint32_t main_threads(const wf_planner *planner) {
  return wf_volume(planner->plan->survey->samples.at[0].launch->block);
}

static bool find_reach(const wf_planner *planner, const wf_side *side, bool trusts_extents, reach *self) {
  const wf_uniformity *all = planner->terrain.all;
  const wf_op *op = side->op, *count = op->args[WF_COUNT];
  // Threads beyond the main launch would leave an array.
  *self = (reach){.all = all,
                  .trusts_extents = trusts_extents,
                  .threads = WF_MIN(main_threads(planner), wf_volume(all->block)),
                  .audience = &wf_audience_of(all, op->block)->threads,
                  .bytes = UNBOUNDED};
  if (op->code <= WF_OP_ATOMIC) self->bytes = (int64_t)op->number;
  bool counted = op->code == WF_OP_COPY || op->code == WF_OP_FILL || op->code == WF_OP_ASYNC_COPY;
  if (counted && wf_is_constant(count) && !(op->flags & WF_TENSOR_MAP))
    self->bytes = (int64_t)WF_MIN(count->number, UNBOUNDED);
  return side->address && add_value(self, side->address, 1, 0);
}

// An offset that all threads add to both addresses moves no two of them together.
static void cancel_common_terms(reach *a, reach *b) {
  for (term *x = a->terms; x < a->terms + a->count; ++x)
    for (term *y = b->terms; y < b->terms + b->count; ++y)
      if (x->op && x->op == y->op && x->scale == y->scale && !x->op->block->loop &&
          a->all->levels[x->op->id] >= WF_LEVEL_BLOCK)
        *x = *y = (term){0};
}

// The bytes that an address may cover from its base, leaving out the terms that are multiples of `period`.
static int64_t span_of(const reach *self, int64_t period) {
  int64_t span = self->bytes;
  for (const term *x = self->terms; x < self->terms + self->count; ++x)
    if (!period || x->scale % period) span += x->scale * x->bound;
  return span;
}

// Whether different warps touch different bytes, modulo `period` unless that is zero.
static bool are_apart(const reach *a, const reach *b, int64_t period) {
  int64_t a_span = span_of(a, period), b_span = span_of(b, period);
  for (uint32_t s = 0; s < a->threads; ++s)
    for (uint32_t t = 0; t < b->threads && wf_has_thread(a->audience, s); ++t) {
      if (s / WF_WARP_SIZE == t / WF_WARP_SIZE || !wf_has_thread(b->audience, t)) continue;
      int64_t ahead = b->base[t] - a->base[s];
      if (period) ahead = (ahead % period + period) % period;
      if (period ? ahead < a_span || period - ahead < b_span : ahead < a_span && -ahead < b_span)
        return false;
    }
  return true;
}

static bool is_proven_apart(const wf_planner *planner, const wf_hazard *hazard, bool trusts_extents) {
  reach sides[2];
  if (hazard->first.object != hazard->second.object ||
      !find_reach(planner, &hazard->first, trusts_extents, &sides[0]) ||
      !find_reach(planner, &hazard->second, trusts_extents, &sides[1]))
    return false;
  cancel_common_terms(&sides[0], &sides[1]);
  for (unsigned i = 0; i < 2; ++i)
    for (uint32_t k = 0; k < sides[i].count; ++k)
      if (sides[i].terms[k].scale && are_apart(&sides[0], &sides[1], sides[i].terms[k].scale)) return true;
  return are_apart(&sides[0], &sides[1], 0);
}

// Whether the samples showed all that each thread can touch in this access.
static bool is_fully_sampled(const wf_planner *planner, const wf_side *side) {
  unsigned varying = WF_ON_INPUT;
  for (const wf_loop *loop = side->op->block->loop; loop; loop = loop->parent)
    if (planner->slice->loops[loop->id].open) varying |= WF_ON_ITERATION;
  WF_EACH (branch, wf_flow_of(&planner->facts->flow, side->op->block)->controllers) {
    unsigned depends = wf_depends(planner->facts, wf_terminator(*branch));
    if (depends & WF_ON_THREAD && depends & varying) return false;
  }
  return !(wf_depends(planner->facts, side->address) & varying);
}

bool wf_stays_in_warp(const wf_planner *planner, const wf_hazard *hazard) {
  if (hazard->scope != WF_SCOPE_WARP || !hazard->first.op || !hazard->second.op) return false;
  if (hazard->traits & WF_TRAIT_RELAYED || hazard->first.object->space == WF_SPACE_TENSOR) return true;
  if (planner->plan->survey->shape_is_narrowed || !planner->terrain.all->shape_is_certain) return false;
  bool saw_all_warps = wf_volume(hazard->launch->block) >= main_threads(planner);
  if (saw_all_warps && is_fully_sampled(planner, &hazard->first) &&
      is_fully_sampled(planner, &hazard->second))
    return true;
  enum { UNASKED, CROSSES, STAYS };
  uint64_t *answer = wf_map_slot(planner->arena, planner->warp_proofs, wf_hazard_pair(hazard));
  if (*answer == UNASKED)
    *answer =
        is_proven_apart(planner, hazard, false) || is_proven_apart(planner, hazard, true) ? STAYS : CROSSES;
  return *answer == STAYS;
}
