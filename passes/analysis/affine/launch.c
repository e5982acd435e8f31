// What the block's shape settles is a concrete vector, and the rest is an unknown with the hardware's range.
//
//   threadIdx.x in a block of 4 by 2      (0, 1, 2, 3, 0, 1, 2, 3)
//   blockIdx.y                            u in [0, 65534], the same in all threads
#include "analysis/affine/launch.h"

enum { MAX_GRID_HEIGHT = 65535 };

static const wf_form *in_range(wf_domain *domain, const wf_op *op, wf_interval range, unsigned level) {
  return wf_fresh_unknown(domain, (wf_unknown){.level = (uint8_t)level, .range = range, .op = op});
}

static const wf_form *coordinates(wf_domain *domain, const unsigned block[3], unsigned axis) {
  int64_t values[WF_MAX_BLOCK_THREADS];
  values[0] = 0;
  for (uint32_t t = 0; t < domain->threads; ++t) values[t] = wf_coordinate(block, t, axis);
  return wf_make_form(domain, wf_vector_of(domain, values), NULL);
}

wf_launch_forms wf_launch_forms_of(wf_domain *domain, const wf_facts *facts, const unsigned block[3]) {
  wf_launch_forms launch = {.domain = domain, .facts = facts};
  if (!block[0]) launch.thread_number = coordinates(domain, (unsigned[]){domain->threads, 1, 1}, 0);
  for (unsigned axis = 0; axis < 3; ++axis) {
    const wf_form **index = &launch.registers[WF_THREAD_X + axis],
                  **extent = &launch.registers[WF_BLOCK_SIZE_X + axis];
    if (block[0]) {
      *index = coordinates(domain, block, axis);
      *extent = wf_constant_form(domain, block[axis]);
      continue;
    }
    *extent = in_range(domain, NULL, (wf_interval){1, domain->threads}, WF_LEVEL_BLOCK);
    if (!axis && wf_has_flat_block(facts->program))
      *index = launch.thread_number;
    else
      *index = in_range(domain, NULL, (wf_interval){0, domain->threads - 1}, WF_LEVEL_THREAD);
  }
  launch.registers[WF_LANE] = coordinates(domain, (unsigned[]){WF_WARP_SIZE, WF_MAX_WARPS, 1}, 0);
  return launch;
}

static const wf_form *register_form(const wf_launch_forms *launch, const wf_op *op, wf_reading reading) {
  if (op->variant < WF_COUNT_OF(launch->registers) && launch->registers[op->variant])
    return launch->registers[op->variant];
  if (op->variant >= WF_BLOCK_X && op->variant <= WF_GRID_SIZE_Z) {
    int64_t least = op->variant >= WF_GRID_SIZE_X, most = op->variant % 3 ? MAX_GRID_HEIGHT : INT32_MAX;
    return in_range(launch->domain, op, (wf_interval){least, most - 1 + least}, WF_LEVEL_BLOCK);
  }
  const bool varies = wf_depends(launch->facts, op) & WF_ON_THREAD;
  return wf_any_value(launch->domain, op, reading, varies ? WF_LEVEL_THREAD : WF_LEVEL_BLOCK);
}

static const wf_form *number_form(wf_domain *domain, const wf_op *op, int64_t value, wf_reading reading) {
  const bool fits = value >= -WF_LARGEST && value <= WF_LARGEST;
  return fits ? wf_constant_form(domain, value) : wf_any_value(domain, op, reading, WF_LEVEL_BLOCK);
}

const wf_form *wf_form_at_launch(const wf_launch_forms *launch, const wf_op *op, wf_reading reading) {
  wf_domain *domain = launch->domain;
  if (op->is_thread_number && launch->thread_number) return launch->thread_number;
  switch (op->code) {
  case WF_OP_CONSTANT:
    return number_form(domain, op, op->bits > 1 ? wf_signed(op->number, op->bits) : (int64_t)op->number,
                       reading);
  case WF_OP_OBJECT: return number_form(domain, op, (int64_t)op->object->base, reading);
  case WF_OP_ARGUMENT: return wf_any_value(domain, op, reading, WF_LEVEL_BLOCK);
  case WF_OP_SPECIAL: return register_form(launch, op, reading);
  default: return NULL;
  }
}
