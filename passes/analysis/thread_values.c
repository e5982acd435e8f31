#include "analysis/thread_values.h"

#include "ir/compute.h"

enum { MAX_DEPTH = 64, EXACT = 64 };

// The true value is `values[thread]` plus an unknown multiple of 2^`zeros`, which is the same in the whole
// block and not negative. That is enough to see that (blockIdx.x * 128 + threadIdx.x) / 32 names a warp.
struct wf_pattern {
  uint64_t *values; // null if there is no such form
  unsigned zeros;
  bool tried;
};

struct wf_pattern *wf_new_patterns(wf_arena *arena, const wf_facts *facts) {
  return WF_NEW_ARRAY(arena, struct wf_pattern, facts->count);
}

static unsigned level_of_values(const wf_uniformity *self, const uint64_t *values) {
  unsigned level = WF_LEVEL_BLOCK;
  for (uint32_t thread = 1; thread < wf_thread_count(self); ++thread)
    if (values[thread] != values[thread - 1]) level = WF_MIN(level, (unsigned)__builtin_ctz(thread));
  return level;
}

// Returns false unless the facts give the leaf's value in this thread.
static bool leaf_value(const wf_uniformity *self, const wf_op *op, uint32_t thread, uint64_t *value) {
  if (op->is_thread_number || wf_is_constant(op)) {
    *value = op->is_thread_number ? thread : op->number;
    return true;
  }
  switch (op->variant) {
  case WF_LANE: *value = thread % WF_WARP_SIZE; return true;
  case WF_THREAD_X:
  case WF_THREAD_Y:
  case WF_THREAD_Z:
    *value = wf_coordinate(self->block, thread, op->variant - WF_THREAD_X);
    return self->shape_is_certain;
  case WF_BLOCK_SIZE_X:
  case WF_BLOCK_SIZE_Y:
  case WF_BLOCK_SIZE_Z: *value = self->block[op->variant - WF_BLOCK_SIZE_X]; return self->shape_is_known;
  default: return false;
  }
}

static void fill_leaf(const wf_uniformity *self, const wf_op *op, struct wf_pattern *pattern) {
  unsigned depends = wf_depends(self->facts, op);
  bool is_known = leaf_value(self, op, 0, &(uint64_t){0});
  if (!is_known && depends != WF_ON_BLOCK && depends != WF_ON_SHAPE) return;
  pattern->zeros = is_known ? EXACT : 0;
  pattern->values = WF_NEW_ARRAY(self->arena, uint64_t, wf_thread_count(self));
  for (uint32_t t = 0; is_known && t < wf_thread_count(self); ++t)
    leaf_value(self, op, t, &pattern->values[t]);
}

// The pattern's one value if it has one and that is positive; otherwise zero.
static uint64_t factor_of(const wf_uniformity *self, const struct wf_pattern *pattern) {
  bool single = pattern->zeros == EXACT && level_of_values(self, pattern->values) == WF_LEVEL_BLOCK;
  return single && pattern->values[0] <= INT32_MAX ? pattern->values[0] : 0;
}

// The result's `zeros` when an operand has an unknown part. Negative if the result has no pattern.
static int zeros_after(const wf_uniformity *self, const wf_op *op, const struct wf_pattern *a,
                       const struct wf_pattern *b) {
  if (op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT) return op->bits >= 32 ? (int)a->zeros : -1;
  if (!b) return -1;
  int zeros = (int)WF_MIN(a->zeros, b->zeros);
  if (op->code == WF_OP_ADD) return zeros;
  uint64_t factor = factor_of(self, op->code == WF_OP_MUL && a->zeros == EXACT ? a : b);
  if (!factor) return -1;
  int power = __builtin_ctzll(factor);
  switch (op->code) {
  case WF_OP_MUL: return WF_MIN(zeros + power, WF_LEVEL_BLOCK);
  case WF_OP_SHL: return (int)WF_MIN(zeros + factor, WF_LEVEL_BLOCK);
  case WF_OP_LSHR:
  case WF_OP_ASHR: return zeros - (int)factor;
  case WF_OP_UDIV:
  case WF_OP_SDIV: return factor >> power == 1 ? zeros - power : -1;
  case WF_OP_UREM:
  case WF_OP_SREM: return factor >> power == 1 && power <= zeros ? EXACT : -1;
  case WF_OP_AND: return factor >> zeros ? -1 : EXACT;
  default: return -1;
  }
}

