// Registers become values, and forward branches become guards. The only loop understood is the one that
// repeats an mbarrier test until it succeeds. Clobbers are ignored: authors often leave them out.
#include "import/ptx/inline_ptx.h"

#include "import/ptx/arithmetic.h"
#include "import/ptx/operations.h"
#include "import/ptx/reader.h"
#include "import/ptx/special_registers.h"
#include "ir/llvm.h"
#include "support/math.h"

#include <ctype.h>

typedef struct binding {
  const char *name;
  wf_op *value;
} binding;
typedef WF_VEC(binding) bindings;

typedef struct lowering {
  wf_builder *builder;
  wf_arena *arena; // for what the program does not keep
  const wf_asm_block *block;
  wf_ops operands;    // by the number after "$"
  bindings registers; // named ones
  bindings labels;    // for each, the threads that jump to it
  wf_op *active;      // the threads that are here; null for all
  wf_ptx_statements statements;
  const wf_ptx_statement *loop_end; // the branch back of the loop that is being lowered, or null
} lowering;

static wf_op **bind(lowering *self, bindings *list, const char *name) {
  WF_EACH (entry, *list)
    if (strcmp(entry->name, name) == 0) return &entry->value;
  WF_PUSH(self->arena, *list, (binding){name, NULL});
  return &WF_LAST(*list).value;
}

static wf_op **register_named(lowering *self, const char *name) {
  if (name[0] == '$' && isdigit((unsigned char)name[1])) {
    unsigned long index = strtoul(name + 1, NULL, 10);
    if (index < self->operands.count) return &self->operands.at[index];
  }
  return bind(self, &self->registers, name);
}

// A register that this block has not set may have been set by another.
static wf_op *read_register(lowering *self, const char *name) {
  wf_op *value = *register_named(self, name);
  if (!value)
    value = wf_lower_special_register(self->builder, wf_instruction_name(self->arena, name + (*name == '%')));
  return value ? value : wf_build(self->builder, WF_OP_ARBITRARY, 64);
}

static wf_op *read_atom(lowering *self, const wf_ptx_atom *atom) {
  wf_builder *builder = self->builder;
  wf_op *value = atom->name ? read_register(self, atom->name) : wf_build_constant(builder, 64, atom->number);
  if (atom->negated)
    value = wf_build_binary(builder, WF_OP_SUB, wf_build_constant(builder, value->bits, 0), value);
  return atom->inverted ? wf_build_not(builder, value) : value;
}

static wf_operand read_operand(lowering *self, const wf_ptx_operand *text) {
  wf_operand operand = {WF_NEW_ARRAY(self->arena, wf_op *, text->atoms.count), text->atoms.count,
                        text->bracketed};
  for (uint32_t i = 0; i < operand.count; ++i) operand.values[i] = read_atom(self, &text->atoms.at[i]);
  WF_EACH (addend, text->addends)
    operand.values[0] = wf_build_offset(self->builder, operand.values[0], read_atom(self, addend));
  return operand;
}

static bool is_nobody(const wf_op *threads) { return wf_is_constant(threads) && !threads->number; }

static wf_op *both(lowering *self, wf_op *a, wf_op *b) {
  if (is_nobody(a) || is_nobody(b)) return is_nobody(a) ? a : b;
  return a && b ? wf_build_binary(self->builder, WF_OP_AND, a, b) : a ? a : b;
}

static wf_op *guard_of(lowering *self, const wf_ptx_statement *statement) {
  if (!statement->guard.name) return NULL;
  return wf_build_immediate(self->builder, WF_OP_NE, read_atom(self, &statement->guard), 0);
}

static void write_results(lowering *self, const wf_ptx_operand *destination, wf_op **results, wf_op *guard) {
  for (uint32_t i = 0; i < destination->atoms.count; ++i) {
    const char *name = destination->atoms.at[i].name;
    if (!name || strcmp(name, "_") == 0) continue;
    wf_op *value = results[i] ? results[i] : wf_build(self->builder, WF_OP_ARBITRARY, 64);
    // An output that nothing has set is undefined, and may as well be this value.
    if (guard && (name[0] != '$' || *register_named(self, name))) {
      wf_op *old = read_register(self, name);
      unsigned bits = WF_MAX(old->bits, value->bits);
      old = wf_build_resize(self->builder, old, bits, false);
      value = wf_build_select(self->builder, guard, wf_build_resize(self->builder, value, bits, false), old);
    }
    *register_named(self, name) = value;
  }
}

