#include "sample/variations.h"

#include "analysis/degree.h"
#include "sample/clusters.h"
#include "sample/goals.h"
#include "sample/samples.h"
#include "sample/shapes.h"

enum { MAX_WISH_LAUNCHES = 6, SMALL_SCALE = 5, MIDDLE_SCALE = 45, MIDDLE_POWER = 64 };

// What decides the checked accesses and the synchronisation, and what decides the on-chip addresses alone.
typedef struct dependences {
  unsigned any, addresses;
  bool writes_global;
} dependences;

static dependences find_dependences(const wf_slice *slice) {
  const wf_facts *facts = slice->facts;
  dependences found = {0};
  WF_EACH (entry, facts->program->ops) {
    const wf_op *op = *entry;
    if (!wf_has_part(slice, op, WF_PART_CHECKED) && !wf_is_synchronisation(op->code)) continue;
    const wf_op *address = op->args[WF_ADDRESS];
    found.writes_global |= wf_may_point_into(facts, wf_written_pointer(op), WF_SPACE_GLOBAL);
    if (wf_may_point_into(facts, address, WF_SPACE_GLOBAL)) continue;
    found.any |= wf_control_of(facts, op) | (wf_depends(facts, address) & ~WF_ON_DATA);
    found.addresses |= wf_depends(facts, address);
  }
  return found;
}

static wf_launch with_style(wf_launch launch, wf_style style, uint64_t seed) {
  launch.style = style;
  launch.seed = seed;
  if (style == WF_STYLE_SMALL) launch.scale = SMALL_SCALE;
  memset(&launch.settings, 0, sizeof launch.settings);
  return launch;
}

static void add_scaled(wf_survey *survey, const wf_launch *main, uint64_t scale) {
  wf_launch scaled = with_style(*main, WF_STYLE_LARGE, 2);
  scaled.scale = scale;
  wf_add_sample(survey, scaled, WF_PURPOSE_PATHS);
}

// No change of one input gives `(m / 1024) * (n / 1024)` tiles any work.
static bool starves_a_product(const wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  WF_EACH (block, facts->program->blocks) {
    const wf_goal *goal = &survey->coverage.blocks[(*block)->index];
    const wf_block *above = wf_flow_of(&facts->flow, *block)->dominator;
    if (goal->wanted && !goal->reached && goal->base && !goal->wish.op &&
        wf_flow_of(&facts->flow, above)->left && wf_degree_of(facts, wf_terminator(above)) > 1)
      return true;
  }
  return false;
}

static uint32_t count_reached_shared(const wf_survey *survey) {
  const wf_facts *facts = survey->slice->facts;
  uint32_t count = 0;
  WF_EACH (op, facts->program->ops)
    count += wf_is_access((*op)->code) && survey->coverage.accessed[(*op)->id] &&
             wf_may_point_into(facts, (*op)->args[WF_ADDRESS], WF_SPACE_SHARED);
  return count;
}

// Two warps are enough, unless small inputs lead to accesses that the whole block has not yet made.
static void add_small(wf_survey *survey, const wf_launch *main, wf_launch small) {
  uint32_t before = count_reached_shared(survey);
  wf_add_sample(survey, small, WF_PURPOSE_PATHS);
  if (count_reached_shared(survey) > before) wf_add_larger_block(survey, main, &small);
}

static void vary_inputs(wf_survey *survey, const wf_launch *main, const dependences *on) {
  if (starves_a_product(survey)) add_scaled(survey, main, MIDDLE_POWER * main->scale);
  wf_launch small = wf_with_small_block(survey, with_style(*main, WF_STYLE_SMALL, 1));
  if (on->any & (WF_ON_INPUT | WF_ON_SHAPE)) add_small(survey, main, small);
  if (on->addresses & WF_ON_ARGUMENT)
    add_scaled(survey, main, main->powers_of_two ? MIDDLE_POWER : MIDDLE_SCALE);
  if (main->clustered && wf_volume(main->blocks) == 2 && !survey->slice->has_counts &&
      !survey->slice->facts->program->annotations.cluster[0] && !(main->known && main->known->cluster[0])) {
    wf_launch wider = *main;
    wider.blocks[wf_cluster_axis(survey->slice)] *= 2;
    wf_add_sample(survey, wider, WF_PURPOSE_PATHS);
  }
  const wf_program *program = survey->slice->facts->program;
  for (unsigned i = 0; i < MAX_WISH_LAUNCHES; ++i) {
    const wf_launch *wished = wf_grant_wishes(survey->arena, program, &survey->coverage);
    if (wished) wf_add_sample(survey, *wished, WF_PURPOSE_PATHS);
  }
}

static void compare_blocks(wf_survey *survey, const wf_launch *main) {
  unsigned axis = wf_grid_axis(survey->slice->facts->program);
  if (axis == 3 || wf_known_grid(main, axis) == 1 || main->clustered) return;
  wf_launch pair = wf_with_small_block(survey, with_style(*main, WF_STYLE_GENERIC, 0));
  pair.blocks[axis] = 2;
  wf_slice *whole = survey->slice;
  survey->slice = wf_take_grid_slice(survey->arena, whole->facts);
  if (survey->slice->checks_anything) wf_add_sample(survey, pair, WF_PURPOSE_GRID);
  survey->slice = whole;
}

void wf_add_variations(wf_survey *survey, const wf_launch *main, bool unconfirmed) {
  dependences on = find_dependences(survey->slice);
  vary_inputs(survey, main, &on);
  if (unconfirmed) wf_add_sample(survey, with_style(*main, WF_STYLE_GENERIC, 0), WF_PURPOSE_GLOBAL);
  if (on.writes_global) compare_blocks(survey, main);
}
