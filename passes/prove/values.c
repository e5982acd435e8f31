// The forms of the values that no arithmetic gives: registers, inputs, loads and exchanges between lanes.
#include "prove/state.h"

#include <assert.h>

enum { MAX_GRID_HEIGHT = 65535 };

static const wf_form *in_range(wf_prover *prover, const wf_op *op, int64_t low, int64_t high,
                               unsigned level) {
  return wf_fresh_unknown(&prover->domain,
                          (wf_unknown){.level = (uint8_t)level, .range = {low, high}, .op = op});
}

static const wf_form *coordinates(wf_prover *prover, const unsigned block[3], unsigned axis) {
  int64_t values[WF_MAX_BLOCK_THREADS];
  values[0] = 0;
  for (uint32_t t = 0; t < prover->domain.threads; ++t) values[t] = wf_coordinate(block, t, axis);
  return wf_make_form(&prover->domain, wf_vector_of(&prover->domain, values), NULL);
}

static const wf_form *thread_numbers(wf_prover *prover) {
  return coordinates(prover, (unsigned[]){prover->domain.threads, 1, 1}, 0);
}

static void define_axis(wf_prover *prover, const unsigned block[3], unsigned axis) {
  const wf_program *program = prover->facts->program;
  const wf_form **index = &prover->specials[WF_THREAD_X + axis],
                **extent = &prover->specials[WF_BLOCK_SIZE_X + axis];
  if (block[0]) {
    *index = coordinates(prover, block, axis);
    *extent = wf_constant_form(&prover->domain, block[axis]);
    return;
  }
  *extent = in_range(prover, NULL, 1, prover->domain.threads, WF_LEVEL_BLOCK);
  if (!axis && wf_has_flat_block(program))
    *index = thread_numbers(prover);
  else
    *index = in_range(prover, NULL, 0, prover->domain.threads - 1, WF_LEVEL_THREAD);
}

// Zeros if there is none.
static const unsigned *stated_block(const wf_prover *prover) {
  return prover->claim->block[0] ? prover->claim->block : prover->facts->program->annotations.block;
}

wf_context wf_define_launch(wf_prover *prover) {
  wf_domain *domain = &prover->domain;
  const wf_program *program = prover->facts->program;
  const unsigned *block = stated_block(prover);
  for (unsigned axis = 0; axis < 3; ++axis) define_axis(prover, block, axis);
  prover->specials[WF_LANE] = coordinates(prover, (unsigned[]){WF_WARP_SIZE, WF_MAX_WARPS, 1}, 0);

  wf_context context = {.threads = wf_first_threads(domain->threads)};
  if (!block[0] && wf_has_flat_block(program)) {
    const wf_form *room = wf_add_forms(domain, prover->specials[WF_BLOCK_SIZE_X], -1, thread_numbers(prover));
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

static const wf_form *special_value(wf_prover *prover, const wf_op *op) {
  if (op->variant < WF_COUNT_OF(prover->specials) && prover->specials[op->variant])
    return prover->specials[op->variant];
  if (op->variant >= WF_BLOCK_X && op->variant <= WF_GRID_SIZE_Z) {
    int64_t least = op->variant >= WF_GRID_SIZE_X, most = op->variant % 3 ? MAX_GRID_HEIGHT : INT32_MAX;
    return in_range(prover, op, least, most - 1 + least, WF_LEVEL_BLOCK);
  }
  return any_value(prover, op,
                   wf_depends(prover->facts, op) & WF_ON_THREAD ? WF_LEVEL_THREAD : WF_LEVEL_BLOCK);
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
  // A stated block may have an axis that the kernel never reads, along which the numbers repeat.
  if (op->is_thread_number && !stated_block(prover)[0]) return thread_numbers(prover);
  const wf_form *operands[3] = {0};
  for (unsigned i = 0; i < 3 && op->args[i]; ++i) operands[i] = wf_form_of(prover, path, op->args[i]);
  bool is_loaded_subscript =
      op->code == WF_OP_MUL && op->number && wf_depends(prover->facts, op) & WF_ON_DATA;
  const wf_interval dimension = {0, (int64_t)op->number - 1};
  if (is_loaded_subscript && prover->claim->trusts_subscripts &&
      !wf_lies_within(wf_range_of(&prover->domain, &path->context, operands[0]), dimension))
    operands[0] = in_range(prover, op, dimension.low, dimension.high, wf_form_level(operands[0]));
  return wf_transfer(&prover->domain, &path->context, op, operands, wf_reading_of(prover, op));
}

static const wf_form *constant_value(wf_prover *prover, const wf_op *op, int64_t value) {
  bool fits = value >= -WF_LARGEST && value <= WF_LARGEST;
  return fits ? wf_constant_form(&prover->domain, value) : any_value(prover, op, WF_LEVEL_BLOCK);
}

static const wf_form *value_of(wf_prover *prover, const wf_path *path, const wf_op *op) {
  if (wf_is_arithmetic(op->code)) return computed_value(prover, path, op);
  if (wf_is_exchange(op->code)) return exchanged_value(prover, path, op);
  switch (op->code) {
  case WF_OP_CONSTANT:
    return constant_value(prover, op, op->bits > 1 ? wf_signed(op->number, op->bits) : (int64_t)op->number);
  case WF_OP_OBJECT: return constant_value(prover, op, (int64_t)op->object->base);
  case WF_OP_ARGUMENT: return any_value(prover, op, WF_LEVEL_BLOCK);
  case WF_OP_SPECIAL: return special_value(prover, op);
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