static void give_up(lowering *self, const char *what) {
  self->builder->guard = NULL;
  wf_build_unknown(self->builder, what, self->block->inputs, self->block->input_count, true);
}

// A constant operand can be part of a qualifier, as in `cta_group::%2`.
static const char *fill_in_constants(lowering *self, const char *mnemonic) {
  const char *hole = strchr(mnemonic, '$');
  if (!hole || !isdigit((unsigned char)hole[1])) return mnemonic;
  const char *text = "";
  for (; hole; hole = strchr(mnemonic, '$')) {
    char *rest = NULL;
    unsigned long index = strtoul(hole + 1, &rest, 10);
    if (index >= self->operands.count || !wf_is_constant(self->operands.at[index])) break;
    text = wf_format(self->arena, "%s%.*s%u", text, (int)(hole - mnemonic), mnemonic,
                     (unsigned)self->operands.at[index]->number);
    mnemonic = rest;
  }
  return wf_format(self->arena, "%s%s", text, mnemonic);
}

static bool lower_instruction(lowering *self, const wf_ptx_statement *statement, wf_op *guard) {
  wf_instruction instruction = {
      .name = wf_instruction_name(self->arena, fill_in_constants(self, statement->mnemonic)),
      .result_bits = 64};
  const wf_operation *row = wf_find_operation(instruction.name);
  instruction.repeats = self->loop_end && row && row->code == WF_OP_MBARRIER_TEST;
  bool has_result = statement->operands.count && (!row || row->ptx_roles[0] == 'r');
  if (has_result) instruction.result_count = statement->operands.at[0].atoms.count;
  instruction.results = WF_NEW_ARRAY(self->arena, wf_op *, instruction.result_count);
  for (uint32_t i = has_result; i < statement->operands.count; ++i)
    WF_PUSH(self->arena, instruction.operands, read_operand(self, &statement->operands.at[i]));
  self->builder->guard = guard;
  if (!(row ? wf_lower_operation(self->builder, &instruction, row)
            : wf_lower_arithmetic(self->builder, &instruction)))
    return false;
  if (instruction.repeats) wf_set_result(&instruction, 0, wf_build_constant(self->builder, 1, 1));
  if (has_result) write_results(self, &statement->operands.at[0], instruction.results, guard);
  return true;
}

static const char *branch_target(const wf_ptx_statement *statement) {
  if (!statement->mnemonic || !wf_starts_with(statement->mnemonic, "bra") || statement->operands.count != 1)
    return NULL;
  return statement->operands.at[0].atoms.at[0].name;
}

static void lower_branch(lowering *self, const char *label, wf_op *condition) {
  wf_builder *builder = self->builder;
  if (!condition) condition = wf_build_constant(builder, 1, 1);
  wf_op *jumping = both(self, self->active, condition), **arriving = bind(self, &self->labels, label);
  *arriving = *arriving ? wf_build_binary(builder, WF_OP_OR, *arriving, jumping) : jumping;
  self->active = both(self, self->active, wf_build_not(builder, condition));
}

static void lower_label(lowering *self, const char *label) {
  wf_op *arriving = *bind(self, &self->labels, label);
  if (arriving && self->active)
    self->active = wf_build_binary(self->builder, WF_OP_OR, self->active, arriving);
  if (wf_is_constant(self->active) && self->active->number) self->active = NULL;
}

static const wf_ptx_statement *find_label(const lowering *self, const char *label) {
  WF_EACH (statement, self->statements)
    if (statement->label && strcmp(statement->label, label) == 0) return statement;
  return NULL;
}

static const wf_ptx_statement *last_branch_back(const lowering *self, const wf_ptx_statement *head) {
  for (const wf_ptx_statement *at = &WF_LAST(self->statements); at > head; --at)
    if (branch_target(at) && strcmp(branch_target(at), head->label) == 0) return at;
  return NULL;
}

static bool traps(const wf_ptx_statement *statement) {
  return statement->mnemonic && strcmp(statement->mnemonic, "trap") == 0 && !statement->guard.name;
}

