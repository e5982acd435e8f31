// Builds the operations of a repair, and puts them into the program and takes them out.
#include "repair/planner.h"

wf_op *wf_draft_op(wf_planner *planner, wf_opcode code, unsigned variant, uint32_t flags) {
  wf_op *op = wf_new_op(planner->program, code, code <= WF_OP_SPECIAL ? 32 : 0);
  op->variant = (uint16_t)variant;
  op->flags = flags | WF_INSERTED;
  op->number = code == WF_OP_BARRIER; // tells it from the user's
  return op;
}

wf_op *wf_draft_constant(wf_planner *planner, uint64_t value) {
  wf_op *op = wf_draft_op(planner, WF_OP_CONSTANT, 0, 0);
  op->number = value & UINT32_MAX;
  return op;
}

static wf_op *draft_register(wf_planner *planner, unsigned special) {
  return wf_draft_op(planner, WF_OP_SPECIAL, special, 0);
}

// The x axis stands for all three: the thread's number, and the block's count of threads.
wf_op *wf_draft_special(wf_planner *planner, wf_special special) {
  if (wf_has_flat_block(planner->program) || special == WF_LANE) return draft_register(planner, special);
  wf_op *result = draft_register(planner, special + 2);
  for (unsigned axis = 2; axis-- > 0;) {
    result = wf_draft_binary(planner, WF_OP_MUL, result, draft_register(planner, WF_BLOCK_SIZE_X + axis));
    if (special == WF_THREAD_X)
      result = wf_draft_binary(planner, WF_OP_ADD, result, draft_register(planner, WF_THREAD_X + axis));
  }
  return result;
}

wf_op *wf_draft_binary(wf_planner *planner, wf_opcode code, wf_op *a, wf_op *b) {
  wf_op *op = wf_draft_op(planner, code, 32, 0);
  op->args[0] = a;
  op->args[1] = b;
  return op;
}

wf_op *wf_draft_immediate(wf_planner *planner, wf_opcode code, wf_op *a, uint64_t b) {
  return wf_draft_binary(planner, code, a, wf_draft_constant(planner, b));
}

wf_repair *wf_begin_repair(wf_planner *planner, wf_remedy remedy, const wf_op *place) {
  wf_repair *repair = WF_NEW(planner->arena, wf_repair);
  *repair = (wf_repair){.remedy = remedy, .place = place};
  WF_PUSH(planner->arena, planner->plan->repairs, repair);
  return repair;
}

void wf_add_to_repair(wf_planner *planner, wf_repair *repair, wf_op *op, const wf_op *before) {
  wf_insert_op(planner->program, op, before);
  WF_PUSH(planner->arena, repair->ops, op);
}

// A coherent load is the one repair that changes an operation and inserts none.
static void toggle_coherence(wf_program *program, const wf_repair *repair) {
  if (repair->remedy == WF_REMEDY_COHERENT_LOAD) program->ops.at[repair->place->id]->flags ^= WF_NON_COHERENT;
}

// Its operations stay where they are, doing nothing, so that restoring them keeps their order among others.
void wf_withdraw(wf_program *program, wf_repair *repair) {
  if (repair->withdrawn) return;
  repair->codes = WF_NEW_ARRAY(program->arena, wf_opcode, repair->ops.count);
  for (uint32_t i = 0; i < repair->ops.count; ++i) {
    repair->codes[i] = repair->ops.at[i]->code;
    repair->ops.at[i]->code = WF_OP_EDGE;
  }
  toggle_coherence(program, repair);
  repair->withdrawn = true;
}

void wf_restore(wf_program *program, wf_repair *repair) {
  for (uint32_t i = 0; i < repair->ops.count; ++i) repair->ops.at[i]->code = repair->codes[i];
  toggle_coherence(program, repair);
  repair->withdrawn = false;
}

static uint64_t key_of(const wf_op *place, wf_remedy remedy, unsigned form) {
  return (uint64_t)place->id << 16 | (uint64_t)remedy << 8 | form;
}

bool wf_was_tried(const wf_planner *planner, const wf_op *place, wf_remedy remedy, unsigned form) {
  return wf_map_get(&planner->tried, key_of(place, remedy, form));
}

void wf_mark_tried(wf_planner *planner, const wf_op *place, wf_remedy remedy, unsigned form) {
  *wf_map_slot(planner->arena, &planner->tried, key_of(place, remedy, form)) = 1;
}
