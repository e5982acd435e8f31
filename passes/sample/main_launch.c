#include "sample/main_launch.h"

#include "import/source.h"
#include "sample/clusters.h"
#include "sample/demotion.h"
#include "sample/loop_lengths.h"
#include "sample/samples.h"
#include "support/math.h"

enum {
  MAX_TRIES = 96,
  MAX_ASSUMPTIONS = 8,
  ITEMS_PER_THREAD = 4, // of the large inputs
  MIN_SCALE = 256,
  PIPELINE_SCALE = 1 << 14, // enough for any ring to wrap
  RING_PER_PATIENCE = 6,
  MIN_PADDED_WIDTH = 8,
};

typedef struct search {
  wf_survey *survey;
  const wf_program *program;
  wf_launch launch;
  unsigned stated[3]; // the block's extents where they are known, else zeros
  unsigned limits[3]; // of the block
  bool has_stated_cluster;
  unsigned cluster; // see wf_find_cluster
  wf_length_search lengths;
  unsigned assumptions;
  bool counts_up; // trying ever larger blocks, since the barriers' counts say how many threads there are
  unsigned last_good, best_reach;
  unsigned smallest; // a block that suits the counts, while larger ones are tried; else zero
  bool *had_threads; // by block index: some block size that was tried reached it
} search;

// A tile's sides are often a power of two, with padding or a halo added.
static unsigned without_padding(unsigned extent) {
  unsigned power = 1U << (31 - __builtin_clz(extent));
  return power >= MIN_PADDED_WIDTH && extent - power <= power / 4 ? power : extent;
}

static void fit_block(search *self) {
  const wf_annotations *stated = &self->program->annotations;
  unsigned room = stated->max_threads ? stated->max_threads : WF_MAX_BLOCK_THREADS;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (self->stated[axis]) self->limits[axis] = self->stated[axis];
    room = WF_MAX(room / WF_MAX(self->stated[axis], 1), 1);
  }
  bool flat = self->limits[1] == 1 && self->limits[2] == 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    unsigned usual = flat ? WF_MAX_BLOCK_THREADS : axis == 1 && self->limits[2] > 1 ? 8 : WF_WARP_SIZE;
    unsigned extent = WF_MIN(WF_MIN(usual, self->limits[axis]), room);
    if (!flat) extent = without_padding(extent);
    self->launch.block[axis] = self->stated[axis] ? self->stated[axis] : extent;
    if (!self->stated[axis]) room /= extent;
  }
  bool pipelined = false;
  WF_EACH (loop, self->program->loops) pipelined |= self->survey->slice->loops[(*loop)->id].paired;
  self->launch.scale =
      pipelined ? PIPELINE_SCALE : WF_MAX(ITEMS_PER_THREAD * wf_volume(self->launch.block), MIN_SCALE);
}

static bool exclude_thread(search *self, uint32_t thread) {
  const unsigned *block = self->launch.block;
  unsigned axis = thread >= block[0] * block[1] ? 2 : thread >= block[0];
  unsigned extent = wf_coordinate(block, thread, axis);
  // A thread far along the second row shows that the rows are too long, and not that there is only one.
  if (axis == 1 && extent == 1 && thread % block[0] >= block[0] / 2) {
    axis = 0;
    extent = thread % block[0];
  }
  // The first thread leaves `s[blockDim.x + t]` only because the block is too large.
  if (!thread) {
    axis = block[1] > block[0] / 2;
    extent = block[axis] / 2;
  }
  // Within the launch bounds, neither a shorter row nor a single one excuses a fault.
  bool is_bounded = self->launch.origin == WF_ORIGIN_BOUNDS && !self->survey->slice->has_counts;
  if (!extent || self->stated[axis] || (is_bounded && (axis ? extent == 1 : block[1] * block[2] == 1)))
    return false;
  // What ruled out further rows may not hold for narrower ones.
  if (!axis && block[1] > 1) memcpy(self->limits, self->survey->hints.limits, sizeof self->limits);
  self->limits[axis] = extent;
  self->counts_up = false;
  fit_block(self);
  return true;
}

