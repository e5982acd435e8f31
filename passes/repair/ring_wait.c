// The wait that one side of a ring lacks. With S mbarriers, item k ends phase k / S of number k % S:
//
//   producer:  wait(&empty[k % S], ~(k / S) & 1);  fill(k % S);  arrive(&full[k % S]);     a turn behind
//   consumer:  wait(&full[k % S], k / S & 1);      use(k % S);   arrive(&empty[k % S]);    the same item
//
// The user's own parity is dead once its wait is gone, so the new wait counts its visits for itself. A wait
// on a phase that never ends hangs: ring_proof.c says why this one's does.
#include "repair/ring.h"

#include "analysis/schedules.h"
#include "ir/target.h"
#include "support/math.h"

// A ring that one role may have to wait on.
typedef struct candidate {
  wf_ring ring;
  const wf_op *access; // of the role, for which it was thought of
  bool is_behind;      // the role refills what the signals free
  uint32_t depth;      // of the deepest loop that may hold the wait
  bool is_narrow;      // only the threads of the access may wait, since the ring could overtake the others
} candidate;

typedef struct search {
  wf_arena arena;
  wf_planner *planner;
  const wf_protocol *protocol;
  wf_ring_tier tier;
  WF_VEC(const wf_hazard *) hazards; // that a wait may mend
  WF_VEC(wf_ring) owed;              // for each of them, the ring that its first access signals
  wf_map tried;
} search;

static const wf_crew *crew_at(const search *self, const wf_op *op) {
  return &self->protocol->crews->of_blocks[op->block->index];
}

static bool share_threads(const search *self, const wf_op *a, const wf_op *b) {
  return wf_crews_meet(crew_at(self, a), crew_at(self, b));
}

static wf_ring ring_of(const search *self, const wf_op *op) {
  WF_EACH (use, self->protocol->uses)
    if (use->op == op) return use->ring;
  return (wf_ring){0};
}

// By the threads of `access`, or by any for null.
static bool is_awaited(const search *self, wf_ring ring, const wf_op *access) {
  WF_EACH (use, self->protocol->uses)
    if (wf_rings_meet(use->ring, ring) && (!access || wf_crews_meet(&use->crew, crew_at(self, access))) &&
        use->guards_access)
      return true;
  return false;
}

// All the mbarriers that go with these.
static wf_ring whole_ring(const search *self, wf_ring ring) {
  WF_EACH (use, self->protocol->uses)
    if (wf_is_signal(use) && wf_rings_meet(use->ring, ring) && use->ring.slots > ring.slots) ring = use->ring;
  return ring;
}

// The ring that nobody waits on, and that the first access signals itself or that its role signals next.
static wf_ring find_orphan(const search *self, const wf_hazard *hazard) {
  const wf_ring own = ring_of(self, hazard->first.op);
  if (own.object) return is_awaited(self, own, NULL) ? (wf_ring){0} : own;
  WF_EACH (use, self->protocol->uses)
    if (wf_is_signal(use) && use->ring.object && use->op->order >= hazard->from->order &&
        wf_crews_meet(&use->crew, crew_at(self, hazard->from)) && !is_awaited(self, use->ring, NULL))
      return use->ring;
  return (wf_ring){0};
}

// The ring that the run names, if the second access's own threads do not wait on it.
static wf_ring find_named(const search *self, const wf_hazard *hazard) {
  const wf_unawaited *missed = &hazard->unawaited;
  const wf_ring ring = missed->signal ? ring_of(self, missed->signal) : (wf_ring){0};
  return ring.object && !is_awaited(self, ring, hazard->second.op) ? ring : (wf_ring){0};
}

bool wf_may_lack_wait(const wf_hazard *hazard) {
  if (hazard->traits & (WF_TRAIT_SELF | WF_TRAIT_MBARRIER) || hazard->scope == WF_SCOPE_GRID) return false;
  if (!hazard->first.op || !hazard->second.op ||
      (hazard->first.op->flags | hazard->second.op->flags) & WF_INSERTED)
    return false;
  return hazard->lack == WF_LACK_SIGNAL || (hazard->lack == WF_LACK_EDGE && !hazard->relay);
}

