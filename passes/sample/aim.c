#include "sample/aim.h"

#include "import/source.h"
#include "prove/prover.h"
#include "sample/samples.h"
#include "support/math.h"

enum { MAX_AIMED = 8, MAX_GUARDED = 3, USUAL_TRIPS = 2, SMALL_KERNEL = 2000 };

// The prover follows barriers and cp.async, and no other protocol.
static const char *find_obstacle(const wf_slice *slice) {
  WF_EACH (op, slice->facts->program->ops) {
    bool is_small_copy = (*op)->code == WF_OP_ASYNC_COPY && (*op)->variant == WF_QUEUE_COPY;
    if (wf_is_mbarrier_operation((*op)->code) || (wf_is_asynchronous((*op)->code) && !is_small_copy))
      return "it uses mbarriers or asynchronous operations other than cp.async";
    const wf_object_set touched =
        wf_is_access((*op)->code) ? wf_objects_touched(slice->facts, *op) : (wf_object_set){0};
    WF_EACH_OBJECT (object, &touched, &slice->facts->program->objects)
      if (object->accepted && object->space == WF_SPACE_SHARED) return "it has intended races";
  }
  return NULL;
}

// Beside a protocol nothing is proved, but the pairs of plain accesses that stay open are still worth aiming
// at. Between the roles of a pipeline nearly all do, and its inputs have to be scaled together.
static bool can_aim_beside_protocol(const wf_slice *slice) {
  const wf_program *program = slice->facts->program;
  WF_EACH (loop, program->loops)
    if (slice->loops[(*loop)->id].paired) return false;
  return program->ops.count <= SMALL_KERNEL;
}

// The protocol may well order the pair, so one that no sample can reach is no cause for doubt.
static bool is_easy_target(const wf_open_pair *pair) {
  if (!pair->witness) return false;
  WF_EACH (run, pair->witness->runs)
    if (run->trips > WF_MAX_TRIPS) return false;
  return wf_is_plain_access(pair->first->code) && wf_is_plain_access(pair->second->code);
}

static bool are_moving_stores(const wf_facts *facts, const wf_open_pair *pair) {
  const wf_op *first = wf_written_pointer(pair->first), *second = wf_written_pointer(pair->second);
  return first && second &&
         (wf_depends(facts, first) | wf_depends(facts, second)) & (WF_ON_ARGUMENT | WF_ON_DATA);
}

// Two stores that meet only for certain arguments more likely break what the caller guarantees, unless the
// argument is a mere shift, as in `s[t] = a; s[t + n] = b`.
static bool is_worth_a_launch(const wf_facts *facts, const wf_open_pair *pair) {
  if (!pair->witness || (are_moving_stores(facts, pair) && !pair->witness->is_shift)) return false;
  WF_EACH (run, pair->witness->runs)
    if (run->trips > USUAL_TRIPS) return true;
  return pair->witness->inputs.count != 0;
}

// A block's index stays below the grid's size.
static void enlarge_grid(wf_survey *survey, wf_launch *launch, const wf_input_choice *choice) {
  WF_EACH (op, survey->slice->facts->program->blocks.at[0]->ops) {
    if ((*op)->code != WF_OP_SPECIAL || choice->input->code != WF_OP_SPECIAL ||
        (*op)->variant != choice->input->variant - WF_BLOCK_X + WF_GRID_SIZE_X)
      continue;
    const wf_setting *size = wf_find_setting(launch, *op);
    if ((size ? size->value : wf_default_input(launch, *op, 0)) <= choice->value)
      *launch = wf_with_setting(survey->arena, launch, *op, choice->value + 1);
  }
}

