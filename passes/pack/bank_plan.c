// Which maps cannot hurt. Padding needs a known block size, so that no resident block is lost:
//
//     __global__ void __launch_bounds__(256) transpose(...)   // padded
//     __global__ void transpose(...)                          // swizzled, which takes no room
//
// Variables that packing overlays share one swizzle. The overlap may be safe only because each thread keeps
// to its own bytes, and one map of all those bytes preserves that.
#include "pack/bank_plan.h"

#include "import/source.h"
#include "ir/llvm.h"
#include "pack/arrangement.h"
#include "pack/call_graph.h"
#include "pack/capacity.h"
#include "support/math.h"

#include <assert.h>
#include <llvm-c/Target.h>

// An SM's registers are in four files, which its warps are dealt to.
enum {
  REGISTER_FILES = 4,
  REGISTERS_IN_A_FILE = 16384,
  REGISTER_UNIT = 8,
  MOST_REGISTERS = 255,
  LARGE_BLOCK = 512
};

static LLVMTargetDataRef layout_of(LLVMValueRef global) {
  return LLVMGetModuleDataLayout(LLVMGetGlobalParent(global));
}

static wf_bank_variable describe(wf_arena *arena, const wf_object *object, const wf_kernel_traffic *traffic) {
  wf_bank_variable variable = {object->value, wf_format(arena, "%s", object->name), (uint32_t)object->size,
                               (uint32_t)object->alignment, .traffic = traffic->objects[object->id]};
  variable.frame_size = variable.size;
  for (LLVMTypeRef type = LLVMGlobalGetValueType(object->value);
       LLVMGetTypeKind(type) == LLVMArrayTypeKind;) {
    type = LLVMGetElementType(type);
    variable.row = variable.element;
    variable.element = (uint32_t)LLVMABISizeOfType(layout_of(object->value), type);
  }
  return variable;
}

// Such code works only where the variable happens to lie, so nothing may move it.
static bool relies_on_luck(const wf_usage *usage) {
  WF_EACH (variable, usage->variables) {
    const uint64_t alignment = variable->object->alignment;
    if (variable->is_swizzled || (variable->widest > alignment && usage->variables.count > 1)) return true;
  }
  return false;
}

// A launch may ask for dynamic memory that the kernel never names.
static bool may_have_dynamic_memory(const wf_program *program, const wf_reach *reach) {
  WF_EACH (launch, program->annotations.launches)
    if (!launch->has_dynamic_bytes || launch->dynamic_bytes) return true;
  return reach->has_dynamic;
}

// The optimiser removes a variable that is never read.
static uint64_t least_bytes(const wf_usage *usage) {
  uint64_t bytes = 0;
  WF_EACH (variable, usage->variables) {
    bool is_read = false;
    WF_EACH (use, variable->uses) is_read |= use->reads;
    if (is_read) bytes += variable->object->size;
  }
  return bytes;
}

// The block of which an SM could hold the most, or zero if that is not known.
static unsigned smallest_block(const wf_annotations *stated) {
  if (stated->block[0]) return wf_volume(stated->block);
  unsigned least = stated->launches.count ? WF_MAX_BLOCK_THREADS : 0;
  WF_EACH (launch, stated->launches) least = WF_MIN(least, wf_volume(launch->block));
  return least ? least : stated->max_threads;
}

// The most static bytes that cost no resident block, or zero.
static uint64_t free_bytes(const wf_usage *usage) {
  const wf_annotations *stated = &usage->facts->program->annotations;
  const wf_capacity capacity = wf_capacity_of(usage->facts->program->kernel);
  const unsigned threads = smallest_block(stated);
  const unsigned blocks = wf_resident_blocks(&capacity, least_bytes(usage), threads);
  if (!blocks) return 0;
  const uint64_t each = capacity.sm_bytes / blocks / capacity.unit_bytes * capacity.unit_bytes;
  return WF_MIN(each - capacity.reserved_bytes, capacity.static_bytes);
}

