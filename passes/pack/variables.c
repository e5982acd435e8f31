#include "pack/variables.h"

#include "ir/llvm.h"
#include "support/map.h"
#include "support/math.h"

#include <llvm-c/Target.h>

enum { WIDEST_ACCESS = 16, TILE_ALIGNMENT = 32, HIGHEST_ALIGNMENT = 1024 };

typedef struct survey {
  wf_arena *arena;
  wf_usage *usage;
  wf_variable **by_object;
  bool prints; // the stack may be read as printf's arguments
} survey;

typedef WF_VEC(wf_variable *) members;

static members variables_in(const survey *s, const wf_object_set *set) {
  members found = {0};
  WF_EACH_OBJECT (object, set, &s->usage->facts->program->objects)
    if (s->by_object[object->id]) WF_PUSH(s->arena, found, s->by_object[object->id]);
  return found;
}

static const wf_object_set *pointees(const survey *s, const wf_op *value) {
  return wf_pointees(s->usage->facts, value);
}

static void pin(const survey *s, const wf_object_set *objects, const char *reason) {
  const members pinned = variables_in(s, objects);
  WF_EACH (variable, pinned) (*variable)->pinned = reason;
}

static uint64_t alignment_needed(const wf_op *op) {
  if (op->code == WF_OP_TILE) return TILE_ALIGNMENT;
  const bool is_sized = op->code == WF_OP_LOAD || op->code == WF_OP_STORE || op->code == WF_OP_ATOMIC;
  return is_sized ? WF_MIN(op->number & -op->number, WIDEST_ACCESS) : WIDEST_ACCESS;
}

static void add_use(const survey *s, const wf_object_set *objects, wf_use use) {
  const wf_op *op = use.op;
  const members used = variables_in(s, objects);
  WF_EACH (member, used) {
    wf_variable *variable = *member;
    WF_PUSH(s->arena, variable->uses, use);
    variable->widest = WF_MAX(variable->widest, alignment_needed(op));
    variable->is_swizzled |=
        op->code == WF_OP_MMA || op->code == WF_OP_TENSOR_COPY || op->flags & WF_TENSOR_MAP;
    variable->is_remote |= op->flags & WF_PAIR || (op->code == WF_OP_ASYNC_COPY && op->args[WF_MASK]);
  }
}

static void add_access(const survey *s, const wf_op *op) {
  const wf_op *read = wf_read_pointer(op), *written = wf_written_pointer(op);
  const bool combines = op->code == WF_OP_ATOMIC || op->flags & WF_COMBINES;
  if (written) add_use(s, pointees(s, written), (wf_use){op, WF_ADDRESS, .reads = combines, .writes = true});
  if (read && op->code != WF_OP_ATOMIC)
    add_use(s, pointees(s, read),
            (wf_use){op, read == op->args[WF_SOURCE] ? WF_SOURCE : WF_ADDRESS, .reads = true});
  if (op->code == WF_OP_MMA || op->code == WF_OP_TENSOR_COPY) {
    const wf_object_set described = wf_objects_touched(s->usage->facts, op);
    add_use(s, &described, (wf_use){op, WF_SOURCE, .reads = true});
  }

  const bool names_shared =
      op->flags & WF_SHARED_ONLY || op->code == WF_OP_MATRIX || op->code == WF_OP_ASYNC_COPY;
  if (names_shared && (read || written) && !wf_may_point_into(s->usage->facts, read, WF_SPACE_SHARED) &&
      !wf_may_point_into(s->usage->facts, written, WF_SPACE_SHARED))
    s->usage->obstacle = "it uses a shared address that comes from no variable";
}

static void note_escapes(const survey *s, const wf_op *op) {
  const wf_facts *facts = s->usage->facts;
  const bool is_distance = op->code == WF_OP_SUB;
  const wf_object_set lost =
      s->prints && !is_distance ? wf_addresses_stored(facts, op) : wf_addresses_lost(facts, op);
  pin(s, &lost, is_distance ? "has its address compared with another's" : "has its address stored in memory");
}

// Code that compares or subtracts the addresses of two variables can tell that they overlap.
static void note_comparison(const survey *s, const wf_op *op) {
  const wf_object_set *a = pointees(s, op->args[0]), *b = pointees(s, op->args[1]);
  if (!wf_may_point_into(s->usage->facts, op->args[0], WF_SPACE_SHARED) ||
      !wf_may_point_into(s->usage->facts, op->args[1], WF_SPACE_SHARED))
    return;
  const wf_objects *objects = &s->usage->facts->program->objects;
  const wf_object *first = wf_set_next(a, objects, 0);
  if (!memcmp(a, b, sizeof *a) && !wf_set_next(a, objects, first->id + 1)) return;
  for (unsigned i = 0; i < 2; ++i)
    pin(s, pointees(s, op->args[i]), "has its address compared with another's");
}