static const struct wf_pattern *pattern_of(const wf_uniformity *self, const wf_op *op, unsigned depth);

static void fill_result(const wf_uniformity *self, const wf_op *op, struct wf_pattern *pattern,
                        unsigned depth) {
  const struct wf_pattern *in[3] = {0};
  bool exact = true;
  for (unsigned i = 0; i < 3 && op->args[i]; ++i) {
    in[i] = pattern_of(self, op->args[i], depth + 1);
    if (!in[i]->values) return;
    exact &= in[i]->zeros == EXACT;
  }
  if (!in[0]) return;
  int zeros = exact ? EXACT : zeros_after(self, op, in[0], in[1]);
  if (zeros < 0) return;
  uint64_t *values = WF_NEW_ARRAY(self->arena, uint64_t, wf_thread_count(self));
  for (uint32_t t = 0; t < wf_thread_count(self); ++t) {
    values[t] = wf_compute(op->code, op->bits, op->variant, in[0]->values[t], in[1] ? in[1]->values[t] : 0,
                           in[2] ? in[2]->values[t] : 0);
    if (!exact && values[t] > INT32_MAX) return; // the unknown part may change its sign
  }
  pattern->values = values;
  pattern->zeros = (unsigned)zeros;
}

static const struct wf_pattern *pattern_of(const wf_uniformity *self, const wf_op *op, unsigned depth) {
  struct wf_pattern *pattern = &self->patterns[op->id];
  if (pattern->tried || depth > MAX_DEPTH) return pattern;
  pattern->tried = true;
  if (op->code == WF_OP_SHUFFLE && !(op->flags & WF_VALIDITY)) {
    const struct wf_pattern *offered = pattern_of(self, op->args[WF_VALUE], depth + 1);
    if (offered->values && level_of_values(self, offered->values) >= WF_LEVEL_WARP) *pattern = *offered;
  } else if (op->code == WF_OP_CONSTANT || op->code == WF_OP_SPECIAL || op->is_thread_number) {
    fill_leaf(self, op, pattern);
  } else if (wf_is_arithmetic(op->code) &&
             !(wf_depends(self->facts, op) & ~(WF_ON_THREAD | WF_ON_SHAPE | WF_ON_BLOCK))) {
    fill_result(self, op, pattern, depth);
  }
  return pattern;
}

const uint64_t *wf_values_by_thread(const wf_uniformity *uniformity, const wf_op *op) {
  const struct wf_pattern *pattern = pattern_of(uniformity, op, 0);
  return pattern->zeros == EXACT ? pattern->values : NULL;
}

unsigned wf_evaluated_level(const wf_uniformity *uniformity, const wf_op *op) {
  bool coarsens = op->code == WF_OP_UDIV || op->code == WF_OP_SDIV || op->code == WF_OP_LSHR ||
                  op->code == WF_OP_ASHR || op->code == WF_OP_AND || op->code == WF_OP_SPECIAL ||
                  op->code == WF_OP_SUB || op->bits == 1;
  if (!coarsens || !(wf_depends(uniformity->facts, op) & WF_ON_THREAD)) return WF_LEVEL_THREAD;
  const struct wf_pattern *pattern = pattern_of(uniformity, op, 0);
  return pattern->values ? level_of_values(uniformity, pattern->values) : WF_LEVEL_THREAD;
}
