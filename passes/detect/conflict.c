#include "detect/conflict.h"

#include "detect/barrier_filter.h"
#include "import/source.h"
#include "support/math.h"

static uint32_t thread_at(wf_touch touch, uint32_t index) {
  return touch.event->threads.at[touch.first + index];
}
static bool writes(const wf_event *event) { return event->flags & WF_EVENT_WRITES; }

static wf_scope scope_of(const wf_trace *trace, uint32_t a, uint32_t b) {
  if (a / trace->stride != b / trace->stride)
    return trace->launch->clustered ? WF_SCOPE_CLUSTER : WF_SCOPE_GRID;
  return a / WF_WARP_SIZE == b / WF_WARP_SIZE ? WF_SCOPE_WARP : WF_SCOPE_BLOCK;
}

static wf_side side_of(wf_touch touch, uint32_t thread) {
  const wf_event *event = touch.event;
  return (wf_side){event->op, event->address, event->object, wf_offset_at(event, touch.first),
                   thread,    writes(event)};
}

// The relay counts if it follows the first access in the same iteration. At a barrier of the whole block no
// thread stands in for another: it may be that a whole warp has left.
static const wf_op *relay_of(const wf_trace *trace, const wf_gap *gap) {
  if (!gap->relay) return NULL;
  wf_moment from = trace->moments.at[gap->from], relay = trace->moments.at[gap->relay];
  if (relay.op->code == WF_OP_BARRIER && !relay.op->args[WF_COUNT]) return NULL;
  int order = 0;
  bool follows =
      !wf_carrying_loop(from.iteration, relay.iteration, &order) && from.op->order < relay.op->order;
  return follows ? relay.op : NULL;
}

static wf_unawaited unawaited_of(const wf_trace *trace, const wf_gap *gap) {
  const wf_phase *phase = gap->unawaited;
  if (!phase || !phase->mbarrier) return (wf_unawaited){0};
  return (wf_unawaited){trace->moments.at[gap->signalled].op, phase->mbarrier, phase->offset, phase->number,
                        .slots = 0};
}

// Data may keep two stores apart, or two arms, but hardly a store and a load that many threads make in one
// arm. It may take the arm in only one iteration, unless the condition is the same in all.
static bool can_share_arm(const wf_judge *judge, const wf_event *a, const wf_event *b,
                          const wf_loop *carrier) {
  const uint32_t *arms = judge->trace->launch->forced_blocks;
  uint32_t arm = arms[a->op->block->index];
  if (arm <= WF_FORCED_ALONE || arm != arms[b->op->block->index] || writes(a) == writes(b)) return false;
  if (!carrier || arms[carrier->header->index] == arm) return true;
  const wf_facts *facts = judge->rules->slice->facts;
  const wf_op *branch = wf_terminator(facts->program->blocks.at[arm - WF_FORCED_ALONE - 1]);
  return !(wf_depends(facts, branch) & WF_ON_ITERATION);
}

static wf_hazard hazard_of(const wf_judge *judge, wf_touch first, wf_touch second, const wf_gap *gap) {
  const wf_trace *trace = judge->trace;
  const wf_event *a = first.event, *b = second.event;
  wf_moment from = trace->moments.at[gap->from], until = trace->moments.at[gap->until];
  int order = 0;
  wf_hazard hazard = {.first = side_of(first, gap->first_thread),
                      .second = side_of(second, gap->second_thread),
                      .launch = trace->launch,
                      .lack = gap->lack,
                      .queue = wf_queue_of(a),
                      .scope = scope_of(trace, gap->first_thread, gap->second_thread),
                      .from = from.op,
                      .until = until.op,
                      .carrier = wf_carrying_loop(from.iteration, until.iteration, &order),
                      .relay = relay_of(trace, gap),
                      .pending = gap->pending,
                      .unawaited = unawaited_of(trace, gap)};
  // The gap starts at a thread that waited for the copy, but the copy is its issuer's.
  if (hazard.queue == WF_QUEUE_NONE && gap->lack == WF_LACK_EDGE) hazard.first.thread = thread_at(first, 0);
  if (hazard.scope == WF_SCOPE_WARP) hazard.traits |= WF_TRAIT_IN_WARP;
  if (a->samples || b->samples) hazard.traits |= WF_TRAIT_POSSIBLE;
  if (a->samples && b->samples) hazard.traits |= WF_TRAIT_TWO_LOADED;
  if (trace->overflowed) hazard.traits |= WF_TRAIT_OVERFLOWED;
  if (abs(order) > 1) hazard.traits |= WF_TRAIT_DISTANT;
  if (gap->relays_for_warps) hazard.traits |= WF_TRAIT_FAR_RELAY;
  if (gap->uncommitted) hazard.traits |= WF_TRAIT_UNCOMMITTED;
  if (a->flags & b->flags & WF_EVENT_FORCED && !can_share_arm(judge, a, b, hazard.carrier))
    hazard.traits |= WF_TRAIT_FORCED;
  if ((a->flags | b->flags) & WF_EVENT_MBARRIER) hazard.traits |= WF_TRAIT_MBARRIER;
  if (a->array != b->array) hazard.traits |= WF_TRAIT_TWO_ARRAYS;
  if (a->array != b->array && (a->array_moves || b->array_moves)) hazard.traits |= WF_TRAIT_BETWEEN_ARRAYS;
  if ((hazard.first.thread > hazard.second.thread ? a : b)->threads.count == 1)
    hazard.traits |= WF_TRAIT_SINGLED_OUT;
  if (wf_compare_moments(from, until) > 0) hazard.traits |= WF_TRAIT_BACKWARDS;
  return hazard;
}

