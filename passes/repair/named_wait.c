// The waiting half of a named barrier at which threads only arrive. The count says how many are missing:
//
//   consumers, 256 threads:  bar.arrive 1, 288;  for (tile...) { use(q); bar.arrive 1, 288; }
//   producer, one warp:                          for (tile...) { bar.sync 1, 288; fill(q); }
//
// The facts show that each wait has an arrival in step with it, and that the two crews make up the count. A
// whole run shows that nobody comes to the barrier before its last phase has ended.
#include "repair/ring.h"

#include "analysis/schedules.h"

enum { FORM_WAITING_HALF = 0xFD };

// The user's arrivals with one id and one count.
typedef struct half {
  uint64_t id, count;
  wf_crew crew;
  const wf_op *repeated; // the one that the wait runs in step with
  const wf_op *opening;  // one that runs once, before the loop of the other; or null
} half;

static bool is_plain_arrival(const wf_op *op) {
  return op->code == WF_OP_BARRIER && op->variant == WF_BARRIER_ARRIVE && !op->guard &&
         wf_is_constant(op->args[WF_ADDRESS]) && wf_is_constant(op->args[WF_COUNT]);
}

static bool may_be(const wf_crews *crews, const wf_op *operand, const wf_crew *crew, uint64_t wanted) {
  const uint64_t *values = wf_lifelong_values(crews, operand);
  const wf_crew having = values ? wf_members_with(crews, crew, values, wanted) : *crew;
  return operand && wf_has_members(&having);
}

// Returns false unless nobody waits at the arrival's barrier, and one crew makes all its arrivals.
static bool find_half(const wf_planner *planner, const wf_crews *crews, const wf_op *arrival, half *found) {
  *found = (half){arrival->args[WF_ADDRESS]->number, arrival->args[WF_COUNT]->number,
                  wf_crew_of(crews, arrival), arrival, NULL};
  WF_EACH (entry, planner->program->ops) {
    const wf_op *op = *entry;
    if (op->code != WF_OP_BARRIER || op == arrival) continue;
    // A repair takes the id of the user's arrivals only if it is such a half.
    if (op->flags & WF_INSERTED) {
      if (!op->number && op->args[WF_ADDRESS]->number == found->id) return false;
      continue;
    }
    const wf_crew crew = wf_crew_of(crews, op);
    if (!may_be(crews, op->args[WF_ADDRESS], &crew, found->id) ||
        !may_be(crews, op->args[WF_COUNT], &crew, found->count))
      continue;
    const bool opens = arrival->block->loop && op->order < arrival->order &&
                       wf_run_in_step(crews, planner->program->blocks.at[0], op->block);
    if (found->opening || !opens || !is_plain_arrival(op) || !wf_is_same_crew(&crew, &found->crew))
      return false;
    found->opening = op;
  }
  return true;
}

// Returns false if a warp is only partly in the set.
static bool add_whole_warps(const wf_thread_set *threads, uint64_t *count) {
  for (unsigned warp = 0; warp < WF_MAX_WARPS; ++warp) {
    if (threads->lanes[warp] && threads->lanes[warp] != UINT32_MAX) return false;
    *count += threads->lanes[warp] ? WF_WARP_SIZE : 0;
  }
  return true;
}

static bool makes_up_count(const wf_crews *crews, const half *arrivals, const wf_crew *waiters) {
  for (uint32_t rank = 0; rank < crews->ranks; ++rank) {
    uint64_t count = 0;
    if (!wf_has_threads(&waiters->in[rank])) continue;
    if (!add_whole_warps(&waiters->in[rank], &count) || !add_whole_warps(&arrivals->crew.in[rank], &count) ||
        !wf_has_threads(&arrivals->crew.in[rank]) || count != arrivals->count)
      return false;
  }
  return wf_has_members(waiters);
}

// The latest before the access that just the missing threads come to.
static const wf_op *find_place(const wf_planner *planner, const wf_crews *crews, const half *arrivals,
                               const wf_op *access) {
  for (const wf_block *block = access->block; block; block = wf_block_before(planner, block)) {
    if (!makes_up_count(crews, arrivals, &crews->of_blocks[block->index]) ||
        !wf_run_in_step(crews, block, arrivals->repeated->block))
      continue;
    const wf_op *place = wf_place_at(block == access->block ? access : wf_terminator(block));
    if (place) return place;
  }
  return NULL;
}

// The count is made up only in a block that has both crews whole. Zero if the facts give the block.
static uint32_t count_needed(const wf_crews *crews, const half *arrivals, const wf_op *place) {
  const wf_thread_set arriving = wf_threads_of(&arrivals->crew),
                      waiting = wf_threads_of(&crews->of_blocks[place->block->index]),
                      both = wf_union_of(&arriving, &waiting);
  return crews->uniformity->shape_is_known ? 0 : wf_last_thread(&both) + 1;
}

static bool complete(wf_planner *planner, const wf_protocol *protocol, const half *arrivals) {
  const wf_crews *crews = protocol->crews;
  const wf_hazard *earliest = NULL;
  const wf_op *place = NULL;
  WF_EACH (hazard, planner->plan->left.list) {
    if (!wf_may_lack_wait(hazard) ||
        !wf_crews_meet(&arrivals->crew, &crews->of_blocks[hazard->from->block->index]))
      continue;
    const wf_op *own = find_place(planner, crews, arrivals, hazard->second.op);
    if (!own || (place && place->order <= own->order) || wf_holds_up_registers(planner, crews, own) ||
        wf_was_tried(planner, own, WF_REMEDY_ROLE_BARRIER, FORM_WAITING_HALF))
      continue;
    earliest = hazard;
    place = own;
  }
  if (!place || !wf_keep_pace(planner, protocol, &arrivals->crew, place->block)) return false;
  wf_mark_tried(planner, place, WF_REMEDY_ROLE_BARRIER, FORM_WAITING_HALF);
  wf_op *wait = wf_draft_op(planner, WF_OP_BARRIER, WF_BARRIER_SYNC, WF_ALIGNED);
  wait->number = 0; // it meets the user's arrivals
  wait->args[WF_ADDRESS] = wf_draft_constant(planner, arrivals->id);
  wait->args[WF_COUNT] = wf_draft_constant(planner, arrivals->count);
  wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_ROLE_BARRIER, place);
  wf_add_to_repair(planner, repair, wait, place);
  wf_keep_to_proved_launches(planner, protocol, (wf_ring){0}, count_needed(crews, arrivals, place), repair);
  WF_PUSH(planner->arena, repair->mends, *earliest);
  return true;
}

bool wf_await_arrivals(wf_planner *planner) {
  bool is_wanted = false;
  WF_EACH (hazard, planner->plan->left.list) is_wanted |= wf_may_lack_wait(hazard);
  for (uint32_t id = 0; is_wanted && id < planner->facts->count; ++id) {
    const wf_op *op = planner->program->ops.at[id];
    if (!is_plain_arrival(op)) continue;
    const wf_protocol *protocol = wf_read_protocol(planner);
    half arrivals;
    if (find_half(planner, protocol->crews, op, &arrivals) && wf_is_all_rehearsed(planner, protocol) &&
        complete(planner, protocol, &arrivals))
      return true;
  }
  return false;
}