static void gather_hazards(search *self) {
  WF_EACH (hazard, self->planner->plan->left.list) {
    if (!wf_may_lack_wait(hazard)) continue;
    if (hazard->unawaited.signal || !share_threads(self, hazard->first.op, hazard->second.op))
      WF_PUSH(&self->arena, self->hazards, hazard);
  }
  WF_EACH (hazard, self->hazards) {
    const wf_ring ring =
        self->tier == WF_RING_ORPHANS ? find_orphan(self, *hazard) : find_named(self, *hazard);
    WF_PUSH(&self->arena, self->owed, whole_ring(self, ring));
  }
}

// Whether the wait is to come before the hazard's second access: unless that only needs other rings.
static bool is_served(const search *self, const candidate *wanted, const wf_hazard *hazard) {
  if (!share_threads(self, hazard->second.op, wanted->access)) return false;
  bool needs_other = false;
  for (uint32_t i = 0; i < self->hazards.count; ++i) {
    if (self->hazards.at[i]->second.op != hazard->second.op || !self->owed.at[i].object) continue;
    if (wf_is_same_ring(self->owed.at[i], wanted->ring)) return true;
    needs_other = true;
  }
  return !needs_other;
}

// The accesses, and all else that their threads do to the rings of their copies: bytes are expected only once
// the buffer is free.
static wf_ops find_guarded(search *self, const candidate *wanted) {
  wf_ops guarded = {0};
  wf_map listed = {0};
  WF_EACH (hazard, self->hazards) {
    wf_op *access = self->planner->program->ops.at[(*hazard)->second.op->id];
    if (!is_served(self, wanted, *hazard) || (*wf_map_slot(&self->arena, &listed, access->id))++) continue;
    WF_PUSH(&self->arena, guarded, access);
    const wf_ring own = ring_of(self, access);
    WF_EACH (use, self->protocol->uses)
      if (wf_is_signal(use) && wf_rings_meet(use->ring, own) && share_threads(self, use->op, access) &&
          !(*wf_map_slot(&self->arena, &listed, use->op->id))++)
        WF_PUSH(&self->arena, guarded, use->op);
  }
  // A test that is not repeated marks a place too, though a run in which it succeeds shows no hazard there.
  WF_EACH (use, self->protocol->uses)
    if (use->op->code == WF_OP_MBARRIER_TEST && !(use->op->flags & WF_BLOCKS) &&
        wf_rings_meet(use->ring, wanted->ring) && share_threads(self, use->op, wanted->access))
      WF_PUSH(&self->arena, guarded, use->op);
  return guarded;
}

// One of the places where the role takes an item.
typedef struct site {
  const wf_block *block;
  uint32_t order; // of the first operation that must follow the wait
} site;
typedef WF_VEC(site) sites;

// Returns false if no block before the operation runs in step with the signals.
static bool add_to_sites(search *self, const candidate *wanted, const wf_op *op, sites *all) {
  const wf_planner *planner = self->planner;
  const wf_flow *flow = &planner->facts->flow;
  const wf_block *block = op->block;
  while (wf_loop_depth(block->loop) > wanted->depth) block = wf_block_before(planner, block);
  block = wf_find_step(planner, self->protocol, wanted->ring, block);
  if (!block) return false;
  WF_EACH (known, *all) {
    if (!wf_run_in_step(self->protocol->crews, known->block, block)) continue;
    const wf_block *both = block;
    while (both &&
           !(wf_dominates(flow, both, known->block) && wf_run_in_step(self->protocol->crews, both, block)))
      both = wf_block_before(planner, both);
    *known = (site){both, WF_MIN(op->order, known->order)};
    return both != NULL;
  }
  WF_PUSH(&self->arena, *all, (site){block, op->order});
  return true;
}

