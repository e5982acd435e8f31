// A repair is planned before an instruction, and a person can only type between statements. So each inserted
// operation slides to a gap between statements, as far as it can without passing an end of a hazard that it
// mends or any other synchronisation:
//
//   for (…) {
//     tile[t] = in[i];
//     __syncthreads();              planned before the load of `tile`, in the middle of the next statement
//     sum += scale * tile[63 - t];
#include "report/fixes.h"

#include "bridge/files.h"
#include "import/source.h"
#include "ir/llvm.h"
#include "report/boundaries.h"
#include "report/cuda_text.h"
#include "report/report.h"
#include "support/math.h"

// The inserted operations that precede one of the user's. They stay together and in order.
typedef struct insertion {
  wf_ops ops;
  const wf_op *anchor;
  WF_VEC(const wf_hazard *) mends;
  WF_VEC(wf_statement_gap) gaps; // several for one in the head of a loop
  const char *obstacle;
} insertion;

struct wf_fixes {
  wf_arena *arena;
  const wf_plan *plan;
  const wf_program *program;
  wf_extents extents;
  wf_map repairs; // by operation
  WF_VEC(insertion) insertions;
};

static const wf_repair *repair_of(const wf_fixes *self, const wf_op *op) {
  return wf_map_find(&self->repairs, op);
}

static void gather_insertions(wf_fixes *self) {
  WF_EACH (repair, self->plan->repairs)
    WF_EACH (op, (*repair)->ops)
      if (!(*repair)->withdrawn) wf_map_link(self->arena, &self->repairs, *op, *repair);
  WF_EACH (block, self->program->blocks) {
    insertion next = {0};
    WF_EACH (op, (*block)->ops) {
      const wf_repair *repair = repair_of(self, *op);
      if (repair) {
        WF_PUSH(self->arena, next.ops, *op);
        WF_EACH (hazard, repair->mends) WF_PUSH(self->arena, next.mends, hazard);
      } else if (next.ops.count && (*op)->flags & WF_PLACE) {
        next.anchor = *op;
        WF_PUSH(self->arena, self->insertions, next);
        next = (insertion){0};
      }
    }
  }
}

static void stay_after(wf_window *window, const wf_op *op) {
  if (op && !(op->flags & WF_INSERTED) && op->order < window->planned)
    window->earliest = WF_MAX(window->earliest, op->order + 1);
}

static void stay_before(wf_window *window, const wf_op *op) {
  if (op && op->order >= window->planned) window->latest = WF_MIN(window->latest, op->order);
}

static void stay_within(wf_window *window, const wf_hazard *hazard) {
  stay_after(window, hazard->from);
  stay_before(window, hazard->until);
}

static bool spans(const wf_hazard *hazard, const wf_window *window) {
  if (!hazard->from || !hazard->until) return false;
  if (hazard->carrier) return wf_loop_contains(hazard->carrier, window->block);
  return hazard->from->order < window->planned && window->planned <= hazard->until->order;
}

// Another thread may be waiting for it, or it may be waiting for another.
static bool may_signal(const wf_op *op) {
  return wf_is_access(op->code) && (op->code == WF_OP_ATOMIC || op->flags & (WF_VOLATILE | WF_STRONG));
}

// A cautious window also keeps what the insertion happens to order besides the hazards it was made for.
static wf_window window_at(const wf_fixes *self, const insertion *at, const wf_op *anchor, bool is_cautious) {
  wf_window window = {anchor->block, anchor->order, 0, UINT32_MAX, false};
  WF_EACH (op, at->ops) window.needs_whole_block |= wf_spans_warps(*op);
  WF_EACH (hazard, at->mends) stay_within(&window, *hazard);
  WF_EACH (hazard, self->plan->seen.list)
    if (is_cautious && spans(hazard, &window)) stay_within(&window, hazard);
  WF_EACH (block, self->program->blocks)
    WF_EACH (entry, (*block)->ops) {
      const wf_op *op = *entry;
      bool synchronises = wf_is_synchronisation(op->code) || op->flags & WF_MAY_SYNCHRONISE;
      bool may_spin = (*block)->loop != anchor->block->loop;
      if (op->flags & WF_INSERTED || !(synchronises || (may_signal(op) && (is_cautious || may_spin))))
        continue;
      stay_after(&window, op);
      stay_before(&window, op);
    }
  WF_EACH (other, self->insertions) {
    if (other > at) stay_before(&window, other->anchor);
    uint32_t position = other->gaps.count == 1 ? other->gaps.at[0].position : other->anchor->order;
    if (other < at && other->anchor->order <= window.planned)
      window.earliest = WF_MAX(window.earliest, position);
  }
  return window;
}

typedef enum direction { EITHER_WAY, ONLY_UP, ONLY_DOWN } direction;