static void add_launch(wf_survey *survey, wf_aim *aim, const wf_launch *base, const wf_open_pair *pair) {
  const wf_witness *witness = pair->witness;
  wf_launch launch = *base;
  uint64_t key = wf_mix2(wf_mix2(base->block[0], base->block[1]), (uintptr_t)base->known);
  WF_EACH (choice, witness->inputs) {
    launch = wf_with_setting(survey->arena, &launch, choice->input, choice->value);
    key += wf_mix2(choice->input->id, choice->value);
  }
  WF_EACH (choice, witness->inputs) enlarge_grid(survey, &launch, choice);
  uint32_t *trips = WF_NEW_ARRAY(survey->arena, uint32_t, survey->slice->facts->program->loops.count);
  WF_EACH (run, witness->runs) {
    if (run->trips > WF_MAX_TRIPS) {
      wf_add_survey_fault(survey, &survey->doubts, wf_terminator(run->loop->header),
                          "a race may take a later iteration of this loop than a sample can run");
      return;
    }
    trips[run->loop->id] = (uint32_t)WF_MAX(run->trips, trips[run->loop->id]);
    key += run->trips > USUAL_TRIPS ? wf_mix2(run->loop->id, ~run->trips) : 0;
  }
  // Stores that meet speak against an aimed launch. A shift is judged as small sizes are, which often show
  // it.
  const bool is_shift = are_moving_stores(survey->slice->facts, pair);
  launch.least_trips = is_shift ? NULL : trips;
  key = wf_mix2(key, is_shift);
  if (aim->launches.count < MAX_AIMED && !(*wf_map_slot(survey->arena, &survey->aimed, key >> 1))++)
    WF_PUSH(survey->arena, aim->launches, launch);
  const wf_facts *facts = survey->slice->facts;
  const bool is_guarded =
      (wf_control_of(facts, pair->first) | wf_control_of(facts, pair->second)) & WF_ON_DATA;
  if (is_guarded && aim->guarded.count < MAX_GUARDED &&
      !(*wf_map_slot(survey->arena, &survey->aimed, ~key >> 1))++)
    WF_PUSH(survey->arena, aim->guarded, launch);
}

static void add_loops(wf_survey *survey, wf_aim *aim, const wf_open_pair *pair) {
  for (const wf_loop *loop = pair->first->block->loop; loop && pair->witness; loop = loop->parent)
    if (wf_loop_contains(loop, pair->second->block)) WF_PUSH(survey->arena, aim->loops, loop);
}

// Without blockDim, a shorter row only makes some of a longer one's accesses.
static bool is_covered(const wf_survey *survey, uint32_t first, uint32_t index) {
  const wf_program *program = survey->slice->facts->program;
  const unsigned *own = survey->shapes.at[index]->block;
  bool shrinks =
      own[1] * own[2] == 1 && !wf_reads_special(program, WF_BLOCK_SIZE_X) && !survey->slice->has_counts;
  for (uint32_t i = first; i < index; ++i) {
    const unsigned *other = survey->shapes.at[i]->block;
    if (other[1] == own[1] && other[2] == own[2] && (other[0] == own[0] || (shrinks && other[0] > own[0])))
      return true;
  }
  return false;
}

static const char *name_pair(const wf_survey *survey, const wf_op *const pair[2]) {
  const char *names[2];
  for (unsigned i = 0; i < 2; ++i) {
    wf_place place = wf_place_of_op(survey->arena, survey->slice->facts->program, pair[i]);
    names[i] = wf_format(survey->arena, "the %s at line %u", wf_written_pointer(pair[i]) ? "write" : "read",
                         place.line);
  }
  return wf_format(survey->arena, "%s may meet %s", names[0],
                   pair[0] == pair[1] ? "itself in another thread" : names[1]);
}

wf_aim wf_take_aim(wf_survey *survey, uint32_t first) {
  const wf_facts *facts = survey->slice->facts;
  const char *protocol = find_obstacle(survey->slice);
  wf_aim aim = {.obstacle = protocol && !can_aim_beside_protocol(survey->slice) ? protocol : NULL};
  wf_object_set objects = facts->in_space[WF_SPACE_SHARED];
  WF_EACH (object, facts->program->objects)
    if ((*object)->scratch) wf_set_add(&objects, *object);
  for (uint32_t i = first; i < survey->shapes.count && !aim.obstacle && !wf_set_is_empty(&objects); ++i) {
    if (is_covered(survey, first, i)) continue;
    const wf_launch *base = survey->shapes.at[i];
    wf_claim claim = {
        .objects = objects, .wants_witnesses = true, .wants_powers_of_two = survey->hints.powers_of_two};
    memcpy(claim.block, base->block, sizeof claim.block);
    const wf_proof proof = wf_prove(survey->arena, facts, &claim);
    survey->steps += proof.steps;
    aim.obstacle = proof.obstacle;
    WF_EACH (pair, proof.open) {
      if (protocol && !is_easy_target(pair)) continue;
      if (!aim.open[0]) aim.open[0] = pair->first, aim.open[1] = pair->second;
      if (is_worth_a_launch(facts, pair)) add_launch(survey, &aim, base, pair);
      if (!protocol) add_loops(survey, &aim, pair);
    }
  }
  if (protocol) aim.obstacle = protocol;
  aim.is_proved = !aim.obstacle && !aim.open[0];
  if (!first || !aim.is_proved)
    survey->unproved = aim.open[0] && !aim.obstacle ? name_pair(survey, aim.open) : aim.obstacle;
  return aim;
}
