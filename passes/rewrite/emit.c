// All sites are found before any is edited, since a callee's copy is matched to it instruction by
// instruction.
#include "rewrite/emit.h"

#include "bridge/ir.h"
#include "ir/llvm.h"
#include "rewrite/attributes.h"
#include "rewrite/intrinsics.h"
#include "rewrite/sites.h"

// The repairs that precede one of the user's operations.
typedef struct insertion {
  wf_ops ops;
  const wf_op *anchor;
  wf_origin site;
} insertion;

typedef struct access {
  wf_origin site;
  LLVMValueRef argument;
  bool make_coherent;
} access;

typedef struct emission {
  wf_arena arena;
  wf_sites sites;
  WF_VEC(insertion) insertions;
  WF_VEC(access) accesses;
  wf_map claimed; // accesses, by op id
  wf_counts counts;
} emission;

static void find_insertions(emission *self, const wf_block *block) {
  wf_ops pending = {0};
  WF_EACH (op, block->ops) {
    if ((*op)->flags & WF_INSERTED && (*op)->code != WF_OP_EDGE) WF_PUSH(&self->arena, pending, *op);
    if (!pending.count || !((*op)->flags & WF_PLACE)) continue;
    WF_PUSH(&self->arena, self->insertions, (insertion){pending, *op, wf_claim_site(&self->sites, *op)});
    pending = (wf_ops){0};
  }
}

static void find_access(emission *self, const wf_side *side, bool make_coherent) {
  if (!side->op ||
      (*wf_map_slot(&self->arena, &self->claimed, (uint64_t)side->op->id << 1 | make_coherent))++)
    return;
  wf_origin origin = wf_origin_of(self->sites.program->workshop, &self->arena, side->op->tag);
  if (origin.count && (make_coherent || wf_has_promises(&origin)))
    WF_PUSH(&self->arena, self->accesses,
            (access){wf_claim_site(&self->sites, side->op), side->object->value, make_coherent});
}

static void insert(emission *self, const insertion *at) {
  LLVMValueRef instruction = at->site.at[0];
  if (at->anchor->code == WF_OP_EDGE)
    instruction = LLVMGetBasicBlockTerminator(wf_split_edge(instruction, (unsigned)at->anchor->number));
  WF_EACH (op, at->ops) wf_build_repair_op(&self->arena, *op, instruction, &self->counts);
  wf_declare_synchronising(&at->site);
}

bool wf_emit_repairs(const wf_plan *plan) {
  const wf_program *program = plan->survey->slice->facts->program;
  emission self = {0};
  self.sites = (wf_sites){.arena = &self.arena, .program = program};
  WF_EACH (block, program->blocks) find_insertions(&self, *block);
  WF_EACH (repair, plan->repairs)
    WF_EACH (hazard, (*repair)->mends) {
      if ((*repair)->withdrawn) break;
      find_access(&self, &hazard->first, false);
      find_access(&self, &hazard->second, (*repair)->remedy == WF_REMEDY_COHERENT_LOAD);
    }
  WF_EACH (at, self.insertions) insert(&self, at);
  WF_EACH (at, self.accesses) wf_declare_shared(&at->site, at->argument);
  WF_EACH (at, self.accesses)
    if (at->make_coherent) wf_make_coherent(&self.arena, at->site.at[0]);
  wf_settle_counts(&self.counts, program->kernel);
  bool changed = self.insertions.count || self.accesses.count;
  wf_arena_free(&self.arena);
  return changed;
}