static bool add_gap(const wf_fixes *self, insertion *at, const wf_op *anchor, direction way) {
  for (unsigned attempt = 0; attempt < 2; ++attempt) {
    wf_window window = window_at(self, at, anchor, attempt == 0);
    if (way == ONLY_UP) window.latest = WF_MIN(window.latest, window.planned);
    if (way == ONLY_DOWN) window.earliest = WF_MAX(window.earliest, window.planned);
    wf_statement_gap gap = wf_find_statement_gap(&self->extents, &window);
    if (gap.obstacle) at->obstacle = gap.obstacle;
    if (!gap.extent) continue;
    WF_PUSH(self->arena, at->gaps, gap);
    return true;
  }
  return false;
}

static bool stays_in_loop(const wf_hazard *hazard, const wf_loop *loop) {
  bool has_ends = hazard->from && hazard->until;
  return has_ends && wf_loop_contains(loop, hazard->from->block) &&
         wf_loop_contains(loop, hazard->until->block) &&
         (!hazard->carrier || wf_loop_depth(hazard->carrier) >= loop->depth);
}

static bool only_parts_iterations(const wf_fixes *self, const insertion *at) {
  const wf_loop *loop = at->anchor->block->loop;
  wf_window window = {.block = at->anchor->block, .planned = at->anchor->order};
  WF_EACH (hazard, at->mends)
    if (!stays_in_loop(*hazard, loop)) return false;
  WF_EACH (hazard, self->plan->seen.list)
    if (spans(hazard, &window) && !stays_in_loop(hazard, loop)) return false;
  return true;
}

// No statement stands in a loop's test. What is planned there goes on each way into it, or on each way out.
static bool add_gaps_round_test(const wf_fixes *self, insertion *at, direction way) {
  const wf_block *header = at->anchor->block;
  wf_window window = window_at(self, at, at->anchor, false);
  bool reaches_edge = way == ONLY_UP ? window.earliest <= header->ops.at[0]->order
                                     : window.latest > wf_terminator(header)->order;
  if (!reaches_edge) return false;
  bool is_inner = only_parts_iterations(self, at), found = true;
  WF_EACH (next, *(way == ONLY_UP ? &header->predecessors : &header->successors))
    if (!is_inner || wf_loop_contains(header->loop, *next))
      found = found && add_gap(self, at, way == ONLY_UP ? wf_terminator(*next) : (*next)->ops.at[0], way);
  if (!found) at->gaps.count = 0;
  return found;
}

// The threads that skip a branch with a barrier in it arrive in an arm of their own.
static bool add_else(const wf_fixes *self, insertion *at) {
  const wf_repair *repair = repair_of(self, at->ops.at[0]);
  if (at->ops.count > 1 || !repair->splits || at->ops.at[0] == repair->ops.at[0]) return false;
  wf_statement_gap gap = wf_find_missing_else(&self->extents, at->anchor);
  if (gap.extent) WF_PUSH(self->arena, at->gaps, gap);
  return gap.extent != NULL;
}

static void place(const wf_fixes *self, insertion *at) {
  if (add_gap(self, at, at->anchor, EITHER_WAY) || add_else(self, at)) return;
  if (!wf_is_header(at->anchor->block)) return;
  if (!add_gaps_round_test(self, at, ONLY_UP)) add_gaps_round_test(self, at, ONLY_DOWN);
}

const wf_fixes *wf_find_fixes(const wf_plan *plan) {
  const wf_facts *facts = plan->survey->slice->facts;
  wf_fixes *self = WF_NEW(facts->program->arena, wf_fixes);
  *self = (wf_fixes){facts->program->arena, plan, facts->program, .extents = {facts}};
  gather_insertions(self);
  if (!self->insertions.count || !wf_is_observing()) return self;
  self->extents = wf_find_extents(self->arena, facts);
  WF_EACH (at, self->insertions) place(self, at);
  return self;
}

static bool is_part_of(const wf_fixes *self, const insertion *at, const wf_repair *repair) {
  WF_EACH (op, at->ops)
    if (repair_of(self, *op) == repair) return true;
  return false;
}

// A function's own variable is named after it.
static bool can_name(wf_arena *arena, const wf_object *object, const wf_statement_gap *gap) {
  const char *name = wf_readable_name(arena, object->value), *colon = strrchr(name, ':');
  if (!colon) return true;
  const char *scope = wf_copy_string(arena, name, (size_t)(colon - 1 - name));
  return strstr(wf_readable_name(arena, gap->extent->function), scope) != NULL;
}

static const char *why_no_text(const wf_fixes *self, const insertion *at) {
  WF_EACH (op, at->ops) {
    if ((*op)->code == WF_OP_MBARRIER_TEST && (*op)->variant)
      return "its stage and parity follow from the loop's count; wait as the ring's other side does";
    if (!wf_cuda_statement(self->arena, *op, repair_of(self, *op)->splits))
      return "the threads come there different numbers of times; give the loop the same count in all of them";
    WF_EACH (gap, at->gaps)
      if ((*op)->code == WF_OP_MBARRIER_TEST && !can_name(self->arena, (*op)->object, gap))
        return "its mbarrier has no name at that place";
  }
  return NULL;
}

