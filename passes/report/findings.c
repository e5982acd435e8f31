#include "report/findings.h"

#include "import/source.h"
#include "import/working_copy.h"
#include "report/fixes.h"
#include "report/sentences.h"
#include "rewrite/intrinsics.h"
#include "support/math.h"

typedef struct writer {
  wf_arena *arena;
  const wf_plan *plan;
  const wf_program *program;
  wf_outcome *outcome;
  wf_map said; // pairs of the user's instructions
  const wf_fixes *fixes;
} writer;

// An instruction that is inlined or unrolled many times is reported once for each repair that it needs.
static bool is_news(writer *self, const wf_hazard *hazard, wf_status status, const wf_repair *repair) {
  uint64_t key = wf_mix2(wf_mix2(hazard->lack, status), repair ? (uintptr_t)repair : 0);
  const wf_op *sides[] = {hazard->first.op, hazard->second.op};
  for (unsigned i = 0; i < 2; ++i) {
    wf_place place = sides[i] ? wf_place_of_op(self->program->arena, self->program, sides[i]) : (wf_place){0};
    LLVMValueRef instruction =
        sides[i] ? wf_tagged_instruction(self->program->workshop, sides[i]->tag) : NULL;
    key = wf_mix2(key, place.line ? wf_mix2(place.line, strlen(place.file)) : (uintptr_t)instruction);
    key = wf_mix2(key, wf_users_place(&place)->line);
  }
  return !(*wf_map_slot(self->arena, &self->said, wf_mix2(key, hazard->second.object->id) >> 1))++;
}

static const char *spell_ops(wf_arena *arena, const wf_repair *repair) {
  if (repair->remedy == WF_REMEDY_COHERENT_LOAD) return "ld.global";
  const char *text = wf_spell_repair_op(arena, repair->ops.at[0]);
  if (repair->ops.at[0]->code == WF_OP_MBARRIER_TEST && repair->mends.at->unawaited.signal)
    return wf_format(arena, "%s on %s", text, wf_describe_unawaited(arena, &repair->mends.at->unawaited));
  return repair->ops.at[0]->code == WF_OP_CLUSTER_ARRIVE
             ? wf_format(arena, "%s and barrier.cluster.wait", text)
             : text;
}

static const char *spell(wf_arena *arena, const wf_repair *repair) {
  const char *text = spell_ops(arena, repair);
  const char *separator = ", in clusters of ";
  for (uint32_t sizes = repair->cluster_sizes; sizes; sizes &= sizes - 1) {
    text = wf_format(arena, "%s%s%d", text, separator, __builtin_ctz(sizes));
    separator = __builtin_popcount(sizes) > 2 ? ", " : " or ";
  }
  return repair->cluster_sizes ? wf_format(arena, "%s only", text) : text;
}

static void add_fix(const writer *self, const wf_repair *repair, const char *lead, wf_finding *finding) {
  wf_attach_fix(self->arena, self->fixes, repair, finding);
  if (finding->fix)
    finding->message = wf_format(self->arena, "%s%s%s", finding->message, lead, finding->fix->summary);
  else if (finding->no_fix && wf_is_observing())
    finding->message =
        wf_format(self->arena, "%s; no edit is offered, since %s", finding->message, finding->no_fix);
}

// Empty unless the finding rests on a guess at the block.
static const char *guess_of(wf_arena *arena, const wf_hazard *hazard) {
  const unsigned *block = hazard->launch->block;
  if (!(hazard->traits & WF_TRAIT_GUESSED)) return "";
  return wf_format(arena,
                   " (the block of %ux%ux%u is a guess: state it with WARPFENCE_BLOCK or __launch_bounds__)",
                   block[0], block[1], block[2]);
}

// Empty unless a loop has a wide barrier that a known block might have narrowed.
static const char *advice_on(const wf_repair *repair) {
  const wf_hazard *hazard = repair->mends.at;
  const bool is_wider = repair->remedy == WF_REMEDY_BLOCK_BARRIER && hazard->scope == WF_SCOPE_WARP;
  if (!is_wider || !repair->place->block->loop || wf_has_known_shape(hazard->launch)) return "";
  return " (a warp barrier may do if you state the block with WARPFENCE_BLOCK)";
}