enum { MANY_SIGHTINGS = 1 << 15, ENOUGH_SIGHTINGS = 64, ENOUGH_IN_WARP = 2, MAX_ACCIDENTS = 4 };
enum { OWNERS_UNKNOWN, OWNERS_SAME, OWNERS_OTHER };

typedef enum agreement { DIFFERENT, EQUAL, NOT_COMPUTED, UNKNOWABLE } agreement;

// Whether what a statement stores is the same in all the threads that `scope` spans.
static bool stores_one_value(const wf_judge *judge, const wf_op *op, wf_scope scope) {
  const wf_facts *facts = judge->rules->slice->facts;
  unsigned depends = wf_depends(facts, op->args[WF_VALUE]) | wf_depends(facts, op->args[WF_SOURCE]);
  WF_EACH_OBJECT (object, wf_pointees(facts, op->args[WF_SOURCE]), &facts->program->objects)
    if (object->space == WF_SPACE_PRIVATE) depends |= facts->contents[object->id].depends;
  return !(depends & (WF_ON_THREAD | (scope > WF_SCOPE_BLOCK ? WF_ON_BLOCK | WF_ON_RANK | WF_ON_DATA : 0)));
}

static bool stores_value(const wf_event *event) {
  return event->op->code == WF_OP_STORE || event->op->code == WF_OP_FILL;
}

static bool all_equal(wf_touch touch, uint64_t value) {
  for (uint32_t i = 0; i < touch.count; ++i)
    if (touch.event->values[touch.first + i] != value) return false;
  return true;
}

static void count_agreement(wf_judge *judge, const wf_op *a, const wf_op *b) {
  const wf_facts *facts = judge->rules->slice->facts;
  if (!((wf_depends(facts, a->args[WF_VALUE]) | wf_depends(facts, b->args[WF_VALUE])) & WF_ON_DATA)) return;
  uint64_t count = ++*wf_map_slot(judge->arena, &judge->agreements, (uint64_t)a->id << 32 | b->id);
  if (count == 1) ++judge->trace->rare_agreements;
  if (count == MAX_ACCIDENTS + 1) --judge->trace->rare_agreements;
}

static agreement compare_values(wf_judge *judge, wf_touch first, wf_touch second, wf_scope scope) {
  const wf_event *a = first.event, *b = second.event;
  if (!writes(a) || !writes(b) || a->object != b->object) return DIFFERENT;
  bool aligned = a->bytes == b->bytes && wf_offset_at(a, first.first) == wf_offset_at(b, second.first);
  if (a->time == b->time && aligned && stores_one_value(judge, a->op, scope)) return EQUAL;
  if (!stores_value(a) || !stores_value(b)) return a->time == b->time ? UNKNOWABLE : DIFFERENT;
  if (!a->values || !b->values) return aligned ? NOT_COMPUTED : DIFFERENT;
  uint64_t value = a->values[first.first];
  if (!(aligned || !value) || !all_equal(first, value) || !all_equal(second, value)) return DIFFERENT;
  count_agreement(judge, a->op, b->op);
  return EQUAL;
}