// A cluster barrier alone is no sign of a second block, but a global atomic may hand each block a ticket.
static bool expects_other_blocks(const search *self) {
  const wf_slice *slice = self->survey->slice;
  WF_EACH (op, self->program->ops)
    if ((*op)->code == WF_OP_ATOMIC &&
        wf_may_point_into(slice->facts, (*op)->args[WF_ADDRESS], WF_SPACE_GLOBAL))
      return true;
  return slice->knows_peers || wf_grid_axis(self->program) < 3;
}

static bool fit_cluster(search *self, unsigned first, uint32_t rank) {
  if (!self->launch.clustered || self->has_stated_cluster || !expects_other_blocks(self)) return false;
  self->cluster = first;
  return wf_find_cluster(self->survey->slice, &self->cluster, rank, self->launch.blocks);
}

static bool set_threads(search *self, unsigned threads) {
  if (self->stated[0] || self->launch.block[1] * self->launch.block[2] > 1) return false;
  if (!threads || threads > WF_MAX_BLOCK_THREADS) return false;
  self->limits[0] = threads;
  fit_block(self);
  return true;
}

// Counts that do not add up may be the fault of the cluster or of the block.
static bool try_other_size(search *self) {
  // A cluster that has got through stays while larger blocks are tried.
  bool keeps_cluster = self->counts_up && self->last_good;
  if (!keeps_cluster && fit_cluster(self, self->cluster + 1, 0)) return true;
  if (!keeps_cluster) fit_cluster(self, 0, 0);
  unsigned threads = self->launch.block[0];
  if (self->counts_up && set_threads(self, threads + WF_WARP_SIZE)) return true;
  if (self->counts_up && self->last_good) {
    self->counts_up = false;
    return set_threads(self, self->last_good);
  }
  return !self->counts_up && self->survey->slice->has_counts &&
         set_threads(self, (threads - 1) / WF_WARP_SIZE * WF_WARP_SIZE);
}

static void meet_assumption(search *self) {
  wf_goal *goal = &self->survey->coverage.assumption;
  const wf_op *input = goal->wish.op;
  goal->wanted = ++self->assumptions < MAX_ASSUMPTIONS;
  if (input->code != WF_OP_SPECIAL || input->variant > WF_BLOCK_SIZE_Z) {
    self->launch = wf_with_setting(self->survey->arena, &self->launch, input, goal->wish.value);
    return;
  }
  self->limits[input->variant - WF_BLOCK_SIZE_X] = (unsigned)WF_MAX(goal->wish.value, 1);
  self->counts_up = false;
  fit_block(self);
}

// A larger block is worth trying while some role has had no thread.
static bool wants_more_threads(search *self) {
  const wf_slice *slice = self->survey->slice;
  unsigned missing = 0, reach = 0;
  WF_EACH (block, self->program->blocks) {
    bool reached = self->survey->coverage.blocks[(*block)->index].reached;
    const wf_block *above = wf_flow_of(&slice->facts->flow, *block)->dominator;
    reach += reached;
    missing += !reached && above && self->survey->coverage.blocks[above->index].reached &&
               wf_depends(slice->facts, wf_terminator(above)) == WF_ON_THREAD &&
               slice->live_blocks[above->index];
  }
  if (reach > self->best_reach) self->last_good = self->launch.block[0];
  self->best_reach = WF_MAX(self->best_reach, reach);
  if (missing && set_threads(self, self->launch.block[0] + WF_WARP_SIZE)) return true;
  self->counts_up = false;
  return self->last_good != self->launch.block[0] && set_threads(self, self->last_good);
}

// A store that fills an array, as neither an atomic nor a step of a tree does.
static bool could_fill_array(const wf_facts *facts, const wf_side *side) {
  unsigned address = wf_depends(facts, side->address);
  bool is_tree_step = false;
  WF_EACH (branch, wf_flow_of(&facts->flow, side->op->block)->controllers)
    is_tree_step |=
        !wf_flow_of(&facts->flow, *branch)->left &&
        (wf_depends(facts, wf_terminator(*branch)) & ~WF_ON_SHAPE) == (WF_ON_THREAD | WF_ON_ITERATION);
  return side->op->code != WF_OP_ATOMIC && !(is_tree_step && address & WF_ON_ITERATION);
}