static void add_repair(writer *self, const wf_repair *repair) {
  wf_finding finding = wf_describe_hazard(self->arena, self->program, repair->mends.at);
  finding.status = WF_STATUS_REPAIRED;
  finding.repair = spell(self->arena, repair);
  const wf_op *place = repair->place;
  while (place->flags & WF_INSERTED) place = place->block->ops.at[wf_index_in_block(place) + 1];
  finding.repair_place = wf_place_of_op(self->arena, self->program, place);
  finding.message = wf_format(self->arena, "%s; %s %s%s", finding.message,
                              repair->remedy == WF_REMEDY_COHERENT_LOAD ? "made it" : "inserted",
                              finding.repair, repair->splits ? " on each path through the branch" : "");
  finding.message = wf_format(self->arena, "%s%s%s", finding.message, guess_of(self->arena, repair->mends.at),
                              advice_on(repair));
  add_fix(self, repair, "; in the source, ", &finding);
  WF_PUSH(self->arena, self->outcome->findings, finding);
}

// Whether a store's collision with itself is sure, or takes data or a block shape that may never occur.
static bool is_certain_collision(const writer *self, const wf_hazard *hazard) {
  const wf_facts *facts = self->plan->survey->slice->facts;
  unsigned address = wf_depends(facts, hazard->first.address),
           control = wf_control_of(facts, hazard->first.op);
  if (control & WF_ON_DATA) return false;
  if (hazard->traits & WF_TRAIT_POSSIBLE) return hazard->traits & WF_TRAIT_CROWDED;
  if (address & (WF_ON_DATA | WF_ON_ARGUMENT)) return false;
  return hazard->scope != WF_SCOPE_BLOCK || hazard->launch->origin != WF_ORIGIN_GUESS;
}

static const char *why_left(wf_arena *arena, const wf_plan *plan, const wf_hazard *hazard, bool certain) {
  if (hazard->handover == WF_HANDOVER_SIGNAL_SCOPE || hazard->handover == WF_HANDOVER_WAIT_SCOPE)
    return "give the flag's accesses the device's scope";
  if (hazard->scope == WF_SCOPE_GRID && !hazard->handover) return "no barrier orders two blocks";
  if (hazard->traits & WF_TRAIT_SELF)
    return certain ? "no barrier can mend that"
                   : "whether they do depends on the data or the launch, so this store is unchecked";
  if (hazard->unawaited.signal)
    return wf_format(arena, "it needs a wait on %s", wf_describe_unawaited(arena, &hazard->unawaited));
  if (hazard->lack == WF_LACK_SIGNAL)
    return hazard->queue == WF_QUEUE_TENSOR_MMA ? "it needs tcgen05.commit and a wait on its mbarrier"
                                                : "it needs a wait on its mbarrier";
  if (hazard->traits & WF_TRAIT_GUESSED && hazard->first.object->space == WF_SPACE_GLOBAL)
    return "global memory is not repaired on a guess";
  if (plan->gave_up) return "checking a repair exceeds the step limit";
  return hazard->lack == WF_LACK_EDGE || hazard->lack >= WF_LACK_START
             ? "no place for a barrier is proven safe"
             : "no place for a wait is proven safe";
}

// A call or a loop that is not understood may hold a barrier, or the wait for a flag.
static bool may_be_ordered_unseen(const writer *self, const wf_hazard *hazard) {
  if (hazard->traits & WF_TRAIT_SELF || hazard->lack != WF_LACK_EDGE || hazard->scope == WF_SCOPE_GRID)
    return false;
  WF_EACH (op, self->program->ops) {
    if (!((*op)->flags & WF_MAY_SYNCHRONISE)) continue;
    if ((*op)->order < hazard->from->order || (*op)->order < hazard->until->order) return true;
    if (hazard->carrier && wf_loop_contains(hazard->carrier, (*op)->block)) return true;
  }
  return false;
}