// A wait that went above this could hold it up, or leave the hardware idle.
static bool pins_wait(const wf_planner *planner, const wf_op *op) {
  const bool only_orders = op->code == WF_OP_FENCE || op->code == WF_OP_WARP_BARRIER;
  return (wf_is_synchronisation(op->code) && !only_orders) || wf_is_asynchronous(op->code) ||
         wf_handshake_of(&planner->slice->handshakes, op);
}

// As early as nothing of note lies between, which is where experts wait: before wgmma.fence, and for all the
// threads that run the tcgen05 fence which belongs after it.
static const wf_op *find_place(const search *self, site at) {
  const wf_planner *planner = self->planner;
  const wf_crews *crews = self->protocol->crews;
  const wf_block *home = at.block;
  const wf_op *place = NULL;
  for (uint32_t index = home->index + 1; index-- > (home->loop ? home->loop->header->index : 0);) {
    const wf_block *block = planner->program->blocks.at[index];
    const bool is_on_way =
        wf_dominates(&planner->facts->flow, block, home) && wf_run_in_step(crews, block, home);
    for (uint32_t i = block->ops.count; i-- > 0;) {
      const wf_op *op = block->ops.at[i];
      if (op->order > at.order) continue;
      if (place && op->order < at.order && pins_wait(planner, op)) return place;
      if (is_on_way && op->code == WF_OP_FENCE && op->variant == WF_FENCE_AFTER_SYNC) home = block;
      if (is_on_way && op->flags & WF_PLACE &&
          (!place || wf_is_same_crew(&crews->of_blocks[index], &crews->of_blocks[home->index])))
        place = op;
    }
  }
  return place;
}

// The end of the latest earlier arm that just the access's threads take.
static const wf_op *find_narrow_place(const search *self, site at, const wf_op *access) {
  const wf_crews *crews = self->protocol->crews;
  for (uint32_t index = at.block->index; at.block->loop && index-- > at.block->loop->header->index;) {
    const wf_block *block = self->planner->program->blocks.at[index];
    if (block->loop == at.block->loop && wf_is_same_crew(&crews->of_blocks[index], crew_at(self, access)) &&
        wf_run_in_step(crews, block, at.block) && wf_terminator(block)->flags & WF_PLACE)
      return wf_terminator(block);
  }
  return NULL;
}

// Empty if there are none. The same threads come to all of them, since they share a count.
static wf_ops find_places(search *self, const candidate *wanted) {
  const wf_ops guarded = find_guarded(self, wanted);
  sites all = {0};
  WF_EACH (op, guarded)
    if (!add_to_sites(self, wanted, *op, &all)) return (wf_ops){0};
  wf_ops places = {0};
  WF_EACH (at, all) {
    const wf_op *place =
        wanted->is_narrow ? find_narrow_place(self, *at, wanted->access) : find_place(self, *at);
    if (!place || wf_holds_up_registers(self->planner, self->protocol->crews, place) ||
        (places.count && !wf_is_same_crew(crew_at(self, place), crew_at(self, places.at[0]))))
      return (wf_ops){0};
    WF_PUSH(&self->arena, places, self->planner->program->ops.at[place->id]);
  }
  return places;
}

static wf_op *address_of(const wf_planner *planner, const wf_object *object) {
  WF_EACH (op, planner->program->blocks.at[0]->ops)
    if ((*op)->code == WF_OP_OBJECT && (*op)->object == object) return *op;
  return NULL;
}

// Data that a peer has stored takes an acquire of the cluster's scope. A free buffer does not.
static bool takes_peers_stores(const search *self, const candidate *wanted) {
  WF_EACH (use, self->protocol->uses) {
    const bool is_generic = use->op->code != WF_OP_SIGNAL && !(use->op->flags & WF_ASYNC_PROXY);
    if (wf_is_signal(use) && use->is_remote && is_generic && wf_rings_meet(use->ring, wanted->ring))
      return !wanted->is_behind;
  }
  return false;
}