// The first thread, within its block, that a hazard shows cannot exist; zero if it shows nothing of the kind.
static uint32_t excess_thread(const wf_survey *survey, const wf_hazard *hazard) {
  const wf_facts *facts = survey->slice->facts;
  const wf_object *object = hazard->first.object;
  bool bounded = facts->program->annotations.max_threads && hazard->launch->block[1] == 1;
  if (wf_has_known_shape(hazard->launch) || bounded || wf_has_loaded_index(hazard) || !hazard->first.writes ||
      !hazard->second.writes)
    return 0;
  if (hazard->scope != WF_SCOPE_BLOCK ||
      hazard->traits & (WF_TRAIT_IN_WARP | WF_TRAIT_BETWEEN_ARRAYS | WF_TRAIT_MBARRIER))
    return 0;
  uint32_t a = wf_local_thread(hazard, &hazard->first), b = wf_local_thread(hazard, &hazard->second);
  uint32_t excess = WF_MAX(a, b) / WF_WARP_SIZE * WF_WARP_SIZE;
  unsigned depends = wf_depends(facts, hazard->first.address) | wf_depends(facts, hazard->second.address);
  bool moves = wf_moves_with_inputs(facts, hazard);
  if (hazard->traits & WF_TRAIT_SELF)
    return moves || (depends | wf_control_of(facts, hazard->first.op)) & WF_ON_DATA ? 0 : excess;
  // Two stores whole warps apart fill neighbouring arrays, which a larger block would overrun.
  if (!could_fill_array(facts, &hazard->first) || !could_fill_array(facts, &hazard->second)) return 0;
  // A thread that a guard names by a constant is part of the block.
  const wf_op *higher = (a > b ? hazard->first : hazard->second).op;
  if (hazard->traits & WF_TRAIT_SINGLED_OUT && !(wf_control_of(facts, higher) & WF_ON_SHAPE)) return 0;
  bool unsized = object->dynamic || (object->space == WF_SPACE_GLOBAL && !moves);
  bool repeats = object->dynamic && wf_same_statement(hazard->first.op, hazard->second.op);
  bool even = (repeats || !(hazard->traits & WF_TRAIT_UNEVEN)) && a % WF_WARP_SIZE == b % WF_WARP_SIZE;
  return unsized && even && !(depends & WF_ON_SHAPE && !(depends & WF_ON_DATA)) &&
                 hazard->lack <= WF_LACK_WAIT
             ? excess
             : 0;
}

// A count such as an mbarrier's one arrival suits any block, and then the arrays say how large it is.
static bool stretch(search *self) {
  self->smallest = self->launch.block[0];
  return self->smallest < self->survey->hints.limits[0] && set_threads(self, self->survey->hints.limits[0]);
}

static bool learn_from_stretch(search *self, const wf_trace *trace, const wf_hazards *hazards) {
  uint32_t excess = trace->ending == WF_END_OVERRUN ? trace->detail
                    : trace->ending == WF_END_DONE  ? UINT32_MAX
                                                    : 0;
  WF_EACH (hazard, hazards->list) {
    uint32_t thread = excess_thread(self->survey, hazard);
    if (thread) excess = WF_MIN(excess, thread);
  }
  if (excess == UINT32_MAX) return false;
  if (excess > self->smallest) return exclude_thread(self, excess);
  set_threads(self, self->smallest);
  self->smallest = 0;
  return true;
}

static void doubt_larger_blocks(search *self, const wf_hazard *hazard, uint32_t threads, const char *habit) {
  self->survey->shape_is_narrowed = true;
  const char *text =
      wf_format(self->survey->arena,
                "this access races in a block of more than %u threads, which would also %s", threads, habit);
  wf_add_survey_fault(self->survey, &self->survey->doubts, hazard->second.op, text);
}

