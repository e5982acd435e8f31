#include "analysis/degree.h"

#include "support/map.h"
#include "support/math.h"

enum { MAX_DEGREE = 4, MAX_DEPTH = 64 };

typedef struct search {
  wf_arena arena;
  const wf_facts *facts;
  wf_map known; // by op id: the degree plus one
} search;

static unsigned degree_of(search *self, const wf_op *op, unsigned depth);

static unsigned degree_of_phi(search *self, const wf_op *phi, unsigned depth) {
  unsigned degree = 0;
  for (uint32_t i = 0; i < phi->block->predecessors.count; ++i) {
    unsigned own = degree_of(self, phi->incoming[i], depth);
    degree = WF_MAX(degree, own);
  }
  if (degree || wf_is_header(phi->block)) return degree;
  // A truth that a branch computes, as in `if (tile >= tiles) return false;`
  return degree_of(self, wf_terminator(wf_flow_of(&self->facts->flow, phi->block)->dominator), depth);
}

static unsigned degree_of_result(search *self, const wf_op *op, unsigned depth) {
  if (op->incoming) return degree_of_phi(self, op, depth);
  if (op->code == WF_OP_ARGUMENT || op->code == WF_OP_LOAD) return 1;
  unsigned sum = 0, most = 0;
  for (unsigned i = 0; i < WF_ROLES; ++i) {
    unsigned own = degree_of(self, op->args[i], depth);
    sum += own;
    most = WF_MAX(most, own);
  }
  return op->code == WF_OP_MUL ? WF_MIN(sum, MAX_DEGREE) : most;
}

static unsigned degree_of(search *self, const wf_op *op, unsigned depth) {
  if (!(wf_depends(self->facts, op) & (WF_ON_ARGUMENT | WF_ON_DATA)) || depth == MAX_DEPTH) return 0;
  uint64_t known = wf_map_get(&self->known, op->id);
  if (known) return (unsigned)known - 1;
  *wf_map_slot(&self->arena, &self->known, op->id) = 1; // for the way round a loop
  unsigned degree = degree_of_result(self, op, depth + 1);
  *wf_map_slot(&self->arena, &self->known, op->id) = degree + 1;
  return degree;
}

unsigned wf_degree_of(const wf_facts *facts, const wf_op *value) {
  search self = {.facts = facts};
  unsigned degree = degree_of(&self, value, 0);
  wf_arena_free(&self.arena);
  return degree;
}
