// Value numbering of the addresses that are the same in all threads and at all times, so that two loads of
// `view->data` lead to one object.
#include "import/loaded_pointers.h"

#include "support/map.h"
#include "support/math.h"

// Beyond these, more objects would make the sets of objects less exact.
enum { MAX_OBJECTS = WF_SET_BITS / 2 };

typedef struct number {
  uint64_t key;          // zero if the value may vary
  const wf_object *root; // the global memory that it points into, or null
} number;

static number number_of(const number *known, const wf_op *op) {
  bool is_steady_register =
      op->code == WF_OP_SPECIAL && op->variant >= WF_BLOCK_SIZE_X && op->variant <= WF_GRID_SIZE_Z;
  if (op->code == WF_OP_OBJECT && !(op->object && op->object->space == WF_SPACE_GLOBAL)) return (number){0};
  if (op->code == WF_OP_OBJECT) return (number){wf_mix(op->object->base), op->object};
  if (op->code == WF_OP_CONSTANT || op->code == WF_OP_ARGUMENT || is_steady_register)
    return (number){.key = wf_mix(op->id + 1)};
  bool is_steady_load = op->code == WF_OP_LOAD && !(op->flags & (WF_VOLATILE | WF_STRONG)) &&
                        known[op->args[WF_ADDRESS]->id].root;
  if (!is_steady_load && !(wf_is_arithmetic(op->code) && op->code != WF_OP_OPAQUE)) return (number){0};

  number result = {.key = wf_mix2(op->code, op->bits)};
  for (unsigned i = 0; i < 3 && op->args[i]; ++i) {
    if (!known[op->args[i]->id].key) return (number){0};
    result.key = wf_mix2(result.key, known[op->args[i]->id].key) | 1;
  }
  if (op->code == WF_OP_ADD && op->args[0]) result.root = known[op->args[0]->id].root;
  return result;
}

void wf_add_loaded_objects(wf_program *program) {
  wf_arena arena = {0};
  number *known = WF_NEW_ARRAY(&arena, number, program->ops.count);
  wf_map objects = {0};
  WF_EACH (block, program->blocks)
    WF_EACH (entry, (*block)->ops) {
      wf_op *op = *entry;
      known[op->id] = number_of(known, op);
      if (op->code != WF_OP_LOAD || !(op->flags & WF_POINTER) || !known[op->id].key) continue;
      uint64_t *slot = wf_map_slot(&arena, &objects, known[op->id].key >> 1);
      if (!*slot && program->objects.count < MAX_OBJECTS) {
        const char *name = wf_format(program->arena, "*%s", known[op->args[WF_ADDRESS]->id].root->name);
        *slot = (uintptr_t)wf_add_object(program->arena, &program->objects, WF_SPACE_GLOBAL, name);
      }
      known[op->id].root = op->object = (wf_object *)(uintptr_t)*slot;
    }
  wf_arena_free(&arena);
}