// Whether a thread that goes on at `next` does anything but trap.
static bool goes_on(const lowering *self, const wf_ptx_statement *next) {
  while (next && next < &WF_LAST(self->statements) && next->label) ++next;
  return !next || next > &WF_LAST(self->statements) || !traps(next);
}

// A wait is a loop with one test, no other effect and one way out, as in
//   again: mbarrier.try_wait p, [m], 0; @p bra done; nanosleep 20; bra again; done:
// Only its last round is lowered, so what the earlier ones computed is forgotten.
static bool enter_wait_loop(lowering *self, const wf_ptx_statement *head, const wf_ptx_statement *end) {
  unsigned tests = 0, exits = end->guard.name && goes_on(self, end + 1);
  for (const wf_ptx_statement *at = head; at < end; ++at) {
    if (at->label) continue;
    if (branch_target(at)) {
      const wf_ptx_statement *target = find_label(self, branch_target(at));
      exits += (!target || target < head || target > end) && goes_on(self, target);
      continue;
    }
    const wf_operation *row = wf_find_operation(wf_instruction_name(self->arena, at->mnemonic));
    if (row && row->code == WF_OP_MBARRIER_TEST)
      ++tests;
    else if (row && row->code != WF_OP_EDGE)
      return false;
    if (row || !at->operands.count) continue;
    WF_EACH (atom, at->operands.at[0].atoms)
      if (atom->name) *register_named(self, atom->name) = wf_build(self->builder, WF_OP_ARBITRARY, 64);
  }
  self->loop_end = end;
  return tests == 1 && exits == 1;
}

// Returns false for a loop that is no wait, and for a branch out of the block.
static bool lower_control(lowering *self, const wf_ptx_statement *statement) {
  if (statement->label) {
    lower_label(self, statement->label);
    const wf_ptx_statement *end = last_branch_back(self, statement);
    return !end || (!self->loop_end && enter_wait_loop(self, statement, end));
  }
  const wf_ptx_statement *target = find_label(self, branch_target(statement));
  if (!target) return false;
  wf_op *condition = guard_of(self, statement);
  if (target > statement) {
    lower_branch(self, target->label, condition);
    return true;
  }
  if (statement == self->loop_end) self->loop_end = NULL;
  // Once the test has succeeded, nobody may go round again.
  return is_nobody(both(self, self->active, condition));
}

// Outputs are numbered first. An input whose constraint is a number starts that output off.
static bool bind_operands(lowering *self) {
  const wf_asm_block *block = self->block;
  const char *at = wf_copy_string(self->arena, block->constraints, block->constraints_length);
  if (strchr(at, '*')) return false;
  for (uint32_t input = 0; *at && *at != '~'; at += *at == ',') {
    wf_op *value = *at != '=' && input < block->input_count ? block->inputs[input++] : NULL;
    unsigned long tied = isdigit((unsigned char)*at) ? strtoul(at, NULL, 10) : UINT32_MAX;
    if (tied < self->operands.count) self->operands.at[tied] = value;
    WF_PUSH(self->arena, self->operands, value);
    at += strcspn(at, ",");
  }
  return true;
}

static void lower_block(lowering *self) {
  if (!bind_operands(self) ||
      !wf_read_ptx(self->arena, self->block->text, self->block->text_length, &self->statements)) {
    give_up(self, "inline asm that could not be read");
    return;
  }
  WF_EACH (statement, self->statements) {
    if (statement->label || branch_target(statement)) {
      if (lower_control(self, statement)) continue;
      give_up(self, "a loop in inline asm");
      return;
    }
    if (!lower_instruction(self, statement, both(self, self->active, guard_of(self, statement)))) {
      give_up(self, wf_format(self->builder->program->arena, "the instruction '%.60s'", statement->mnemonic));
      return;
    }
  }
  for (uint32_t i = 0; i < WF_MIN(self->block->output_count, self->operands.count); ++i)
    self->block->outputs[i] = self->operands.at[i];
}

void wf_lower_inline_ptx(wf_builder *builder, const wf_asm_block *block) {
  wf_arena arena = {0};
  lowering self = {.builder = builder, .arena = &arena, .block = block};
  lower_block(&self);
  builder->guard = NULL;
  wf_arena_free(&arena);
}