// Setting, flipping or clearing an address's low bits stays inside a variable only if that is aligned to
// them.
static void note_bit_trick(const survey *s, const wf_op *op) {
  const members changed = variables_in(s, pointees(s, op));
  for (unsigned i = 0; i < 2 && changed.count; ++i) {
    const wf_formula *mask = wf_value_of(s->usage->symbolic, op->args[i], op->block, true);
    const int64_t low = op->code == WF_OP_AND ? ~mask->high : mask->low,
                  high = op->code == WF_OP_AND ? ~mask->low : mask->high;
    if (low < 0 || high < 1 || high >= HIGHEST_ALIGNMENT) continue;
    WF_EACH (variable, changed)
      (*variable)->widest = WF_MAX((*variable)->widest, 2ULL << (63 - __builtin_clzll((uint64_t)high)));
  }
}

static void survey_op(const survey *s, const wf_op *op) {
  pin(s, pointees(s, op->args[WF_MBARRIER]), "holds an mbarrier");
  note_escapes(s, op);
  if (wf_is_access(op->code) && !(op->flags & WF_PART)) add_access(s, op);
  if (wf_is_comparison(op->code) || op->code == WF_OP_SUB || op->code == WF_OP_XOR) note_comparison(s, op);
  if (op->code == WF_OP_AND || op->code == WF_OP_OR || op->code == WF_OP_XOR) note_bit_trick(s, op);
  const members mapped = op->code == WF_OP_MAP_RANK ? variables_in(s, pointees(s, op)) : (members){0};
  WF_EACH (variable, mapped) (*variable)->is_remote = true;
  if (op->code != WF_OP_UNKNOWN) return;
  pin(s, pointees(s, op->args[WF_ADDRESS]), "is used by something that is not understood");
  if (op->flags & WF_MAY_SYNCHRONISE)
    s->usage->obstacle = wf_format(s->arena, "%s is not understood", op->text);
}

static void list_variables(survey *s, const wf_program *program) {
  wf_map by_value = {0};
  WF_EACH (object, program->objects)
    if ((*object)->space == WF_SPACE_SHARED && !(*object)->dynamic && (*object)->value)
      wf_map_link(s->arena, &by_value, (*object)->value, *object);
  wf_variables *variables = &s->usage->variables;
  for (LLVMValueRef global = LLVMGetFirstGlobal(LLVMGetGlobalParent(program->kernel));
       global && variables->count < by_value.count; global = LLVMGetNextGlobal(global)) {
    wf_object *object = wf_map_find(&by_value, global);
    if (object && !LLVMGetAlignment(global))
      object->alignment =
          LLVMPreferredAlignmentOfGlobal(LLVMGetModuleDataLayout(LLVMGetGlobalParent(global)), global);
    if (object)
      WF_PUSH(s->arena, *variables,
              (wf_variable){object, .pinned = object->accepted ? "has intended races" : NULL});
  }
  WF_EACH (variable, *variables) s->by_object[variable->object->id] = variable;
}

static bool calls_printf(const wf_program *program) {
  LLVMValueRef print = LLVMGetNamedFunction(LLVMGetGlobalParent(program->copy), "vprintf");
  for (LLVMUseRef use = print ? LLVMGetFirstUse(print) : NULL; use; use = LLVMGetNextUse(use)) {
    LLVMValueRef call = LLVMIsAInstruction(LLVMGetUser(use));
    if (call && wf_function_of(call) == program->copy) return true;
  }
  return false;
}

wf_usage wf_usage_of(wf_symbolic *symbolic) {
  wf_arena *arena = symbolic->set.arena;
  const wf_facts *facts = symbolic->facts;
  const wf_program *program = facts->program;
  wf_usage usage = {.facts = facts, .symbolic = symbolic};
  survey s = {arena, &usage, WF_NEW_ARRAY(arena, wf_variable *, program->objects.count),
              calls_printf(program)};
  list_variables(&s, program);
  if (!usage.variables.count) return usage;
  usage.timeline = wf_timeline_of(arena, program);
  WF_EACH (block, program->blocks)
    WF_EACH (op, (*block)->ops) survey_op(&s, *op);
  return usage;
}

bool wf_differs(const wf_usage *usage, const wf_op *value, wf_thread_scope group) {
  const unsigned between_blocks = WF_ON_BLOCK | WF_ON_RANK | WF_ON_DATA;
  return wf_depends(usage->facts, value) & (WF_ON_THREAD | (group == WF_WITHIN_CLUSTER ? between_blocks : 0));
}
