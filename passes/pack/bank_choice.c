// Exhaustive search over a few dozen paddings and swizzles. The estimate leans against change: as declared,
// every vector that a compiler might form is counted as formed, and under a map only those that it surely
// will. So this keeps its 16-byte loads, or its layout:
//
//     a[threadIdx.x][y] = in[i];                         // 32-way, once
//     for (int k = 0; k < 32; ++k) sum += a[y][k] * b;   // eight broadcasts of 16 bytes
#include "pack/bank_choice.h"

#include "support/math.h"

#include <assert.h>
#include <math.h>

enum { LONGEST_PERIOD = 8192, LARGEST_STEP = 64, MAX_PERIODS = 32, MOST_ROWS_IN_A_PERIOD = 8 };
// In passes: one access, and one integer instruction, of which an SM does two in the time of a pass.
// Arithmetic that leaves its loop costs only a register.
static const double ISSUE_COST = 0.125, ARITHMETIC_COST = 0.5, HOISTED_SHARE = 0.25;
// A padding's shift and multiply-add run beside other work, and hold no register.
static const double PADDING_OPS = 0.6;
enum { SWIZZLE_OPS = 3, LIMIT_OPS = 2, DIVISION_OPS = 2, GRAIN_OPS = 2 };
static const wf_bank_map AS_DECLARED = {.kind = WF_BANKS_AS_DECLARED},
                         ALIGNED = {.kind = WF_BANKS_ALIGNED, .period = WF_BANK_LINE_BYTES};

typedef struct tally {
  double taken, least, instructions;
} tally;

// The bytes of each instruction that a request becomes.
static uint32_t width_under(const wf_bank_problem *problem, const wf_bank_request *request,
                            const wf_bank_map *map) {
  if (map->kind == WF_BANKS_AS_DECLARED) return request->span;
  if (!request->will_merge) return request->access.bytes;
  const uint32_t kept = WF_MIN(wf_bank_map_grain(map), problem->alignment);
  return WF_MAX(request->access.bytes, WF_MIN(request->span, kept));
}

static wf_warp_access part_of(const wf_bank_request *request, const wf_bank_map *map, uint32_t start,
                              uint32_t width) {
  wf_warp_access part = {request->access.lanes, width, {0}};
  for (unsigned lane = 0; lane < WF_WARP_SIZE; ++lane)
    part.offsets[lane] = request->access.offsets[lane] + start;
  wf_map_offsets(map, part.offsets, WF_WARP_SIZE);
  return part;
}

// The parts of a vector lie next to each other in every lane, so the first stands for all.
static tally serve(const wf_bank_request *request, const wf_bank_map *map, uint32_t width) {
  const wf_warp_access part = part_of(request, map, 0, width);
  const wf_passes passes = wf_count_passes(&part, NULL);
  const uint32_t parts = request->span / width;
  return (tally){passes.taken * parts, passes.least * parts, parts};
}

// A conflict that the sample may have made up is no reason for a map, but may be one against it.
static tally tally_of(const wf_bank_problem *problem, const wf_bank_request *request,
                      const wf_bank_map *map) {
  tally result = serve(request, map, width_under(problem, request, map));
  if (!request->is_guessed) return result;
  const tally declared = serve(request, &AS_DECLARED, request->span);
  result.taken = declared.least + WF_MAX(result.taken - declared.taken, 0);
  return result;
}

// It stops once more than `enough` passes are taken.
static tally total_up_to(const wf_bank_problem *problem, const wf_bank_map *map, double enough) {
  tally total = {0};
  WF_EACH (request, problem->requests) {
    const tally own = tally_of(problem, request, map);
    total.taken += request->weight * own.taken;
    total.least += request->weight * own.least;
    total.instructions += request->weight * own.instructions;
    if (total.taken > enough) break;
  }
  return total;
}

static tally total_of(const wf_bank_problem *problem, const wf_bank_map *map) {
  return total_up_to(problem, map, INFINITY);
}

double wf_passes_under(const wf_bank_problem *problem, const wf_bank_map *map) {
  return total_of(problem, map).taken;
}

static bool is_declared_stride(const wf_bank_problem *problem, uint32_t bytes) {
  WF_EACH (stride, problem->strides)
    if (*stride == bytes) return true;
  return false;
}

