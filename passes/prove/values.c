// The forms of the values that neither arithmetic nor the launch gives: loads and exchanges between lanes.
#include "prove/state.h"

#include <assert.h>

wf_context wf_define_launch(wf_prover *prover) {
  wf_domain *domain = &prover->domain;
  const wf_program *program = prover->facts->program;
  const unsigned *block = prover->claim->block[0] ? prover->claim->block : program->annotations.block;
  prover->launch = wf_launch_forms_of(domain, prover->facts, block);

  wf_context context = {.threads = wf_first_threads(domain->threads)};
  if (!block[0] && wf_has_flat_block(program)) {
    const wf_form *room =
        wf_add_forms(domain, prover->launch.registers[WF_BLOCK_SIZE_X], -1, prover->launch.thread_number);
    wf_assume_at_least_zero(domain, &context, wf_shift_form(domain, room, -1));
  }
  return context;
}

wf_reading wf_reading_of(const wf_prover *prover, const wf_op *op) {
  bool is_unsigned = prover->relevance.readings[op->id] == WF_AS_UNSIGNED || op->bits == 1;
  return is_unsigned ? WF_AS_UNSIGNED : WF_AS_SIGNED;
}

static const wf_form *any_value(wf_prover *prover, const wf_op *op, unsigned level) {
  return wf_any_value(&prover->domain, op, wf_reading_of(prover, op), level);
}

typedef enum steadiness { CHANGES, SETTLES, NEVER_CHANGES } steadiness;

// A compared object changes only across barriers, or else the proof fails anyway.
static steadiness steadiness_of(const wf_prover *prover, const wf_op *load) {
  const wf_object_set *objects = wf_pointees(prover->facts, load->args[WF_ADDRESS]);
  if (load->flags & WF_STRONG) return CHANGES;
  bool may_be_written = prover->relevance.writes_anywhere || load->flags & WF_VOLATILE;
  steadiness result = wf_set_is_empty(objects) && may_be_written ? CHANGES : NEVER_CHANGES;
  WF_EACH_OBJECT (object, objects, &prover->facts->program->objects) {
    if (object->space == WF_SPACE_SHARED && !object->accepted)
      result = WF_MIN(result, SETTLES);
    else if (object->space == WF_SPACE_PRIVATE || load->flags & WF_VOLATILE ||
             wf_set_has(&prover->relevance.written, object))
      result = CHANGES;
  }
  return result;
}

static const wf_form *loaded_value(wf_prover *prover, const wf_path *path, const wf_op *load) {
  const wf_form *address = wf_form_of(prover, path, load->args[WF_ADDRESS]);
  steadiness memory = load->guard ? CHANGES : steadiness_of(prover, load);
  if (memory != NEVER_CHANGES)
    return any_value(prover, load, memory == CHANGES ? WF_LEVEL_THREAD : wf_form_level(address));
  wf_reading reading = wf_reading_of(prover, load);
  wf_unknown word = {.range = wf_type_range(load->bits, reading), .op = load, .operands = {address}};
  return wf_marked_exact(&prover->domain, wf_derived_unknown(&prover->domain, word), reading);
}

static const wf_form *exchanged_value(wf_prover *prover, const wf_path *path, const wf_op *op) {
  const wf_op *mask = op->args[WF_MASK], *control = op->args[WF_COUNT];
  bool is_whole =
      wf_is_constant(mask) && (uint32_t)mask->number == UINT32_MAX && path->level >= WF_LEVEL_WARP;
  if (!is_whole || op->guard || op->flags & WF_VALIDITY || op->code == WF_OP_MATCH)
    return any_value(prover, op, WF_LEVEL_THREAD);
  if (op->code != WF_OP_SHUFFLE) return any_value(prover, op, WF_LEVEL_WARP);
  const wf_form *offered = wf_form_of(prover, path, op->args[WF_VALUE]);
  if (wf_form_level(offered) >= WF_LEVEL_WARP) return offered;
  bool broadcasts = op->variant == WF_SHUFFLE_INDEX && wf_is_constant(control) &&
                    control->number == WF_WARP_SIZE - 1 &&
                    wf_form_level(wf_form_of(prover, path, op->args[WF_SOURCE])) >= WF_LEVEL_WARP;
  return any_value(prover, op, broadcasts ? WF_LEVEL_WARP : WF_LEVEL_THREAD);
}

static const wf_form *computed_value(wf_prover *prover, const wf_path *path, const wf_op *op) {
  const wf_form *operands[3] = {0};
  for (unsigned i = 0; i < 3 && op->args[i]; ++i) operands[i] = wf_form_of(prover, path, op->args[i]);
  bool is_loaded_subscript =
      op->code == WF_OP_MUL && op->number && wf_depends(prover->facts, op) & WF_ON_DATA;
  const wf_interval dimension = {0, (int64_t)op->number - 1};
  if (is_loaded_subscript && prover->claim->trusts_subscripts &&
      !wf_lies_within(wf_range_of(&prover->domain, &path->context, operands[0]), dimension))
    operands[0] = wf_fresh_unknown(
        &prover->domain,
        (wf_unknown){.level = (uint8_t)wf_form_level(operands[0]), .range = dimension, .op = op});
  return wf_transfer(&prover->domain, &path->context, op, operands, wf_reading_of(prover, op));
}

static const wf_form *value_of(wf_prover *prover, const wf_path *path, const wf_op *op) {
  const wf_form *given = wf_form_at_launch(&prover->launch, op, wf_reading_of(prover, op));
  if (given) return given;
  if (wf_is_arithmetic(op->code)) return computed_value(prover, path, op);
  if (wf_is_exchange(op->code)) return exchanged_value(prover, path, op);
  switch (op->code) {
  case WF_OP_MAP_RANK:
    // Such a kernel is not proved, but a witness can still be found from the offset in the other block.
    return prover->relevance.reaches_peers ? wf_form_of(prover, path, op->args[WF_ADDRESS])
                                           : any_value(prover, op, WF_LEVEL_THREAD);
  case WF_OP_LOAD: return loaded_value(prover, path, op);
  case WF_OP_BARRIER: {
    bool is_of_all = !op->args[WF_COUNT] && !op->guard && path->level >= WF_LEVEL_BLOCK;
    return any_value(prover, op, is_of_all ? WF_LEVEL_BLOCK : WF_LEVEL_THREAD);
  }
  default: return any_value(prover, op, WF_LEVEL_THREAD);
  }
}

void wf_evaluate(wf_prover *prover, const wf_path *path, const wf_op *op) {
  prover->values[op->id] = value_of(prover, path, op);
  assert(prover->values[op->id]);
}

const wf_form *wf_form_of(wf_prover *prover, const wf_path *path, const wf_op *op) {
  // A repair's operands stand in no block.
  if (!op->block) wf_evaluate(prover, path, op);
  return prover->values[op->id] ? prover->values[op->id] : any_value(prover, op, WF_LEVEL_THREAD);
}
