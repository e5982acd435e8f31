#include "analysis/joins.h"

static bool hides_exit(const wf_block *block) {
  WF_EACH (op, block->ops)
    if ((*op)->code == WF_OP_EXIT && (block->successors.count || (*op)->guard)) return true;
  return false;
}

static void add_unique(wf_arena *arena, wf_blocks *blocks, wf_block *block) {
  WF_EACH (known, *blocks)
    if (*known == block) return;
  WF_PUSH(arena, *blocks, block);
}

static const wf_block *common_join(const wf_joins *joins, const wf_block *a, const wf_block *b) {
  while (a && b && a != b)
    if (a->index < b->index)
      a = joins->of[a->index];
    else
      b = joins->of[b->index];
  return a == b ? a : NULL;
}

static const wf_block *find_join(const wf_joins *joins, const wf_block *block) {
  const wf_block *join = NULL;
  WF_EACH (next, block->successors) {
    const wf_blocks targets =
        wf_goes_back(block, *next) ? joins->exits[(*next)->loop->id] : (wf_blocks){next, 1, 1};
    if (!targets.count) return NULL;
    WF_EACH (target, targets) {
      join = join ? common_join(joins, join, *target) : *target;
      if (!join || wf_goes_back(block, *target)) return NULL;
    }
  }
  return join;
}

wf_joins wf_find_joins(wf_arena *arena, const wf_program *program) {
  wf_joins joins = {.of = WF_NEW_ARRAY(arena, const wf_block *, program->blocks.count),
                    .exits = WF_NEW_ARRAY(arena, wf_blocks, program->loops.count)};
  WF_EACH (from, program->blocks) {
    joins.has_hidden_exit |= hides_exit(*from);
    WF_EACH (to, (*from)->successors)
      for (const wf_loop *loop = (*from)->loop; !wf_loop_contains(loop, *to); loop = loop->parent)
        add_unique(arena, &joins.exits[loop->id], *to);
  }
  for (uint32_t i = program->blocks.count; i-- > 0;) joins.of[i] = find_join(&joins, program->blocks.at[i]);
  return joins;
}

bool wf_always_reaches(const wf_joins *joins, const wf_block *from, const wf_block *block) {
  while (from && from->index < block->index) from = joins->of[from->index];
  return from == block;
}