// For the phase of this item, or of the one a turn before; the phase before the first has ended already.
static wf_op *draft_wait(const search *self, const candidate *wanted, unsigned counter) {
  wf_planner *planner = self->planner;
  const wf_ring *ring = &wanted->ring;
  wf_op *wait = wf_draft_op(planner, WF_OP_MBARRIER_TEST, counter, WF_PARITY | WF_BLOCKS),
        *slot = wf_draft_op(planner, WF_OP_SPECIAL, WF_RING_SLOT, 0),
        *turn = wf_draft_op(planner, WF_OP_SPECIAL, WF_RING_TURN, 0);
  slot->number = turn->number = counter;
  wf_op *offset = wf_draft_immediate(planner, WF_OP_ADD,
                                     wf_draft_immediate(planner, WF_OP_MUL, slot, ring->stride), ring->first);
  wait->object = planner->program->objects.at[ring->object->id];
  wait->number = ring->slots;
  wait->reach = takes_peers_stores(self, wanted) ? WF_REACH_CLUSTER : WF_REACH_BLOCK;
  wait->args[WF_MBARRIER] = wf_draft_binary(planner, WF_OP_ADD, address_of(planner, ring->object), offset);
  wait->args[WF_VALUE] = wf_draft_immediate(
      planner, WF_OP_AND, wf_draft_immediate(planner, WF_OP_ADD, turn, wanted->is_behind), 1);
  return wait;
}

static wf_ring ring_of_repair(const wf_repair *repair) {
  const wf_unawaited *waited = &repair->mends.at->unawaited;
  return (wf_ring){waited->mbarrier, (uint32_t)waited->offset, waited->stride, waited->slots};
}

// Returns zero if the ring has a wait on trial already, or if the trials are used up.
static unsigned next_counter(const wf_planner *planner, wf_ring ring) {
  unsigned used = 0;
  for (uint32_t i = 0; i < planner->plan->repairs.count; ++i) {
    const wf_repair *repair = planner->plan->repairs.at[i];
    if (!wf_is_ring_wait(repair)) continue;
    if (i >= planner->round_start && wf_is_same_ring(ring_of_repair(repair), ring)) return 0;
    ++used;
  }
  return used < WF_MAX_COUNTED_WAITS ? used + 1 : 0;
}

static const wf_op *first_signal(const search *self, wf_ring ring) {
  WF_EACH (use, self->protocol->uses)
    if (wf_is_signal(use) && wf_rings_meet(use->ring, ring)) return use->op;
  return NULL;
}

// The hazard for which the wait was thought of comes first, and describes it.
static void note_mended(const search *self, const candidate *wanted, const wf_hazard *first,
                        wf_repair *repair) {
  const wf_ring *ring = &wanted->ring;
  WF_PUSH(self->planner->arena, repair->mends, *first);
  repair->mends.at->unawaited = (wf_unawaited){first_signal(self, *ring), ring->object, ring->first,
                                               wanted->is_behind,         ring->stride, ring->slots};
  WF_EACH (hazard, self->hazards)
    if (*hazard != first && is_served(self, wanted, *hazard))
      WF_PUSH(self->planner->arena, repair->mends, **hazard);
}

static bool try_candidate(search *self, const candidate *wanted, const wf_hazard *hazard) {
  wf_planner *planner = self->planner;
  const unsigned counter = next_counter(planner, wanted->ring);
  if (!counter || !wanted->ring.object->value) return false;
  const wf_ops places = find_places(self, wanted);
  if (!places.count) return false;
  uint64_t key = wf_mix2(wf_mix2(wanted->ring.object->id, wanted->ring.first), wanted->is_behind);
  WF_EACH (place, places) key = wf_mix2(key, (*place)->id);
  uint32_t least_threads = 0;
  if ((*wf_map_slot(planner->arena, &planner->tried_rings, key >> 1))++ ||
      !wf_ends_a_phase_for_each(planner, self->protocol, wanted->ring, &places, &least_threads))
    return false;
  wf_repair *repair = wf_begin_repair(planner, WF_REMEDY_WAIT, places.at[0]);
  WF_EACH (place, places) wf_add_to_repair(planner, repair, draft_wait(self, wanted, counter), *place);
  wf_keep_to_proved_launches(planner, self->protocol, wanted->ring, least_threads, repair);
  note_mended(self, wanted, hazard, repair);
  return true;
}

