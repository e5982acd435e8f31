#include "pack/packing.h"

#include "import/source.h"
#include "pack/call_graph.h"
#include "pack/capacity.h"
#include "pack/footprint.h"
#include "pack/lifetimes.h"
#include "pack/overlaps.h"

#include <inttypes.h>

// Each attempt runs the hazard engine.
enum { MAX_ATTEMPTS = 6, MAX_VARIABLES = 1024 };

typedef struct packer {
  const wf_packing_task *task;
  wf_arena *arena;
  wf_usage *usage;
  wf_capacity capacity;
  unsigned threads; // zero if residency cannot be told
  wf_conflicts conflicts;
  wf_arrangement declared;
  wf_overlap_judge judge;
} packer;

static void say(const packer *p, wf_status status, const char *message) {
  WF_PUSH(p->task->results, p->task->outcome->findings,
          (wf_finding){WF_RULE_LAYOUT, status, .message = message});
}

static bool fits(const packer *p, const wf_arrangement *arrangement) {
  return !p->capacity.known || arrangement->bytes <= p->capacity.static_bytes;
}

static unsigned resident_blocks(const packer *p, const wf_arrangement *arrangement) {
  return wf_resident_blocks(&p->capacity, arrangement->bytes, p->threads);
}

static wf_arrangement arrange(const packer *p, const bool *conflicts) {
  const wf_arrangement packed = wf_arrange_packed(p->arena, p->usage, &p->declared, conflicts);
  if (packed.fault)
    say(p, WF_STATUS_ERROR,
        wf_format(p->task->results, "internal error in the layout of %s: %s; use -warpfence-layout=off",
                  p->task->outcome->name, packed.fault));
  return packed.fault || packed.bytes >= p->declared.bytes ? p->declared : packed;
}

// Of the arrangements that are as small as any, one that leaves the most pairs to existing barriers.
static wf_arrangement smallest(const packer *p) {
  const size_t count = p->usage->variables.count;
  wf_arrangement best = arrange(p, p->conflicts.live);
  if (!memcmp(p->conflicts.live, p->conflicts.unordered, count * count)) return best;
  const wf_arrangement separated = arrange(p, p->conflicts.unordered);
  if (separated.bytes <= best.bytes) return separated;

  // A cluster barrier costs the most, so at least those are avoided where possible.
  bool *local_only = wf_copy(p->arena, p->conflicts.live, count * count), any_remote = false;
  for (size_t i = 0; i < count * count; ++i) {
    const bool is_remote =
        p->usage->variables.at[i / count].is_remote || p->usage->variables.at[i % count].is_remote;
    local_only[i] |= is_remote && p->conflicts.unordered[i];
    any_remote |= is_remote;
  }
  const wf_arrangement local = any_remote ? arrange(p, local_only) : best;
  return local.bytes <= best.bytes ? local : best;
}

// Keeps the culprits apart. Failing that, all that overlap with no barrier between them; failing that, all.
static void forbid(const packer *p, const wf_arrangement *arrangement, const wf_object *const culprits[2]) {
  enum { CULPRITS, UNORDERED, ALL };
  const wf_variable *variables = p->usage->variables.at;
  const uint32_t count = p->usage->variables.count;
  bool found = false;
  for (int which = CULPRITS; which <= ALL && !found; ++which)
    for (uint32_t a = 0; a < count; ++a)
      for (uint32_t b = 0; b < count; ++b) {
        if (which == CULPRITS && (variables[a].object != culprits[0] || variables[b].object != culprits[1]))
          continue;
        if (which == UNORDERED && !p->conflicts.unordered[((size_t)a * count) + b]) continue;
        if (!wf_share_bytes(p->usage, arrangement, a, b)) continue;
        wf_keep_apart(p->usage, &p->conflicts, a, b);
        found = true;
      }
}

// The smallest arrangement that the hazard engine can make safe.
static wf_arrangement pack_to_minimum(packer *p) {
  for (unsigned attempt = 1; attempt <= MAX_ATTEMPTS; ++attempt) {
    const wf_arrangement candidate =
        attempt < MAX_ATTEMPTS ? smallest(p) : arrange(p, p->conflicts.unordered);
    const wf_overlap_price price = wf_price_overlaps(&p->judge, &candidate, true);
    if (price.is_safe) return candidate;
    forbid(p, &candidate, price.culprits);
  }
  return p->declared;
}

static bool pays(const packer *p, const wf_arrangement *candidate) {
  if (!fits(p, &p->declared)) return fits(p, candidate);
  return resident_blocks(p, candidate) > resident_blocks(p, &p->declared);
}

static bool is_free(packer *p, const wf_arrangement *candidate) {
  if (!pays(p, candidate)) return false;
  const wf_overlap_price price = wf_price_overlaps(&p->judge, candidate, false);
  return price.is_free;
}

// The prover may find an overlap ordered where no barrier shows it, as when each thread keeps to its own
// bytes.
static wf_arrangement pack_if_it_pays(packer *p, const wf_arrangement *tightest) {
  if (is_free(p, tightest)) return *tightest;
  const wf_arrangement separated = arrange(p, p->conflicts.unordered);
  if (separated.bytes > tightest->bytes && is_free(p, &separated)) return separated;
  return fits(p, &p->declared) ? p->declared : pack_to_minimum(p);
}

static void note_immovable(packer *p) {
  LLVMValueRef variable = wf_reach_of(p->arena, p->usage->facts->program->kernel).immovable;
  if (variable)
    p->usage->obstacle = wf_format(
        p->arena, "'%s' is named by an initialiser, by inline PTX or by a function whose address is taken",
        wf_variable_name(p->arena, variable));
}