static bool repeats_an_index(const wf_event *event) {
  for (uint32_t i = 1; i < WF_MIN(event->threads.count, 4U * WF_WARP_SIZE); ++i)
    for (uint32_t k = 0; k < i; ++k)
      if (event->samples[i] == event->samples[k]) return true;
  return false;
}

// Accesses through one loaded index, as in `j = atomicAdd(..); s[j] = t; s[j] += 1`, belong to one thread,
// unless it has too few values to go round a warp, or many threads may load it and only one stores.
static bool share_index(const wf_event *a, const wf_event *b) {
  if (a->rows < WF_MIN(WF_MAX(a->threads.count, b->threads.count), WF_WARP_SIZE)) return false;
  const wf_event *store = writes(a) ? a : b, *other = store == a ? b : a;
  if (store->threads.count == 1 && !writes(other) && repeats_an_index(other)) return false;
  uint32_t shared = 0;
  for (uint32_t i = 0, k = 0; i < a->threads.count && k < b->threads.count;) {
    int order = WF_COMPARE(a->threads.at[i], b->threads.at[k]);
    if (!order && (uint64_t)llabs(a->samples[i] - b->samples[k]) >= WF_MAX(a->bytes, b->bytes)) return false;
    shared += !order;
    i += order <= 0;
    k += order >= 0;
  }
  return shared != 0;
}

// As in `++bins[j]`. Threads that read one old value store one new one, and an update is lost.
static bool is_increment(const wf_op *store) {
  const wf_op *value = store->args[WF_VALUE];
  if (store->code != WF_OP_STORE || !value || (value->code != WF_OP_ADD && value->code != WF_OP_FADD))
    return false;
  for (unsigned i = 0; i < 2; ++i)
    if (value->args[i]->code == WF_OP_LOAD && value->args[i]->args[WF_ADDRESS] == store->args[WF_ADDRESS])
      return true;
  return false;
}

static void add_collision(wf_judge *judge, wf_touch first, wf_touch second, uint32_t a, uint32_t b,
                          uint32_t traits) {
  if (first.event->object->reserved) return; // all lanes store their warp's result
  bool loses_updates = first.event->samples && is_increment(first.event->op);
  agreement values =
      loses_updates ? DIFFERENT : compare_values(judge, first, second, scope_of(judge->trace, a, b));
  if (values == EQUAL || (values == UNKNOWABLE && first.event->op->code != WF_OP_COPY)) return;
  wf_gap gap = {WF_LACK_EDGE, first.event->time, first.event->time, a, b, .pending = 0};
  wf_hazard hazard = hazard_of(judge, first, second, &gap);
  hazard.traits |= traits | WF_TRAIT_SELF | (values == NOT_COMPUTED ? WF_TRAIT_VALUES_UNKNOWN : 0) |
                   (values == UNKNOWABLE && !first.event->samples ? WF_TRAIT_POSSIBLE | WF_TRAIT_COPIED : 0);
  wf_add_hazard(judge->arena, judge->hazards, &hazard);
}

void wf_judge_crowd(wf_judge *judge, wf_touch touch, uint64_t slots) {
  const wf_event *event = touch.event;
  if (touch.count < 2 || !writes(event) || event->flags & (WF_EVENT_STRONG | WF_EVENT_MBARRIER)) return;
  uint32_t other = 1;
  while (event->values && other + 1 < touch.count &&
         event->values[touch.first + other] == event->values[touch.first])
    ++other;
  bool shape_is_bounded = judge->rules->slice->facts->program->annotations.max_threads;
  uint32_t crowd = shape_is_bounded ? touch.count : WF_MIN(touch.count, WF_WARP_SIZE);
  add_collision(judge, touch, touch, thread_at(touch, 0), thread_at(touch, other),
                event->samples && slots < crowd ? WF_TRAIT_CROWDED : 0);
}

static bool can_conflict(const wf_event *a, const wf_event *b) {
  if (!(writes(a) || writes(b))) return false;
  if (a->flags & b->flags & WF_EVENT_STRONG && a->object == b->object) return false;
  return a->op->code != WF_OP_TENSOR_FREE;
}

// Two blocks that are no cluster are run only to see whether they conflict with each other.
static bool is_beside_the_point(const wf_trace *trace, wf_touch first, wf_touch second) {
  return trace->width > trace->stride && !trace->launch->clustered &&
         thread_at(first, 0) / trace->stride == thread_at(second, 0) / trace->stride;
}

