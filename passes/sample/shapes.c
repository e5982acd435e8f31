#include "sample/shapes.h"

#include "sample/samples.h"
#include "support/math.h"

enum { LONGEST_SIDE = 256, DEEPEST = 64, MAX_THREADS = 512, MAX_TRIES = 4, FOLDED_ROWS = 8 };

// Rows that only warp barriers keep in order are one warp wide, unless an array's row is wider.
static unsigned widest_row(const wf_program *program) {
  unsigned widest = WF_MAX_BLOCK_THREADS, subscripted = WF_WARP_SIZE;
  WF_EACH (op, program->ops) {
    if ((*op)->code == WF_OP_WARP_BARRIER) widest = 0;
    const wf_op *index = (*op)->code == WF_OP_MUL && (*op)->number ? (*op)->args[0]->args[0] : NULL;
    if (index && index->code == WF_OP_SPECIAL && index->variant == WF_THREAD_X &&
        (*op)->number % WF_WARP_SIZE == 0)
      subscripted = (unsigned)WF_MIN((*op)->number, LONGEST_SIDE);
  }
  return WF_MAX(widest, subscripted);
}

static bool stretch_axis(wf_launch *launch, unsigned axis, unsigned extent, unsigned room) {
  unsigned *block = launch->block;
  block[axis] = extent;
  while (wf_volume(block) > room) {
    unsigned first = (axis + 1) % 3, second = (axis + 2) % 3,
             longer = block[first] > block[second] ? first : second;
    if (block[longer] <= 2) return false;
    block[longer] /= 2;
  }
  return true;
}

static bool is_store(const wf_side *side) {
  return side->op && side->writes && side->op->code != WF_OP_ATOMIC;
}

// Stores that meet show that the kernel is not meant for the shape. Global memory is left to the main launch.
static bool suits(const wf_hazards *hazards) {
  WF_EACH (hazard, hazards->list) {
    if (hazard->first.object->space == WF_SPACE_GLOBAL) return false;
    if (is_store(&hazard->first) && is_store(&hazard->second)) return false;
  }
  return true;
}

// Returns a shorter extent to try along `axis`, or zero if the launch was kept.
static unsigned try_shape(wf_survey *survey, wf_launch launch, unsigned axis) {
  launch.stops_at_overrun = launch.skips_moving_global = true;
  launch.stops_at_long_loop = false;
  wf_arena scratch = {0};
  wf_hazards found;
  const wf_trace *trace =
      wf_examine(survey, &scratch, wf_copy(survey->arena, &launch, sizeof launch), NULL, &found);
  bool kept = trace->ending == WF_END_DONE && !trace->broken_assumptions && suits(&found);
  if (kept) wf_keep_sample(survey, trace, WF_PURPOSE_PATHS, &found);
  uint32_t blamed = trace->ending == WF_END_OVERRUN ? trace->detail : 0;
  wf_arena_free(&scratch);
  return kept ? 0 : blamed ? wf_coordinate(launch.block, blamed, axis) : launch.block[axis] / 2;
}

static void add_shape(wf_survey *survey, const wf_launch *main, unsigned axis) {
  const wf_program *program = survey->slice->facts->program;
  unsigned bound = program->annotations.max_threads,
           extent = WF_MIN(survey->limits[axis], axis == 2 ? DEEPEST : LONGEST_SIDE);
  if (!axis) extent = WF_MIN(extent, widest_row(program));
  if (main->known && main->known->block[axis]) return;
  unsigned room = bound ? bound : WF_MAX(MAX_THREADS, main->block[2] > 1 ? WF_MAX_BLOCK_THREADS : 0);
  for (unsigned tries = 0; tries < MAX_TRIES && extent > main->block[axis]; ++tries) {
    wf_launch launch = *main;
    extent = stretch_axis(&launch, axis, extent, room) ? try_shape(survey, launch, axis) : extent / 2;
  }
}

void wf_add_larger_block(wf_survey *survey, const wf_launch *main, const wf_launch *small) {
  wf_launch launch = *small;
  memcpy(launch.block, main->block, sizeof launch.block);
  unsigned axis = main->block[1] > 1;
  for (unsigned tries = 0; tries < MAX_TRIES && launch.block[axis] > small->block[axis]; ++tries)
    launch.block[axis] = try_shape(survey, launch, axis);
}

// A kernel that only numbers its threads was run in one row, but may be meant for several.
static void add_folded_shape(wf_survey *survey, const wf_launch *main) {
  wf_launch folded = *main;
  folded.block[0] = WF_MIN(main->block[0], WF_WARP_SIZE);
  folded.block[1] = WF_MIN(wf_max_threads(survey->slice->facts->program) / folded.block[0], FOLDED_ROWS);
  for (unsigned tries = 0; tries < MAX_TRIES && folded.block[1] > 1; ++tries)
    folded.block[1] = try_shape(survey, folded, 1);
}

void wf_add_other_shapes(wf_survey *survey, const wf_launch *main) {
  const wf_slice *slice = survey->slice;
  if (wf_has_known_shape(main) || slice->has_counts ||
      !wf_sets_meet(&slice->checked, &slice->facts->in_space[WF_SPACE_SHARED]))
    return;
  // The samples will use a small block, so a proof that replaces them covers that too.
  wf_launch small = wf_with_small_block(survey, *main);
  if (wf_reads_special(slice->facts->program, WF_BLOCK_SIZE_X) ||
      wf_reads_special(slice->facts->program, WF_BLOCK_SIZE_Y))
    wf_add_shape(survey, &small);
  if (survey->shape_is_narrowed) return;
  bool is_flat = main->block[1] * main->block[2] == 1;
  if (is_flat && survey->hints.may_fold && !(main->known && main->known->block[1]))
    add_folded_shape(survey, main);
  for (unsigned axis = 0; axis < 3 && !is_flat; ++axis) add_shape(survey, main, axis);
}
