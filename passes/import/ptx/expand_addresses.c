// Instructions that convert and test addresses, in the address space that ir/object.h lays out.
#include "import/ptx/expansions.h"

wf_op *wf_expand_address(const wf_inputs *in) {
  if (!wf_says(in, "shared")) return in->a;
  return wf_says(in, "to") ? wf_apply_number(in, WF_OP_AND, in->a, UINT32_MAX)
                           : wf_build_generic(in->builder, in->a);
}

// A mask that is narrower than the pointer leaves its high bits alone.
wf_op *wf_expand_pointer_mask(const wf_inputs *in) {
  unsigned width = wf_operand_value(in->instruction, 1)->bits;
  wf_op *mask = width < 64 ? wf_apply_number(in, WF_OP_OR, in->b, UINT64_MAX << width) : in->b;
  return wf_apply(in, WF_OP_AND, in->a, mask);
}

wf_op *wf_expand_rank(const wf_inputs *in) {
  return wf_apply_number(in, WF_OP_LSHR, wf_operand_as(in, 0, 32), WF_RANK_SHIFT);
}

// Where the compiler puts an argument or a constant is its own choice.
static bool is_placed_later(const wf_op *address) {
  while (address->code == WF_OP_ADD && address->flags & WF_POINTER) address = address->args[0];
  const wf_object *object = address->code == WF_OP_OBJECT ? address->object : NULL;
  return object && (object->space == WF_SPACE_ARGUMENTS || object->space == WF_SPACE_TABLE);
}

static wf_op *is_on_stack(const wf_inputs *in, wf_op *window) {
  wf_builder *builder = in->builder;
  if (!builder->first_stack_window) {
    builder->first_stack_window = wf_build_leaf(builder, WF_OP_CONSTANT, 64);
    builder->first_stack_window->number = WF_FOREIGN_POINTER >> WF_OBJECT_SHIFT;
  }
  wf_op *after_others = wf_apply(in, WF_OP_ULE, builder->first_stack_window, window);
  wf_op *is_object = wf_apply_number(in, WF_OP_ULT, window, WF_FOREIGN_POINTER >> WF_OBJECT_SHIFT);
  return wf_apply(in, WF_OP_AND, after_others, is_object);
}

// isspacep. `.shared` is the block's own memory, and `.shared::cluster` its peers' too.
wf_op *wf_expand_space_test(const wf_inputs *in) {
  wf_builder *builder = in->builder;
  wf_op *address = wf_operand_as(in, 0, 64);
  wf_op *window = wf_apply_number(in, WF_OP_LSHR, address, WF_OBJECT_SHIFT);
  wf_op *shared = wf_apply_number(in, WF_OP_EQ, window, WF_SHARED_WINDOW >> WF_OBJECT_SHIFT);
  if (wf_says(in, "shared")) {
    if (wf_says(in, "cluster") || !builder->maps_ranks) return shared;
    wf_op *owner = wf_expand_rank(in);
    return wf_apply(in, WF_OP_AND, shared, wf_apply(in, WF_OP_EQ, owner, wf_build_special(builder, WF_RANK)));
  }
  if (is_placed_later(address)) return NULL;
  wf_op *local = is_on_stack(in, window);
  if (wf_says(in, "local")) return local;
  wf_op *elsewhere = wf_build_not(builder, wf_apply(in, WF_OP_OR, shared, local));
  if (wf_says(in, "global")) return elsewhere;
  return wf_apply(in, WF_OP_AND, elsewhere, wf_build_opaque(builder, 1, &window, 1));
}

// The response to try_cancel is opaque, so the model lays it out in its low 64 bits: whether work was found,
// then the block's index. The machine's responses are one and zero.
wf_op *wf_expand_ticket(const wf_inputs *in) {
  static const struct {
    unsigned position, bits;
  } AXES[] = {{1, 31}, {32, 16}, {48, 16}};
  wf_op *ticket = wf_operand_as(in, 0, 64);
  if (wf_says(in, "is.canceled")) return wf_apply_number(in, WF_OP_NE, ticket, 0);
  unsigned first = wf_says(in, "z") ? 2 : wf_says(in, "y");
  wf_op *index = NULL;
  for (unsigned axis = 3; axis-- > first;) {
    index = wf_apply_number(in, WF_OP_LSHR, ticket, AXES[axis].position);
    index = wf_apply_number(in, WF_OP_AND, index, (1ULL << AXES[axis].bits) - 1);
    wf_set_result(in->instruction, axis - first, index);
  }
  return index;
}
