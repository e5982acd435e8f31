// Branches, calls and exits.
#include "ops/ops.h"

#include <string.h>

static void jump(ex_thread *t, const ex_operand *label) {
  if (label->kind != EX_LABEL) ex_stop(t, EX_UNSUPPORTED, "the target is not a label");
  t->next = t->frame.function->code.items + label->index;
}

static void run_bra(ex_thread *t) { jump(t, ex_operand_at(t->now, 0)); }

static void run_brx(ex_thread *t) {
  const ex_operand *table = ex_operand_at(t->now, 1);
  if (ex_u32(t, 0) >= ex_member_count(table)) ex_stop(t, EX_TRAP, "indexes past its branch table");
  jump(t, ex_member(table, ex_u32(t, 0)));
}

// A call is `(results), callee, (arguments)`, and either list may be missing.
static uint32_t callee_position(const ex_instruction *call) {
  return ex_operand_at(call, 0)->kind == EX_GROUP;
}

// Copies each variable of the list `from`, in the frame at `from_base`, to its counterpart.
static void copy_variables(ex_thread *t, const ex_operand *to, uint32_t to_base, const ex_operand *from,
                           uint32_t from_base, uint32_t count) {
  for (uint32_t i = 0; i < count; ++i) {
    if (to[i].kind != EX_FRAME_VARIABLE || from[i].kind != EX_FRAME_VARIABLE)
      ex_stop(t, EX_UNSUPPORTED, "only .param variables can be passed");
    memcpy(t->stack.items + to_base + to[i].index, t->stack.items + from_base + from[i].index,
           to[i].size < from[i].size ? to[i].size : from[i].size);
  }
}

static uint32_t list_length(const ex_operand *list) { return list->kind == EX_GROUP ? list->size : 0; }

static void run_call(ex_thread *t) {
  const ex_program *program = t->machine->program;
  const uint64_t index = ex_raw(t, callee_position(t->now)) - EX_CODE_WINDOW;
  if (index >= program->functions.size) ex_stop(t, EX_TRAP, "calls something that is not a function");
  const ex_function *callee = program->functions.items[index];
  if (!callee->code.size) ex_stop(t, EX_UNSUPPORTED, "'%s' has no body", callee->name);
  const ex_operand *arguments = ex_operand_at(t->now, callee_position(t->now) + 1);
  if (list_length(arguments) != callee->parameters.size ||
      list_length(ex_operand_at(t->now, 0)) > callee->results.size)
    ex_stop(t, EX_TRAP, "the call does not match '%s'", callee->name);
  const uint32_t caller_base = t->frame.first_byte;
  ex_enter(t, callee);
  copy_variables(t, callee->parameters.items, t->frame.first_byte, arguments->members, caller_base,
                 list_length(arguments));
}

static void run_ret(ex_thread *t) {
  if (!t->callers.size) {
    ex_exit(t);
    return;
  }
  const ex_operand *results = ex_operand_at(t->frame.call, 0);
  copy_variables(t, results->members, t->callers.items[t->callers.size - 1].first_byte,
                 t->frame.function->results.items, t->frame.first_byte, list_length(results));
  ex_leave(t);
}

static void run_trap(ex_thread *t) { ex_stop(t, EX_TRAP, "traps"); }
static void run_nanosleep(ex_thread *t) { t->yields = true; }
static void run_hint(ex_thread *t) { (void)t; }

const ex_opcode EX_CONTROL_OPS[] = {
    {"bra", run_bra, NULL},
    {"brx", run_brx, NULL},
    {"call", run_call, NULL},
    {"ret", run_ret, NULL},
    {"exit", ex_exit, NULL},
    {"trap", run_trap, NULL},
    {"nanosleep", run_nanosleep, NULL},
    {"pmevent", run_hint, NULL},
    {"setmaxnreg", run_hint, NULL},
    {"wgmma.fence", run_hint, NULL},
    {0},
};