static bool is_one_column(const wf_warp_access *access, uint32_t period) {
  const uint32_t column = access->offsets[__builtin_ctz(access->lanes)] % period;
  for (unsigned lane = 0; lane < WF_WARP_SIZE; ++lane)
    if (access->lanes >> lane & 1 && access->offsets[lane] % period != column) return false;
  return true;
}

// The instructions that a map adds to one address. A stencil, `row[x + 1]`, `row[x + 2]`, pays them each
// time, where it had only a constant offset.
static double added_ops(const wf_bank_problem *problem, const wf_bank_request *request,
                        const wf_bank_map *map) {
  if (!map->step || !request->distance) return 0;
  if (problem->is_typed && is_declared_stride(problem, map->period)) return 0;
  const bool is_first = request->distance == WF_FIRST_ADDRESS;
  const bool knows_row = is_declared_stride(problem, map->period) || map->period % WF_BANK_LINE_BYTES == 0;
  const bool walks_own_row = knows_row && is_one_column(&request->access, map->period);
  const unsigned division = map->period & (map->period - 1) ? DIVISION_OPS : 0;
  if (map->kind == WF_BANKS_SWIZZLED) {
    const uint32_t keys = (wf_swizzled_bits(map) / map->step) + 1;
    if (!map->periods && request->distance % (keys * map->period) == 0) return 0;
    const bool keeps_key = walks_own_row && !is_first && request->distance < map->period;
    const unsigned within_grain =
        wf_bank_map_grain(map) > request->span && request->distance % map->step != 0;
    return keeps_key ? 1 : SWIZZLE_OPS + within_grain + (map->periods ? LIMIT_OPS : 0) + division;
  }
  if (is_first) return is_declared_stride(problem, map->period) ? 0 : PADDING_OPS + division;
  return walks_own_row || request->distance % map->period == 0 ? 0 : PADDING_OPS + division;
}

// A cost above `enough` may be understated, but stays above it.
static double cost_of(const wf_bank_problem *problem, const wf_bank_map *map, double enough) {
  double ops = 0;
  WF_EACH (request, problem->requests) {
    const double share = request->is_hoisted && !problem->has_large_blocks ? HOISTED_SHARE : 1;
    // Each grain of a vector that a swizzle breaks up has an address of its own, and so takes a register.
    const uint32_t grains = map->kind == WF_BANKS_SWIZZLED ? request->span / wf_bank_map_grain(map) : 1;
    ops += request->weight *
           ((share * added_ops(problem, request, map)) + (GRAIN_OPS * (WF_MAX(grains, 1) - 1)));
  }
  const tally total = total_up_to(problem, map, enough - (ARITHMETIC_COST * ops));
  return total.taken + (ISSUE_COST * total.instructions) + (ARITHMETIC_COST * ops);
}

static const wf_bank_request *most_helped(const wf_bank_problem *problem, const wf_bank_map *map) {
  const wf_bank_request *best = NULL;
  double most = 0;
  WF_EACH (request, problem->requests) {
    const tally before = tally_of(problem, request, &AS_DECLARED);
    const double saved = before.taken - (map ? tally_of(problem, request, map).taken : before.least);
    if (!best || saved > most) best = request, most = saved;
  }
  return best;
}

// The distance between the rows that neighbouring lanes are in, which a flat array does not declare.
static uint32_t lane_stride(const wf_warp_access *access) {
  const uint32_t first = access->offsets[__builtin_ctz(access->lanes)];
  uint64_t stride = 0;
  for (unsigned lane = 0; lane < WF_WARP_SIZE && !stride; ++lane) {
    const uint64_t distance = (uint64_t)llabs((int64_t)access->offsets[lane] - first);
    if (access->lanes >> lane & 1 && distance > WF_VECTOR_BYTES) stride = distance;
  }
  return (uint32_t)stride;
}

typedef struct search {
  const wf_bank_problem *problem;
  uint32_t tried[MAX_PERIODS], tried_count;
  wf_bank_map best;
  double least_cost, declared_cost;
} search;

static void consider(search *self, wf_bank_map map) {
  if (wf_bank_map_grain(&map) < self->problem->grain) return;
  const double cost = cost_of(self->problem, &map, self->least_cost);
  const bool risks_a_block = map.kind == WF_BANKS_SWIZZLED && self->problem->has_large_blocks;
  if (risks_a_block && 2 * cost > self->declared_cost) return;
  if (cost < self->least_cost) self->best = map, self->least_cost = cost;
}