static wf_arrangement choose(packer *p, const wf_arrangement *tightest) {
  const bool always = p->task->options->layout == WF_LAYOUT_ALWAYS;
  if (tightest->bytes == p->declared.bytes || (!always && !pays(p, tightest))) return p->declared;
  note_immovable(p);
  if (p->usage->obstacle) return p->declared;
  return always ? pack_to_minimum(p) : pack_if_it_pays(p, tightest);
}

static void report_too_big(const packer *p, const wf_arrangement *arrangement) {
  wf_arena *results = p->task->results;
  const char *obstacle = p->usage->obstacle;
  *p->task->oversize = wf_format(
      results, "%s needs %" PRIu64 " bytes of static shared memory%s, and %s allows %" PRIu64 "%s%s%s",
      p->task->outcome->name, arrangement->bytes, obstacle ? "" : " even when packed", p->capacity.name,
      p->capacity.static_bytes, obstacle ? "; it is not packed, since " : "", obstacle ? obstacle : "",
      wf_variable_table(p->arena, p->usage, arrangement, p->conflicts.live));
  say(p, WF_STATUS_NOTE,
      wf_format(results, "unless the optimiser removes a variable, %s", *p->task->oversize));
}

static void report(const packer *p, const wf_arrangement *chosen, const wf_arrangement *tightest) {
  wf_arena *results = p->task->results;
  wf_outcome *outcome = p->task->outcome;
  wf_footprint *footprint = &outcome->footprint;
  const uint64_t before = p->declared.bytes;
  wf_describe_footprint(results, p->usage, &p->declared, chosen, footprint);
  footprint->blocks_before = resident_blocks(p, &p->declared);
  footprint->blocks_after = resident_blocks(p, chosen);
  if (chosen->bytes < before) {
    const char *gain = footprint->blocks_after <= footprint->blocks_before || !fits(p, &p->declared)
                           ? ""
                           : wf_format(results, ", so an SM holds up to %u blocks, not %u",
                                       footprint->blocks_after, footprint->blocks_before);
    say(p, WF_STATUS_NOTE,
        wf_format(results, "packed the static shared memory of %s from %" PRIu64 " into %" PRIu64 " bytes%s",
                  outcome->name, before, chosen->bytes, gain));
  }
  if (p->usage->obstacle && p->task->options->layout == WF_LAYOUT_ALWAYS && p->usage->variables.count > 1)
    say(p, WF_STATUS_NOTE,
        wf_format(results, "the shared memory of %s is not packed, since %s", outcome->name,
                  p->usage->obstacle));
  if (!p->usage->obstacle && tightest->bytes < chosen->bytes &&
      (p->task->options->layout == WF_LAYOUT_AUTO || !p->task->may_change))
    say(p, WF_STATUS_NOTE,
        wf_format(results,
                  "-warpfence-layout=always would cut the static shared memory of %s from %" PRIu64
                  " to as little as %" PRIu64 " bytes",
                  outcome->name, chosen->bytes, tightest->bytes));
}

static wf_pool pool_of(const packer *p, const wf_arrangement *arrangement) {
  wf_pool pool = {.size = arrangement->bytes, .alignment = arrangement->alignment};
  for (uint32_t i = 0; i < p->usage->variables.count; ++i)
    *wf_map_slot(p->task->results, &pool.offsets, (uintptr_t)p->usage->variables.at[i].object->value) =
        arrangement->offsets[i] + 1;
  return pool;
}

static unsigned threads_of(const wf_program *program) {
  const unsigned *block = program->annotations.block;
  if (wf_has_dynamic_memory(program)) return 0;
  return block[0] ? block[0] * block[1] * block[2] : program->annotations.max_threads;
}

wf_pool wf_plan_packing(const wf_packing_task *task) {
  wf_usage *usage = task->usage;
  const wf_program *program = usage->facts->program;
  if (usage->variables.count > MAX_VARIABLES) return (wf_pool){0};
  packer p = {task, usage->timeline.arena, usage, wf_capacity_of(program->kernel),
              .threads = threads_of(program)};
  p.declared = wf_arrange_as_declared(p.arena, usage);
  if (usage->variables.count == 1 && fits(&p, &p.declared) && !task->options->report_folder)
    return (wf_pool){0};
  p.judge = wf_overlap_judge_for(usage, *task->plan, task->options->jobs);
  wf_pin_unchecked(usage, *task->plan);
  wf_find_lifetimes(usage);
  p.conflicts = wf_find_conflicts(usage);
  wf_separate_unrehearsed(usage, p.judge.plan->survey, &p.conflicts);

  const wf_arrangement tightest = usage->obstacle ? p.declared : smallest(&p);
  wf_arrangement chosen = task->may_change && fits(&p, &tightest) ? choose(&p, &tightest) : p.declared;
  const wf_arrangement *least = task->may_change && fits(&p, &tightest) ? &chosen : &tightest;
  if (!fits(&p, least)) report_too_big(&p, least);
  if (!fits(&p, &chosen)) chosen = p.declared;
  if (chosen.bytes == p.declared.bytes) wf_price_overlaps(&p.judge, &p.declared, false);
  *task->plan = p.judge.plan;
  report(&p, &chosen, fits(&p, least) ? &tightest : &chosen);
  return chosen.bytes < p.declared.bytes ? pool_of(&p, &chosen) : (wf_pool){0};
}