// Inner loops that only happen to be equally long take no items, so each depth is tried.
static bool try_hazard(search *self, const wf_hazard *hazard, wf_ring ring) {
  const wf_op *access = hazard->second.op;
  candidate wanted = {ring, access, hazard->second.writes, wf_loop_depth(access->block->loop),
                      .is_narrow = false};
  // A copy that waited for the one before it would still not wait for that one's readers.
  if (!ring.object || wf_rings_meet(ring_of(self, access), ring)) return false;
  const uint64_t key = wf_mix2(wf_mix2(ring.object->id, ring.first), access->block->index);
  if ((*wf_map_slot(&self->arena, &self->tried, key >> 2 << 1 | wanted.is_behind))++) return false;
  for (; wanted.depth; --wanted.depth)
    for (unsigned is_narrow = 0; is_narrow < 2; ++is_narrow) {
      wanted.is_narrow = is_narrow;
      if (try_candidate(self, &wanted, hazard)) return true;
    }
  return false;
}

// A read is tried first, since its data's hazard is the cause of the others.
static bool try_hazards(search *self) {
  bool found = false;
  for (unsigned writes = 0; writes < 2; ++writes)
    for (uint32_t i = 0; i < self->hazards.count; ++i)
      if (self->hazards.at[i]->second.writes == writes)
        found |= try_hazard(self, self->hazards.at[i], self->owed.at[i]);
  return found;
}

static bool signals_in_loop(const wf_program *program) {
  WF_EACH (op, program->ops)
    if ((*op)->args[WF_MBARRIER] && (*op)->code != WF_OP_MBARRIER_INIT && (*op)->block->loop) return true;
  return false;
}

bool wf_await_rings(wf_planner *planner, wf_ring_tier tier) {
  bool is_wanted = false;
  WF_EACH (hazard, planner->plan->left.list) is_wanted |= wf_may_lack_wait(hazard);
  if (!is_wanted || !signals_in_loop(planner->program) || !wf_has_parity_wait(planner->program)) return false;
  search self = {.planner = planner, .protocol = wf_read_protocol(planner), .tier = tier};
  gather_hazards(&self);
  const bool found = self.hazards.count && wf_is_all_rehearsed(planner, self.protocol) && try_hazards(&self);
  wf_arena_free(&self.arena);
  return found;
}

// A wait that is not ordered after its mbarrier's start, or that leaves a race of its own, is the wrong one.
static bool leaves_hazard(const wf_plan *plan, const wf_repair *repair) {
  WF_EACH (hazard, plan->left.list) {
    WF_EACH (wait, repair->ops)
      if (hazard->first.op == *wait || hazard->second.op == *wait) return true;
    if (wf_hazard_pair(hazard) == wf_hazard_pair(repair->mends.at)) return true;
  }
  return false;
}

bool wf_drop_wrong_ring_waits(wf_planner *planner) {
  bool dropped = false;
  for (uint32_t i = planner->round_start; i < planner->plan->repairs.count; ++i) {
    wf_repair *repair = planner->plan->repairs.at[i];
    if (repair->withdrawn || !wf_is_ring_wait(repair)) continue;
    if (!leaves_hazard(planner->plan, repair) &&
        wf_rehearse_wait(planner, repair, ring_of_repair(repair), NULL))
      continue;
    wf_withdraw(planner->program, repair);
    dropped = true;
  }
  return dropped;
}