static bool is_used_by_another_kernel(wf_arena *arena, LLVMValueRef variable, LLVMValueRef kernel) {
  wf_map seen = {0};
  WF_VEC(LLVMValueRef) work = {0};
  WF_PUSH(arena, work, variable);
  while (work.count)
    for (LLVMUseRef use = LLVMGetFirstUse(work.at[--work.count]); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef user = LLVMGetUser(use);
      if (LLVMIsAInstruction(user)) user = wf_function_of(user);
      if (user == kernel || (*wf_map_slot(arena, &seen, (uintptr_t)user))++) continue;
      if (LLVMIsAFunction(user) && LLVMGetFunctionCallConv(user) == LLVMPTXKernelCallConv) return true;
      WF_PUSH(arena, work, user);
    }
  return false;
}

static void find_room(wf_arena *scratch, wf_bank_plan *plan, const wf_usage *usage, bool may_grow) {
  const wf_reach reach = wf_reach_of(scratch, plan->kernel);
  bool has_odd_size = false, all_fill_lines = true;
  WF_EACH (global, reach.variables) {
    const uint64_t size = LLVMABISizeOfType(layout_of(*global), LLVMGlobalGetValueType(*global));
    const uint64_t alignment = WF_MAX(LLVMGetAlignment(*global), WF_VECTOR_BYTES);
    plan->static_bytes += wf_align_up(size, WF_VECTOR_BYTES) + alignment - WF_VECTOR_BYTES;
    all_fill_lines &= size % WF_BANK_LINE_BYTES == 0;
    has_odd_size |= size % WF_VECTOR_BYTES != 0 && reach.variables.count > 1;
  }
  // The backend places a kernel's own variables apart from those of its callees, so inlining may reorder
  // them.
  if (relies_on_luck(usage) && has_odd_size && reach.users.count > 1 && !plan->obstacle)
    plan->obstacle = "the kernel relies on alignment that it does not declare";
  if (may_grow && !relies_on_luck(usage) && !may_have_dynamic_memory(usage->facts->program, &reach))
    plan->room = WF_MAX(free_bytes(usage), plan->static_bytes) - plan->static_bytes;
  WF_EACH (variable, plan->variables) variable->fills_lines = all_fill_lines;
  WF_EACH (variable, plan->variables)
    variable->may_realign = variable->alignment < WF_VECTOR_BYTES && (plan->room || !has_odd_size) &&
                            !is_used_by_another_kernel(scratch, variable->global, plan->kernel);
}

static uint64_t offset_in(const wf_pool *pool, const wf_bank_variable *variable) {
  const uint64_t entry = wf_map_get(&pool->offsets, (uintptr_t)variable->global);
  assert(entry);
  return entry - 1;
}

// A frame is a maximal run of the pool in which each variable overlaps another.
static void find_frames(const wf_bank_plan *plan, const wf_pool *pool) {
  WF_EACH (variable, plan->variables) {
    const uint64_t own = offset_in(pool, variable);
    uint64_t begin = own, end = own + variable->size;
    for (bool grew = true; grew;) {
      const uint64_t length = end - begin;
      WF_EACH (other, plan->variables) {
        const uint64_t offset = offset_in(pool, other);
        if (offset >= end || offset + other->size <= begin) continue;
        begin = WF_MIN(begin, offset);
        end = WF_MAX(end, offset + other->size);
      }
      grew = end - begin > length;
    }
    variable->frame = (uint32_t)begin;
    variable->frame_size = (uint32_t)(end - begin);
    variable->fills_lines = (begin | end) % WF_BANK_LINE_BYTES == 0;
    variable->start = (uint32_t)(own - begin);
    const uint32_t places = (uint32_t)(begin | own | WF_VECTOR_BYTES);
    variable->alignment = places & -places;
  }
}