// Hazards among threads that only repeat others' work say that the block is too large.
static bool exclude_doubles(search *self, const wf_trace *trace, const wf_hazards *hazards) {
  bool is_free = !wf_has_known_shape(&self->launch) && !self->program->annotations.max_threads &&
                 self->launch.block[1] == 1;
  if (!is_free || !trace->first_double || !hazards->list.count) return false;
  WF_EACH (hazard, hazards->list)
    if (hazard->first.object != trace->doubled || hazard->scope != WF_SCOPE_BLOCK) return false;
  doubt_larger_blocks(self, &hazards->list.at[0], trace->first_double, "store some values twice");
  return exclude_thread(self, trace->first_double);
}

static bool learn_from_hazards(search *self, const wf_hazards *hazards) {
  const wf_hazard *tightest = NULL;
  uint32_t excess = UINT32_MAX;
  WF_EACH (hazard, hazards->list) {
    uint32_t thread = excess_thread(self->survey, hazard);
    if (!thread || thread >= excess) continue;
    tightest = hazard;
    excess = thread;
  }
  if (!tightest) return self->counts_up && (wants_more_threads(self) || stretch(self));
  if (!exclude_thread(self, excess)) return false;
  if (tightest->traits & WF_TRAIT_SELF && (tightest->launch->block[1] == 1 || self->launch.block[1] == 1)) {
    wf_add_hazard(self->survey->arena, &self->survey->hazards, tightest);
    self->survey->shape_is_narrowed = true;
  }
  // Clearing an array and then filling a part of it looks just like filling two arrays.
  if (wf_overwrites_clearing(tightest) && !(tightest->traits & WF_TRAIT_TWO_ARRAYS) &&
      tightest->launch->block[1] == 1)
    doubt_larger_blocks(self, tightest, excess, "clear the same bytes");
  return true;
}

// A smaller block that gets through only because one side of a handshake has no thread is none that the
// kernel gets.
static bool has_lost_a_role(search *self) {
  const wf_slice *slice = self->survey->slice;
  const wf_goal *goals = self->survey->coverage.blocks;
  bool lost = false;
  WF_EACH (entry, self->program->blocks) {
    const wf_block *top = *entry;
    self->had_threads[top->index] |= goals[top->index].reached;
    bool shakes_hands = false;
    WF_EACH (op, top->ops)
      shakes_hands |= wf_handshake_of(&slice->handshakes, *op) & WF_ARRIVES && !(*op)->guard;
    if (!shakes_hands || !self->had_threads[top->index] || goals[top->index].reached) continue;
    while (top->index && !goals[top->index].reached) top = wf_flow_of(&slice->facts->flow, top)->dominator;
    lost |= wf_depends(slice->facts, wf_terminator(top)) == WF_ON_THREAD;
  }
  return lost && !self->counts_up && self->launch.origin == WF_ORIGIN_BOUNDS &&
         wf_volume(self->launch.block) < self->program->annotations.max_threads;
}

// Returns whether there is another launch to try.
static bool learn(search *self, const wf_trace *trace, const wf_hazards *hazards) {
  bool is_hollow = has_lost_a_role(self) && trace->ending == WF_END_DONE;
  bool shows_lengths = trace->ending == WF_END_LONG_LOOP || (trace->ending == WF_END_DONE && !is_hollow);
  if (shows_lengths && wf_adjust_lengths(self->survey, &self->lengths, trace, &self->launch)) return true;
  if (trace->ending == WF_END_LONG_LOOP) {
    self->launch.stops_at_long_loop = false;
    return true;
  }
  if (self->smallest) return learn_from_stretch(self, trace, hazards);
  bool has_next = false;
  switch (is_hollow ? WF_END_DEADLOCK : trace->ending) {
  case WF_END_DONE: return learn_from_hazards(self, hazards) || exclude_doubles(self, trace, hazards);
  case WF_END_LIMIT: return false;
  case WF_END_ASSUMPTION: meet_assumption(self); return true;
  case WF_END_RANK: has_next = fit_cluster(self, self->cluster + 1, trace->detail); break;
  case WF_END_OVERRUN: has_next = exclude_thread(self, trace->detail); break;
  default: has_next = try_other_size(self);
  }
  if (has_next || !self->launch.stops_at_overrun) return has_next;
  // No shape fits, so the kernel is taken as it comes.
  self->launch.stops_at_overrun = self->counts_up = false;
  if (trace->ending != WF_END_OVERRUN) set_threads(self, WF_MAX_BLOCK_THREADS);
  return true;
}

