// The sample only chooses a map. What permits it is a list of all the variable's uses, which is made on a
// throw-away copy of the kernel, so that a kernel that is left alone stays as it is to the last byte.
#include "banks.h"

#include "bridge/ir.h"
#include "ir/llvm.h"
#include "report/bank_findings.h"
#include "rewrite/swizzle.h"
#include "rewrite/swizzle_inlining.h"
#include "support/math.h"

#include <assert.h>

typedef struct remapper {
  wf_arena *arena, *results;
  const wf_bank_plan *plan;
  wf_outcome *outcome;
  LLVMValueRef *globals; // this and the next are by variable
  wf_remapping *remappings;
  wf_uses uses; // of the copy; at first each variable has none and is its own leader
  uint32_t room;
} remapper;

// The variables with one leader.
typedef struct group {
  const remapper *self;
  WF_VEC(const wf_bank_variable *) members;
  wf_bank_problem problem;
  const char *obstacle;
} group;

static uint64_t growth_of(const group *g, const wf_bank_map *padding) {
  uint64_t growth = 0;
  WF_EACH (member, g->members) growth += wf_padded_size(g->self->plan, *member, padding) - (*member)->size;
  return growth;
}

static bool has_room(const wf_bank_problem *problem, const wf_bank_map *padding) {
  const group *g = problem->context;
  return growth_of(g, padding) <= g->self->room;
}

static const char *obstacle_of(const wf_bank_plan *plan, const wf_bank_variable *variable,
                               const wf_variable_uses *uses, unsigned grain) {
  if (plan->obstacle) return plan->obstacle;
  if (uses->obstacle) return uses->obstacle;
  if (variable->traffic.is_misaligned) return "an access is aligned only if the variable is not";
  if (plan->is_packed && variable->alignment < grain) return "it is packed with a less aligned variable";
  return NULL;
}

static group *group_of(const remapper *self, uint32_t leader) {
  const wf_bank_plan *plan = self->plan;
  group *g = WF_NEW(self->arena, group);
  *g = (group){self, .problem = wf_empty_problem(plan)};
  wf_bank_problem *problem = &g->problem;
  for (uint32_t i = leader; i < plan->variables.count; ++i) {
    const wf_bank_variable *variable = &plan->variables.at[i];
    if (self->uses.variables[i].leader != leader) continue;
    WF_PUSH(self->arena, g->members, variable);
    wf_add_to_problem(self->arena, problem, variable);
    problem->grain = WF_MAX(problem->grain, self->uses.variables[i].grain);
    if (!variable->may_realign) problem->alignment = WF_MIN(problem->alignment, variable->alignment);
  }
  WF_EACH (member, g->members) {
    const wf_variable_uses *uses = &self->uses.variables[*member - plan->variables.at];
    if (!g->obstacle) g->obstacle = obstacle_of(plan, *member, uses, problem->grain);
  }
  problem->context = g;
  problem->may_swizzle = !g->obstacle;
  problem->has_room = g->obstacle ? NULL : has_room;
  problem->may_align = g->members.count == 1 && g->members.at[0]->may_realign && !g->obstacle;
  return g;
}

static double weight_of(const wf_bank_variable *variable) {
  double passes = 0;
  WF_EACH (request, variable->traffic.requests)
    passes += request->weight * wf_count_passes(&request->access, NULL).taken;
  return passes;
}

static const wf_bank_variable *busiest_member(const group *g) {
  const wf_bank_variable *busiest = g->members.at[0];
  WF_EACH (member, g->members)
    if (weight_of(*member) > weight_of(busiest)) busiest = *member;
  return busiest;
}

// A padded variable is placed after the others.
static void record_growth(wf_footprint *footprint, uint32_t index, uint32_t size) {
  if (index >= footprint->buffers.count) return;
  wf_buffer *padded = &footprint->buffers.at[index];
  WF_EACH (other, footprint->buffers)
    if (other->offset_after > padded->offset_after) other->offset_after -= padded->size;
  padded->offset_after = wf_align_up(footprint->bytes_after - padded->size, WF_VECTOR_BYTES);
  footprint->bytes_after = padded->offset_after + size;
}

static void adopt(remapper *self, const group *g, const wf_bank_map *map) {
  const wf_bank_plan *plan = self->plan;
  const bool pads = map->kind == WF_BANKS_PADDED;
  if (pads) self->room -= (uint32_t)growth_of(g, map);
  WF_EACH (member, g->members) {
    const wf_bank_variable *variable = *member;
    const uint32_t index = (uint32_t)(variable - plan->variables.at);
    wf_remapping *remapping = &self->remappings[index];
    *remapping = (wf_remapping){*map, .start = variable->start};
    if (pads || variable->may_realign) remapping->alignment = WF_MAX(variable->alignment, WF_VECTOR_BYTES);
    if (!pads) continue;
    remapping->margin = wf_padded_margin(plan, variable, map);
    remapping->size = wf_padded_size(plan, variable, map);
    record_growth(&self->outcome->footprint, index, remapping->size);
  }
  wf_note_remapping(self->results, busiest_member(g), &g->problem, map, self->outcome);
}