static void try_period(search *self, uint32_t period) {
  const wf_bank_problem *problem = self->problem;
  if (!period || period >= problem->size || period % WF_BANK_BYTES || self->tried_count == MAX_PERIODS)
    return;
  for (uint32_t i = 0; i < self->tried_count; ++i)
    if (self->tried[i] == period) return;
  self->tried[self->tried_count++] = period;
  for (uint32_t step = WF_BANK_BYTES; step <= LARGEST_STEP; step *= 2) {
    const wf_bank_map padding = {WF_BANKS_PADDED, period, step, 0},
                      swizzle = {WF_BANKS_SWIZZLED, period, step,
                                 problem->fills_lines ? 0 : problem->size / period};
    if (4 * step <= period && problem->has_room && problem->has_room(problem, &padding))
      consider(self, padding);
    if (problem->may_swizzle && wf_swizzled_bits(&swizzle)) consider(self, swizzle);
  }
}

// Conflicts that only ptxas would merge away are better left to LLVM, which needs to know the alignment.
static bool gains_by_alignment(const wf_bank_problem *problem) {

  double unmerged = 0;
  WF_EACH (request, problem->requests) {
    const bool is_sure = request->will_merge && !request->is_guessed;
    const tally own =
        is_sure ? serve(request, &AS_DECLARED, request->access.bytes) : tally_of(problem, request, &ALIGNED);
    unmerged += request->weight * (own.taken - own.least);
  }
  const tally merged = total_of(problem, &ALIGNED);
  return wf_is_clear_gain(unmerged - (merged.taken - merged.least), unmerged + merged.least,
                          problem->kernel_passes);
}

wf_bank_map wf_choose_bank_map(const wf_bank_problem *problem) {
  if (!problem->requests.count) return AS_DECLARED;
  const tally declared = total_of(problem, &AS_DECLARED);
  const double declared_cost = cost_of(problem, &AS_DECLARED, INFINITY);
  search self = {problem, .best = AS_DECLARED, .least_cost = declared_cost, .declared_cost = declared_cost};
  if (wf_is_clear_gain(declared.taken - declared.least, declared.taken, problem->kernel_passes)) {
    // Of maps that cost the same the first wins, so the likeliest to fold come first.
    const uint32_t seen = lane_stride(&most_helped(problem, NULL)->access);
    WF_EACH (stride, problem->strides) try_period(&self, *stride);
    for (uint32_t period = WF_BANK_LINE_BYTES; period <= LONGEST_PERIOD; period *= 2)
      try_period(&self, period);
    for (uint32_t rows = 1; rows <= MOST_ROWS_IN_A_PERIOD; rows *= 2) try_period(&self, rows * seen);
  }
  if (wf_is_clear_gain(declared_cost - self.least_cost, declared.taken, problem->kernel_passes))
    return self.best;
  if (problem->may_align && gains_by_alignment(problem)) return ALIGNED;
  return AS_DECLARED;
}

static const wf_bank_request *worst_unmerged(const wf_bank_problem *problem) {
  const wf_bank_request *worst = problem->requests.at;
  double most = 0;
  WF_EACH (request, problem->requests) {
    const tally own = serve(request, &AS_DECLARED, request->access.bytes);
    const bool merges = request->will_merge && request->span > request->access.bytes;
    if (merges && own.taken - own.least > most) worst = request, most = own.taken - own.least;
  }
  return worst;
}

wf_bank_example wf_example_of(const wf_bank_problem *problem, const wf_bank_map *map) {
  assert(problem->requests.count && map->kind != WF_BANKS_AS_DECLARED);
  const bool only_aligns = map->kind == WF_BANKS_ALIGNED;
  const wf_bank_request *request = only_aligns ? worst_unmerged(problem) : most_helped(problem, map);
  const wf_warp_access before = part_of(request, &AS_DECLARED, 0,
                                        only_aligns ? request->access.bytes : request->span),
                       after = part_of(request, map, 0, width_under(problem, request, map));
  wf_bank_example example = {request->place,
                             .picture = {.bytes_before = before.bytes, .bytes_after = after.bytes}};
  const wf_passes was = wf_count_passes(&before, &example.picture.before),
                  is = wf_count_passes(&after, &example.picture.after);
  example.degree_before = wf_conflict_degree(was);
  example.degree_after = wf_conflict_degree(is);
  example.picture.passes_before = was.taken;
  example.picture.passes_after = is.taken;
  return example;
}