static wf_launch_origin origin_of(const search *self, const wf_known_launch *known) {
  const wf_annotations *stated = &self->program->annotations;
  if (known && wf_volume(known->block)) return WF_ORIGIN_LAUNCH;
  if (stated->block[0]) return WF_ORIGIN_STATED;
  return stated->max_threads ? WF_ORIGIN_BOUNDS : WF_ORIGIN_GUESS;
}

static void begin(search *self, const wf_known_launch *known) {
  const wf_slice *slice = self->survey->slice;
  const wf_annotations *stated = &self->program->annotations;
  self->launch = (wf_launch){.blocks = {1, 1, 1},
                             .clustered = slice->uses_cluster,
                             .origin = origin_of(self, known),
                             .known = known,
                             .stops_at_overrun = origin_of(self, known) > WF_ORIGIN_LAUNCH,
                             .powers_of_two = self->survey->hints.powers_of_two,
                             .patience = 1 + self->survey->hints.ring / RING_PER_PATIENCE,
                             .stops_at_long_loop = true};
  memcpy(self->stated, stated->block[0] || !known ? stated->block : known->block, sizeof self->stated);
  const unsigned *cluster = stated->cluster[0] || !known ? stated->cluster : known->cluster;
  self->has_stated_cluster = slice->uses_cluster && wf_volume(cluster) && wf_volume(cluster) <= WF_MAX_BLOCKS;
  if (self->has_stated_cluster) memcpy(self->launch.blocks, cluster, sizeof self->launch.blocks);
  if (wf_uses_index_as_rank(slice)) self->launch.rank_axes = 1U << wf_cluster_axis(slice);
  fit_cluster(self, 0, 0);
  memcpy(self->limits, self->survey->hints.limits, sizeof self->limits);
  fit_block(self);
  self->counts_up = slice->has_counts && !stated->max_threads && set_threads(self, 2 * WF_WARP_SIZE);
  self->survey->coverage.assumption.wanted = true;
}

static void forget_coverage(wf_survey *survey, const wf_program *program) {
  memset(survey->coverage.accessed, 0, survey->slice->facts->count);
  for (uint32_t i = 0; i < program->blocks.count; ++i)
    survey->coverage.blocks[i] = (wf_goal){.wanted = survey->coverage.blocks[i].wanted};
  for (uint32_t i = 0; i < program->loops.count; ++i) {
    survey->coverage.skips[i] = (wf_goal){.wanted = survey->coverage.skips[i].wanted};
    survey->coverage.repeats[i] = (wf_goal){.wanted = survey->coverage.repeats[i].wanted};
  }
}

wf_trace *wf_find_main_launch(wf_survey *survey, const wf_known_launch *known, wf_arena *scratch,
                              wf_hazards *hazards) {
  search self = {.survey = survey, .program = survey->slice->facts->program};
  self.had_threads = WF_NEW_ARRAY(survey->arena, bool, self.program->blocks.count);
  begin(&self, known);
  for (unsigned tries = 1;; ++tries) {
    wf_arena_free(scratch);
    forget_coverage(survey, self.program);
    const wf_launch *launch = wf_copy(survey->arena, &self.launch, sizeof self.launch);
    wf_trace *trace = wf_examine(survey, scratch, launch, &survey->coverage, hazards);
    if (tries == MAX_TRIES || !learn(&self, trace, hazards)) {
      survey->coverage.assumption.wanted = false;
      memcpy(survey->limits, self.limits, sizeof survey->limits);
      return trace;
    }
  }
}
