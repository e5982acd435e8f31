#include "report/bank_findings.h"

static const wf_bank_map AS_DECLARED = {.kind = WF_BANKS_AS_DECLARED};

static const char *article_of(unsigned degree) {
  return degree == 8 || degree == 11 || degree == 18 ? "an" : "a";
}

static void add_finding(wf_arena *arena, const wf_bank_variable *variable, const wf_bank_example *example,
                        const char *remedy, wf_outcome *outcome) {
  const unsigned bytes = example->picture.bytes_before;
  const char *width = bytes > WF_BANK_BYTES ? wf_format(arena, " of %u bytes", bytes) : "";
  const char *message = wf_format(arena, "this access%s to '%s' %s %s %u-way bank conflict%s", width,
                                  variable->name, example->picture.is_applied ? "had" : "has",
                                  article_of(example->degree_before), example->degree_before, remedy);
  WF_PUSH(arena, outcome->findings,
          (wf_finding){WF_RULE_BANK_CONFLICT, WF_STATUS_NOTE, message, variable->name,
                       .second = {.place = example->place},
                       .banks = wf_copy(arena, &example->picture, sizeof example->picture)});
}

static const char *gain_of(wf_arena *arena, const wf_bank_problem *problem, const wf_bank_map *map) {
  const double share = wf_passes_under(problem, map) / wf_passes_under(problem, &AS_DECLARED);
  return wf_format(arena, "leaves about %u%% of its passes", (unsigned)((100 * share) + 0.5));
}

void wf_note_remapping(wf_arena *arena, const wf_bank_variable *variable, const wf_bank_problem *problem,
                       const wf_bank_map *map, wf_outcome *outcome) {
  wf_bank_example example = wf_example_of(problem, map);
  example.picture.is_applied = true;
  const char *remedy = NULL;
  switch (map->kind) {
  case WF_BANKS_PADDED:
    remedy = wf_format(arena, "; padded every %u bytes with %u, which %s", map->period, map->step,
                       gain_of(arena, problem, map));
    break;
  case WF_BANKS_SWIZZLED:
    remedy = wf_format(arena, "; swizzled every %u bytes in pieces of %u, which %s", map->period, map->step,
                       gain_of(arena, problem, map));
    break;
  default:
    remedy = " unless ptxas merged it with its neighbours; aligned it to 16 bytes, so that they are merged";
  }
  add_finding(arena, variable, &example, remedy, outcome);
}

static bool pads_rows(const wf_bank_problem *problem, const wf_bank_map *map) {
  const wf_bank_variable *variable = problem->context;
  return variable->element && map->period == variable->row && map->step % variable->element == 0;
}

static bool pads_anywhere(const wf_bank_problem *problem, const wf_bank_map *map) {
  const wf_bank_variable *variable = problem->context;
  const bool holds_structs = variable->element > WF_VECTOR_BYTES;
  return !holds_structs || map->period == variable->element;
}

static const char *what_to_type(wf_arena *arena, const wf_bank_problem *problem, const wf_bank_map *map) {
  const wf_bank_variable *variable = problem->context;
  const uint32_t element = variable->element;
  if (pads_rows(problem, map))
    return wf_format(arena, "giving its rows %u elements, not %u,", (map->period + map->step) / element,
                     map->period / element);
  if (map->period == element) return wf_format(arena, "adding %u bytes to each element", map->step);
  // Dynamic memory of bytes is carved into arrays of other types.
  if (element <= 1 || variable->row || map->period % element || map->step % element)
    return wf_format(arena, "leaving %u bytes free after every %u", map->step, map->period);
  const char *factor = map->step == element ? "" : wf_format(arena, " * %u", map->step / element);
  return wf_format(arena, "making room to index it with i + i / %u%s", map->period / element, factor);
}

void wf_advise_padding(wf_arena *arena, const wf_bank_plan *plan, const wf_bank_variable *variable,
                       const char *reason, wf_outcome *outcome) {
  wf_bank_variable alone = *variable;
  alone.start = 0;
  alone.frame_size = alone.size;
  wf_bank_problem problem = wf_empty_problem(plan);
  wf_add_to_problem(arena, &problem, &alone);
  problem.is_typed = true;
  problem.context = &alone;
  problem.has_room = pads_rows;
  wf_bank_map map = alone.row ? wf_choose_bank_map(&problem) : AS_DECLARED;
  problem.has_room = pads_anywhere;
  if (map.kind == WF_BANKS_AS_DECLARED) map = wf_choose_bank_map(&problem);
  if (map.kind == WF_BANKS_AS_DECLARED) return;
  const wf_bank_example example = wf_example_of(&problem, &map);
  const char *excuse = reason ? wf_format(arena, "; it is not remapped, since %s", reason) : "";
  add_finding(arena, variable, &example,
              wf_format(arena, "; %s %s%s", what_to_type(arena, &problem, &map),
                        gain_of(arena, &problem, &map), excuse),
              outcome);
}