// A group that had to wait can be overtaken by later statements. The program's order is the one that counts.
static void restore_program_order(wf_hazard *hazard) {
  if (!(hazard->traits & WF_TRAIT_BACKWARDS) || hazard->lack != WF_LACK_EDGE ||
      hazard->from != hazard->first.op || hazard->relay)
    return;
  // The loops of two roles have no order but that of their mbarriers.
  const wf_loop *loop = hazard->from->block->loop;
  if (hazard->unawaited.signal && loop && hazard->until->block->loop &&
      !wf_loop_contains(loop, hazard->until->block))
    return;
  hazard->unawaited = (wf_unawaited){0};
  wf_side first = hazard->first;
  hazard->first = hazard->second;
  hazard->second = first;
  hazard->from = hazard->first.op;
  hazard->until = hazard->second.op;
  hazard->traits &= ~WF_TRAIT_BACKWARDS;
}

// As in `s[t] = in[t]; s[t + 64] = in[t + 64]` with more than 64 threads.
static void note_double(wf_trace *trace, const wf_event *first, const wf_gap *gap, wf_scope scope) {
  if (scope != WF_SCOPE_BLOCK || first->object->space != WF_SPACE_SHARED) return;
  uint32_t a = gap->first_thread % trace->stride, b = gap->second_thread % trace->stride;
  if (WF_MIN(a, b) || (a + b) % WF_WARP_SIZE || wf_is_constant(first->op->args[WF_VALUE])) return;
  int order = 0;
  if (wf_carrying_loop(trace->moments.at[gap->from].iteration, trace->moments.at[gap->until].iteration,
                       &order))
    return;
  if (trace->first_double && trace->first_double <= a + b) return;
  trace->first_double = a + b;
  trace->doubled = first->object;
}

static uint64_t sighting_key(const wf_trace *trace, const wf_event *a, const wf_event *b) {
  int order = 0;
  const wf_loop *carrier =
      wf_carrying_loop(trace->moments.at[a->time].iteration, trace->moments.at[b->time].iteration, &order);
  return wf_mix2((uint64_t)a->op->id << 32 | b->op->id, carrier ? carrier->id + 1 : 0) >> 1;
}

// A kernel that is full of hazards shows each of them again in every iteration. What a repair of the first
// few leaves is seen when the repairs are checked.
static bool is_old_news(const wf_judge *judge, const wf_event *a, const wf_event *b) {
  return judge->all_sightings > MANY_SIGHTINGS &&
         wf_map_get(&judge->sightings, sighting_key(judge->trace, a, b)) > ENOUGH_SIGHTINGS;
}

static void count_sighting(wf_judge *judge, const wf_event *a, const wf_event *b, uint32_t weight) {
  judge->all_sightings += weight;
  *wf_map_slot(judge->arena, &judge->sightings, sighting_key(judge->trace, a, b)) += weight;
}

// In reserved memory, only exact accesses of two warps count.
static bool is_library_practice(const wf_event *a, const wf_event *b, wf_scope scope) {
  return a->object->reserved && (scope == WF_SCOPE_WARP || a->samples || b->samples);
}

// Such a pair can lack nothing but an edge, so once lanes of a warp have shown that, only other warps tell
// more.
static bool are_plain_read_and_write(const wf_event *a, const wf_event *b) {
  return writes(a) != writes(b) && !a->samples && !b->samples && !wf_is_asynchronous(a->op->code) &&
         !wf_is_asynchronous(b->op->code) && wf_heeds_barriers(b) && a->object->space != WF_SPACE_TENSOR;
}