static void add_hazard(writer *self, const wf_hazard *hazard, const wf_repair *repair) {
  bool self_collision = hazard->traits & WF_TRAIT_SELF;
  bool certain =
      self_collision ? is_certain_collision(self, hazard) : repair || !(hazard->traits & WF_TRAIT_POSSIBLE);
  certain &= repair || !(hazard->traits & WF_TRAIT_GUESSED);
  const bool may_be_ordered = !repair && may_be_ordered_unseen(self, hazard);
  certain &= !may_be_ordered;
  wf_status status = certain ? WF_STATUS_UNSAFE : WF_STATUS_INCOMPLETE;
  if (!is_news(self, hazard, status, repair)) return;
  wf_finding finding = wf_describe_hazard(self->arena, self->program, hazard);
  finding.status = status;
  const char *ending = repair ? wf_format(self->arena, "it needs %s", spell(self->arena, repair))
                              : why_left(self->arena, self->plan, hazard, certain);
  if (may_be_ordered) ending = "what is not understood before them may order the two";
  finding.message = wf_format(self->arena, "%s%s; %s%s", certain ? "" : "incomplete: ", finding.message,
                              ending, guess_of(self->arena, hazard));
  if (repair)
    add_fix(self, repair, ": ", &finding);
  else
    finding.no_fix = ending;
  WF_PUSH(self->arena, self->outcome->findings, finding);
}

// A copy that does not wait for the buffer's readers does not wait for the copy before it either, and a
// reader that runs ahead of its data is also still there when that comes.
static bool follows_from_missing_wait(const wf_plan *plan, const wf_hazard *hazard) {
  if (!hazard->second.op || !hazard->second.writes || hazard->traits & WF_TRAIT_SELF) return false;
  bool follows_copy = hazard->unawaited.signal && hazard->queue == WF_QUEUE_NONE;
  bool follows_read =
      !hazard->unawaited.signal && !hazard->first.writes && hazard->second.op->args[WF_MBARRIER];
  WF_EACH (other, plan->left.list) {
    if (!other->unawaited.signal) continue;
    if (follows_copy && other->second.op == hazard->second.op && !other->first.writes) return true;
    if (follows_read && other->second.op == hazard->first.op && other->first.op == hazard->second.op)
      return true;
  }
  return false;
}

static void add_fault(writer *self, const wf_fault *fault, wf_status status) {
  bool doubt = status == WF_STATUS_INCOMPLETE;
  wf_finding finding = {.rule = doubt ? WF_RULE_NOT_UNDERSTOOD : WF_RULE_TMEM_ALLOCATION,
                        .status = status,
                        .message = wf_format(self->arena, "%s%s", doubt ? "incomplete: " : "", fault->text)};
  if (fault->op) finding.second.place = wf_place_of_op(self->arena, self->program, fault->op);
  WF_PUSH(self->arena, self->outcome->findings, finding);
}

void wf_add_unchecked_finding(wf_arena *arena, const char *reason, wf_outcome *outcome) {
  WF_PUSH(
      arena, outcome->findings,
      (wf_finding){.rule = WF_RULE_NOT_UNDERSTOOD,
                   .status = WF_STATUS_INCOMPLETE,
                   .message = wf_format(arena, "incomplete: the kernel is left as it is, since %s", reason)});
}

void wf_add_findings(wf_arena *arena, const wf_plan *plan, bool only_checks, wf_outcome *outcome) {
  writer self = {arena, plan, plan->survey->slice->facts->program, outcome, {0}, wf_find_fixes(plan)};
  WF_EACH (entry, plan->repairs) {
    const wf_repair *repair = *entry;
    if (!repair->withdrawn && !only_checks) add_repair(&self, repair);
    for (uint32_t i = 0; only_checks && !repair->withdrawn && i < repair->mends.count; ++i)
      add_hazard(&self, &repair->mends.at[i], repair);
  }
  WF_EACH (hazard, plan->left.list)
    if (!follows_from_missing_wait(plan, hazard)) add_hazard(&self, hazard, NULL);
  WF_EACH (fault, plan->survey->faults) add_fault(&self, fault, WF_STATUS_UNSAFE);
  WF_EACH (doubt, plan->survey->doubts) add_fault(&self, doubt, WF_STATUS_INCOMPLETE);
  if (plan->gave_up) wf_add_unchecked_finding(arena, "checking its repairs exceeds the step limit", outcome);
}