// New addresses take registers, and a block that needs too many fails to launch. Launch bounds prevent that.
static unsigned register_limit(const wf_program *program) {
  if (program->annotations.max_threads || wf_string_attribute(program->kernel, "nvvm.maxnreg")) return 0;
  unsigned threads = wf_volume(program->annotations.block);
  WF_EACH (launch, program->annotations.launches) {
    const unsigned own = wf_volume(launch->block);
    if (own <= WF_MAX_BLOCK_THREADS) threads = WF_MAX(threads, own);
  }
  if (!threads) return 0;
  const uint64_t in_a_file = wf_align_up(threads, (uint64_t)REGISTER_FILES * WF_WARP_SIZE) / REGISTER_FILES;
  const uint64_t limit = REGISTERS_IN_A_FILE / in_a_file / REGISTER_UNIT * REGISTER_UNIT;
  return limit < MOST_REGISTERS ? (unsigned)limit : 0;
}

wf_bank_plan wf_plan_banks(wf_arena *arena, const wf_usage *usage, const wf_kernel_traffic *traffic,
                           const wf_pool *pool, bool may_grow) {
  const wf_program *program = usage->facts->program;
  wf_bank_plan plan = {program->kernel,
                       .kernel_passes = traffic->least_passes,
                       .max_registers = register_limit(program),
                       .has_large_blocks = traffic->threads > LARGE_BLOCK,
                       .is_packed = pool->size != 0,
                       .obstacle = usage->obstacle ? wf_format(arena, "%s", usage->obstacle) : NULL};
  WF_EACH (variable, usage->variables) {
    WF_PUSH(arena, plan.variables, describe(arena, variable->object, traffic));
    WF_LAST(plan.variables).frame = plan.variables.count;
  }
  WF_EACH (object, program->objects)
    if ((*object)->dynamic) plan.dynamic = describe(arena, *object, traffic);
  wf_arena scratch = {0};
  if (plan.is_packed)
    find_frames(&plan, pool);
  else
    find_room(&scratch, &plan, usage, may_grow);
  wf_arena_free(&scratch);
  return plan;
}

wf_bank_problem wf_empty_problem(const wf_bank_plan *plan) {
  return (wf_bank_problem){.size = UINT32_MAX,
                           .alignment = WF_VECTOR_BYTES,
                           .has_large_blocks = plan->has_large_blocks,
                           .fills_lines = true,
                           .kernel_passes = plan->kernel_passes};
}

void wf_add_to_problem(wf_arena *arena, wf_bank_problem *problem, const wf_bank_variable *variable) {
  WF_EACH (request, variable->traffic.requests) {
    WF_PUSH(arena, problem->requests, *request);
    uint32_t *offsets = WF_LAST(problem->requests).access.offsets;
    for (unsigned lane = 0; lane < WF_WARP_SIZE; ++lane) offsets[lane] += variable->start;
  }
  WF_PUSH(arena, problem->strides, variable->row);
  WF_PUSH(arena, problem->strides, variable->element);
  problem->fills_lines &= variable->fills_lines;
  problem->size = WF_MIN(problem->size, variable->frame_size);
  problem->grain = WF_MAX(problem->grain, variable->traffic.grain);
}

// A load whose value is unused may run into the neighbours, or into the rest of the last allocation unit.
// Padding stretches such an overrun, and the margins keep it inside the kernel's memory.
uint32_t wf_padded_margin(const wf_bank_plan *plan, const wf_bank_variable *variable,
                          const wf_bank_map *map) {
  const uint32_t own = (uint32_t)wf_align_up(variable->size, WF_VECTOR_BYTES);
  const uint32_t others = WF_MAX(plan->static_bytes, own) - own;
  const uint32_t stretch = (others + map->period - 1) / map->period * map->step;
  return (uint32_t)wf_align_up(stretch, WF_MAX(variable->alignment, WF_VECTOR_BYTES));
}

uint32_t wf_padded_size(const wf_bank_plan *plan, const wf_bank_variable *variable, const wf_bank_map *map) {
  const uint32_t reach = wf_mapped_offset(map, variable->size + WF_BANK_LINE_BYTES - 1);
  return (uint32_t)wf_align_up(reach + (2 * wf_padded_margin(plan, variable, map)), WF_BANK_LINE_BYTES);
}