wf_relation wf_judge_pair(wf_judge *judge, wf_touch first, wf_touch second, bool sourced) {
  const wf_event *a = first.event, *b = second.event;
  if (!can_conflict(a, b) || is_beside_the_point(judge->trace, first, second)) return WF_DEALT_WITH;
  if (a->time == b->time) {
    bool collides = writes(a) && writes(b) && !(a->flags & WF_EVENT_MBARRIER) &&
                    thread_at(first, 0) != thread_at(second, 0);
    if (collides) add_collision(judge, first, second, thread_at(first, 0), thread_at(second, 0), 0);
    return WF_SIDE_BY_SIDE;
  }
  wf_event_pair *pair = &judge->pairs[(size_t)(a - judge->trace->events.at) % WF_REMEMBERED_PAIRS];
  if (pair->first != a || pair->second != b)
    *pair = (wf_event_pair){.first = a, .second = b, .is_exhausted = is_old_news(judge, a, b)};
  if (pair->is_exhausted) return WF_DEALT_WITH;
  if (pair->warp_sightings[sourced] >= ENOUGH_IN_WARP && wf_are_in_one_warp(first, second))
    return WF_DEALT_WITH;
  judge->trace->steps += 8 + (first.count + second.count) / 4;
  wf_gap gap = wf_find_gap(judge->rules, judge->trace, first, second);
  if (!gap.lack) return WF_ORDERED;

  if (a->samples && b->samples && a->object == b->object && !((a->flags | b->flags) & WF_EVENT_STRONG)) {
    if (pair->owners == OWNERS_UNKNOWN) {
      pair->owners = wf_same_statement(a->op, b->op) || share_index(a, b) ? OWNERS_SAME : OWNERS_OTHER;
      judge->trace->steps += a->threads.count;
    }
    pair->is_exhausted = pair->owners == OWNERS_SAME;
    if (pair->is_exhausted) return WF_DEALT_WITH;
  }
  const wf_scope scope = scope_of(judge->trace, gap.first_thread, gap.second_thread);
  if (is_library_practice(a, b, scope)) return WF_SIDE_BY_SIDE;
  agreement values = gap.lack == WF_LACK_EDGE ? compare_values(judge, first, second, scope) : DIFFERENT;
  if (values == EQUAL) note_double(judge->trace, a, &gap, scope);
  if (values == EQUAL) return WF_SIDE_BY_SIDE;
  if (are_plain_read_and_write(a, b) && wf_are_in_one_warp(first, second)) ++pair->warp_sightings[sourced];
  wf_hazard hazard = hazard_of(judge, first, second, &gap);
  if (values == NOT_COMPUTED) hazard.traits |= WF_TRAIT_VALUES_UNKNOWN;
  if (sourced) hazard.traits |= WF_TRAIT_SOURCED;
  pair->is_exhausted = hazard.scope >= WF_SCOPE_BLOCK && gap.lack == WF_LACK_EDGE &&
                       (writes(a) != writes(b) || a->samples || b->samples);
  count_sighting(judge, a, b, second.count);
  restore_program_order(&hazard);
  wf_add_hazard(judge->arena, judge->hazards, &hazard);
  judge->trace->steps += 32;
  return WF_DEALT_WITH;
}

static void add_lifetime_hazard(const wf_judge *judge, const wf_event *event, const wf_gap *gap) {
  if (!gap->lack) return;
  wf_touch touch = {event, 0, 1};
  wf_hazard hazard = hazard_of(judge, touch, touch, gap);
  (gap->lack == WF_LACK_START ? &hazard.first : &hazard.second)->op = NULL;
  hazard.traits &= ~(WF_TRAIT_POSSIBLE | WF_TRAIT_FORCED);
  wf_add_hazard(judge->arena, judge->hazards, &hazard);
}

void wf_judge_lifetime(const wf_judge *judge, const wf_event *event) {
  const wf_trace *trace = judge->trace;
  if (event->object->space == WF_SPACE_GLOBAL || event->op->code == WF_OP_TENSOR_FREE) return;
  bool remote = event->owner != event->threads.at[0] / trace->stride;
  if (remote) {
    wf_gap gap = wf_find_start_gap(trace, event);
    add_lifetime_hazard(judge, event, &gap);
  }
  // The two blocks of a pair allocate together.
  if (event->op->code == WF_OP_TENSOR_ALLOCATE && event->op->flags & WF_PAIR &&
      (event->owner ^ 1) < trace->width / trace->stride && trace->launch->clustered) {
    wf_event joint = *event;
    joint.owner ^= 1;
    wf_gap gap = wf_find_start_gap(trace, &joint);
    add_lifetime_hazard(judge, event, &gap);
  }
  // Experts exit with tensor stores in flight.
  bool must_drain =
      wf_queue_of(event) == WF_QUEUE_BULK && (judge->rules->strict || !(event->op->flags & WF_TENSOR_MAP));
  if (remote || must_drain) {
    wf_gap gap = wf_find_exit_gap(trace, event);
    add_lifetime_hazard(judge, event, &gap);
  }
}