// An `if` takes one `else`, straight after its brace, and here something else is to go there too.
static bool shares_else(const wf_fixes *self, const insertion *at) {
  const wf_statement_gap *gap = at->gaps.at;
  WF_EACH (other, self->insertions)
    WF_EACH (rival, other->gaps) {
      bool is_same_end = rival->is_after && rival->extent->statement == gap->extent->statement;
      bool is_same_repair = repair_of(self, other->ops.at[0]) == repair_of(self, at->ops.at[0]);
      if (gap->is_else && is_same_end && !(rival->is_else && is_same_repair)) return true;
    }
  return false;
}

static const char *why_no_fix(const wf_fixes *self, const wf_repair *repair) {
  if (repair->remedy == WF_REMEDY_COHERENT_LOAD)
    return "the load itself must change: use a plain one in place of __ldg";
  if (!wf_is_observing()) return "the source is not at hand";
  WF_EACH (at, self->insertions) {
    if (!is_part_of(self, at, repair)) continue;
    if (why_no_text(self, at)) return why_no_text(self, at);
    if (at->gaps.count && !shares_else(self, at)) continue;
    if (repair->splits) return "only some threads come there; end the branch, synchronise, and branch again";
    if (at->obstacle) return at->obstacle;
    return "its place is within a statement or a macro; split that in two";
  }
  return NULL;
}

static bool is_used_by(const wf_fixes *self, const wf_statement_gap *gap, const wf_repair *repair) {
  WF_EACH (at, self->insertions)
    WF_EACH (other, at->gaps)
      if (other->extent->statement == gap->extent->statement && other->is_after == gap->is_after &&
          is_part_of(self, at, repair))
        return true;
  return false;
}

static void add_edit(wf_arena *arena, wf_fix *fix, const wf_statement *statement, wf_edit_kind kind,
                     const char *text) {
  const wf_boundary *at =
      kind == WF_EDIT_OPEN || kind == WF_EDIT_BEFORE ? &statement->begin : &statement->end;
  wf_edit edit = {wf_absolute_path(arena, NULL, statement->file),
                  at->offset,
                  at->line,
                  at->column,
                  kind,
                  text,
                  statement->indentation};
  uint32_t index = 0;
  for (; index < fix->edits.count; ++index) {
    const wf_edit *other = &fix->edits.at[index];
    if (strcmp(other->file, edit.file) != 0) continue;
    if (other->offset == edit.offset && other->kind == kind && strcmp(other->text, text) == 0) return;
    if (other->offset > edit.offset || (other->offset == edit.offset && other->kind > kind)) break;
  }
  WF_PUSH(arena, fix->edits, edit);
  memmove(&fix->edits.at[index + 1], &fix->edits.at[index], (fix->edits.count - 1 - index) * sizeof edit);
  fix->edits.at[index] = edit;
}

// "add __syncwarp() and __syncthreads() before line 12"
static const char *summarise(wf_arena *arena, const wf_fix *fix, const wf_place *finding) {
  const char *text = "add",
             *home = finding->line ? wf_absolute_path(arena, finding->directory, finding->file) : "";
  bool is_first = true;
  WF_EACH (edit, fix->edits) {
    if (edit->kind != WF_EDIT_BEFORE && edit->kind != WF_EDIT_AFTER) continue;
    int length = (int)strlen(edit->text);
    length -= edit->text[length - 1] == ';';
    text = wf_format(arena, "%s%s %.*s", text, is_first ? "" : " and", length, edit->text);
    is_first = false;
    if (edit < &WF_LAST(fix->edits) && edit[1].offset == edit->offset && edit[1].kind == edit->kind) continue;
    text = wf_format(arena, "%s %s line %u", text, wf_edit_kind_name(edit->kind), edit->line);
    if (strcmp(edit->file, home) != 0) text = wf_format(arena, "%s of %s", text, wf_base_name(edit->file));
  }
  return text;
}

// The fix holds all that goes into its gaps, for other repairs too, since their order matters.
void wf_attach_fix(wf_arena *arena, const wf_fixes *fixes, const wf_repair *repair, wf_finding *finding) {
  finding->no_fix = why_no_fix(fixes, repair);
  if (finding->no_fix) return;
  wf_fix *fix = WF_NEW(arena, wf_fix);
  WF_EACH (at, fixes->insertions)
    WF_EACH (gap, at->gaps)
      WF_EACH (op, at->ops) {
        const wf_repair *owner = repair_of(fixes, *op);
        if (!is_used_by(fixes, gap, repair) || why_no_fix(fixes, owner)) continue;
        const wf_statement *statement = gap->extent->statement;
        const char *text = wf_cuda_statement(arena, *op, owner->splits);
        add_edit(arena, fix, statement, gap->is_after ? WF_EDIT_AFTER : WF_EDIT_BEFORE,
                 gap->is_else ? wf_format(arena, "else { %s }", text) : text);
        if (statement->is_bare_body && !gap->is_else) {
          add_edit(arena, fix, statement, WF_EDIT_OPEN, "{");
          add_edit(arena, fix, statement, WF_EDIT_CLOSE, "}");
        }
        fix->width = WF_MAX(fix->width, (unsigned)owner->remedy);
      }
  if (!fix->edits.count) return;
  fix->summary = summarise(arena, fix, wf_users_place(&finding->second.place));
  finding->fix = fix;
}