// Returns whether the group gets a map.
static bool decide(remapper *self, uint32_t leader) {
  const group *g = group_of(self, leader);
  const wf_bank_map map = wf_choose_bank_map(&g->problem);
  if (map.kind != WF_BANKS_AS_DECLARED) {
    adopt(self, g, &map);
    return true;
  }
  const char *reason = g->obstacle;
  if (g->members.count > 1)
    reason = wf_format(self->arena, "it shares pointers or bytes with another variable, and %s",
                       reason ? wf_format(self->arena, "for one of them %s", reason)
                              : "no one map suits them all");
  if (!reason) reason = "no swizzle helps enough, and the kernel's static size must not grow";
  WF_EACH (member, g->members) wf_advise_padding(self->results, self->plan, *member, reason, self->outcome);
  return false;
}

static bool wants_a_map(const remapper *self) {
  for (uint32_t i = 0; i < self->plan->variables.count; ++i)
    if (wf_choose_bank_map(&group_of(self, i)->problem).kind != WF_BANKS_AS_DECLARED) return true;
  return false;
}

static void obstruct_all(const remapper *self, const char *obstacle) {
  for (uint32_t i = 0; i < self->uses.count; ++i) self->uses.variables[i].obstacle = obstacle;
}

static void find_uses_in_copy(remapper *self) {
  const wf_bank_plan *plan = self->plan;
  LLVMValueRef copy = wf_clone_function(plan->kernel);
  const char *obstacle = wf_gather_uses(self->arena, copy, self->globals, plan->variables.count, &self->uses);
  LLVMDeleteFunction(copy);
  if (obstacle) obstruct_all(self, obstacle);
  for (uint32_t a = 0; a < plan->variables.count; ++a)
    for (uint32_t b = 0; b < a; ++b)
      if (plan->variables.at[a].frame == plan->variables.at[b].frame) wf_unite_variables(&self->uses, a, b);
}

// Inlining is deterministic, so the kernel has the uses that its copy had.
static void carry_out(remapper *self) {
  const wf_bank_plan *plan = self->plan;
  const char *obstacle =
      wf_gather_uses(self->arena, plan->kernel, self->globals, plan->variables.count, &self->uses);
  assert(!obstacle);
  (void)obstacle;
  wf_remap_variables(self->arena, plan->kernel, &self->uses, self->remappings);
  if (plan->max_registers) wf_limit_registers(self->arena, plan->kernel, plan->max_registers);
}

static bool is_unoptimised(LLVMValueRef kernel) {
  return LLVMGetEnumAttributeAtIndex(kernel, LLVMAttributeFunctionIndex, wf_attribute_kind("optnone")) !=
         NULL;
}

void wf_advise_on_banks(wf_arena *arena, const wf_bank_plan *plan, wf_outcome *outcome) {
  WF_EACH (variable, plan->variables) wf_advise_padding(arena, plan, variable, NULL, outcome);
  wf_advise_padding(arena, plan, &plan->dynamic, NULL, outcome);
}

bool wf_remove_bank_conflicts(wf_arena *arena, const wf_bank_plan *plan, wf_outcome *outcome) {
  wf_arena scratch = {0};
  const uint32_t count = plan->variables.count;
  remapper self = {&scratch,
                   arena,
                   plan,
                   outcome,
                   WF_NEW_ARRAY(&scratch, LLVMValueRef, count),
                   WF_NEW_ARRAY(&scratch, wf_remapping, count),
                   {WF_NEW_ARRAY(&scratch, wf_variable_uses, count), .count = count},
                   plan->room};
  for (uint32_t i = 0; i < count; ++i) {
    self.globals[i] = plan->variables.at[i].global;
    self.uses.variables[i] = (wf_variable_uses){self.globals[i], .leader = i};
  }
  if (is_unoptimised(plan->kernel)) obstruct_all(&self, "the kernel is not optimised");
  bool changed = false;
  if (wants_a_map(&self)) find_uses_in_copy(&self);
  for (uint32_t i = 0; i < count; ++i)
    if (self.uses.variables[i].leader == i) changed |= decide(&self, i);
  if (changed) carry_out(&self);
  wf_advise_padding(arena, plan, &plan->dynamic, "it is dynamic memory", outcome);
  wf_arena_free(&scratch);
  return changed;
}
