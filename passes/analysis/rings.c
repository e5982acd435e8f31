// Explicit-state exploration. A state is a block and the counters that an mbarrier's address comes from.
// Whatever else decides a branch may go either way, so what holds in all states holds for all inputs:
//
//   for (tile...) for (k = 0; k < n; ++k) { arrive(&full[stage]); if (++stage == 3) stage = 0; }
//   for (i = 0; i < n; ++i) arrive(&full[i % 3]);      a counter with no known end is kept modulo 3
#include "analysis/rings.h"

#include "ir/compute.h"
#include "support/map.h"
#include "support/math.h"

enum {
  MAX_SLOTS = 32,
  MAX_COUNTERS = 24,
  MAX_MODULUS = 1024,
  MAX_DEPTH = 128,
  MAX_STEPS = 1 << 21,
  MAX_SIGNALS = 1024, // of one item
  OFFSET_MASK = (1 << WF_RANK_SHIFT) - 1,
};

typedef enum kind {
  UNKNOWN,
  NUMBER,
  RESIDUE,  // not negative, and `number` modulo the explorer's modulus
  LIFELONG, // of op `number`, which differs between the members
  ADDRESS,  // `number` bytes into `object`
  REMOTE,   // the same, in the block that `target` stands for
} kind;

// It has no padding, so that states can be compared as bytes.
typedef struct value {
  uint64_t number;
  uint32_t target;
  uint16_t kind, object;
} value;

// What an item has done so far.
typedef struct tally {
  uint64_t arrivals; // a sum over their counts and targets
  int32_t bytes;     // expected, less those of copies with a visible size
  uint16_t hidden_copies, signals;
} tally;

typedef struct state {
  uint32_t block;
  uint32_t item; // its slot plus one; zero before the first
  tally done;
  value counters[]; // by their place in the explorer's list
} state;

typedef struct explorer {
  wf_arena arena;
  const wf_crews *crews;
  const wf_facts *facts;
  const wf_ring_part *part;
  bool is_survey;  // it only gathers addresses
  wf_ops counters; // the phis that are followed
  wf_map followed, closed, members_values, seen;
  uint64_t modulus;
  bool *leads_on; // by block index: to a signal or a start
  WF_VEC(state *) states;
  WF_VEC(value) addresses;
  WF_VEC(tally) items; // the different ones
  uint64_t steps;
  bool failed;
} explorer;

static bool is_computed(const wf_op *op) {
  return wf_is_arithmetic(op->code) && !wf_is_estimated(op->code) && !op->guard;
}

// Exact for the first value that is asked about. A wrong answer for a later one only costs states or
// knowledge.
static bool is_closed(explorer *self, const wf_op *op, unsigned depth) {
  enum { CLOSED = 1, OPEN };
  if (!op || wf_is_constant(op) || wf_lifelong_values(self->crews, op)) return true;
  const uint64_t known = wf_map_get(&self->closed, op->id);
  if (known) return known == CLOSED;
  *wf_map_slot(&self->arena, &self->closed, op->id) = CLOSED;
  bool closed = depth < MAX_DEPTH && (op->incoming || is_computed(op));
  for (unsigned i = 0; closed && i < 3; ++i) closed = is_closed(self, op->args[i], depth + 1);
  for (uint32_t i = 0; closed && op->incoming && i < op->block->predecessors.count; ++i)
    closed = is_closed(self, op->incoming[i], depth + 1);
  *wf_map_slot(&self->arena, &self->closed, op->id) = closed ? CLOSED : OPEN;
  return closed;
}

bool wf_is_counted_out(const wf_crews *crews, const wf_op *op) {
  explorer self = {.crews = crews};
  const bool closed = is_closed(&self, op, 0);
  wf_arena_free(&self.arena);
  return closed;
}

// The c of `x % c` or `x & (c - 1)`, or zero.
static uint64_t period_of(const wf_op *op) {
  if (!is_computed(op) || !wf_is_constant(op->args[1])) return 0;
  const uint64_t constant = op->args[1]->number;
  if (op->code == WF_OP_AND) return constant & (constant + 1) ? 0 : constant + 1;
  return op->code == WF_OP_UREM || op->code == WF_OP_SREM ? constant : 0;
}

static void follow(explorer *self, wf_op *op, unsigned depth);

static void follow_control(explorer *self, const wf_block *block, unsigned depth) {
  WF_EACH (branch, wf_flow_of(&self->facts->flow, block)->controllers) {
    wf_op *condition = wf_terminator(*branch)->args[WF_VALUE];
    if (is_closed(self, condition, 0)) follow(self, condition, depth + 1);
  }
}

static void follow(explorer *self, wf_op *op, unsigned depth) {
  if (!op || wf_is_constant(op) || depth > MAX_DEPTH || wf_lifelong_values(self->crews, op) ||
      (*wf_map_slot(&self->arena, &self->followed, op->id))++)
    return;
  const uint64_t period = period_of(op);
  if (period && period <= MAX_MODULUS &&
      self->modulus / wf_gcd(self->modulus, period) * period <= MAX_MODULUS)
    self->modulus *= period / wf_gcd(self->modulus, period);
  if (op->incoming && self->counters.count < MAX_COUNTERS) {
    WF_PUSH(&self->arena, self->counters, op);
    for (uint32_t i = 0; i < op->block->predecessors.count; ++i) {
      follow(self, op->incoming[i], depth + 1);
      follow_control(self, op->block->predecessors.at[i], depth);
    }
  }
  for (unsigned i = 0; (is_computed(op) || op->code == WF_OP_MAP_RANK) && i < WF_ROLES; ++i)
    follow(self, op->args[i], depth + 1);
}

static value number(uint64_t n) { return (value){n, .kind = NUMBER}; }
static bool is_address(value v) { return v.kind == ADDRESS || v.kind == REMOTE; }
static bool is_settled(value v) { return v.kind == NUMBER || v.kind == LIFELONG; }
static uint32_t digest(value v) { return (uint32_t)wf_mix2(v.number, v.kind); }

static value value_in_members(explorer *self, const wf_op *op, const uint64_t *values) {
  const value *known = wf_map_find(&self->members_values, op);
  if (known) return *known;
  value found = {0};
  for (uint32_t rank = 0; rank < self->crews->ranks; ++rank)
    WF_EACH_MEMBER (thread, &self->part->crew.in[rank]) {
      const uint64_t own = values[rank * self->crews->threads + thread];
      if (found.kind == UNKNOWN) found = number(own);
      if (found.number != own) found = (value){op->id, .kind = LIFELONG};
    }
  wf_map_link(&self->arena, &self->members_values, op, wf_copy(&self->arena, &found, sizeof found));
  return found;
}

// Where the object lies is not known, beyond its alignment.
static value move_address(const explorer *self, const wf_op *op, value address, uint64_t by) {
  const uint64_t cleared = ~by & OFFSET_MASK;
  switch (op->code) {
  case WF_OP_ZEXT:
  case WF_OP_SEXT: break;
  case WF_OP_ADD: address.number += by; break;
  case WF_OP_SUB: address.number -= by; break;
  case WF_OP_AND:
    if (cleared && cleared >= self->facts->program->objects.at[address.object]->alignment) return (value){0};
    address.number &= ~cleared;
    // Its rank's bits are cleared to reach the leader of a pair.
    if ((uint32_t)~by >> WF_RANK_SHIFT)
      address = (value){address.number, (uint32_t)by, REMOTE, address.object};
    break;
  default: return (value){0};
  }
  address.number &= UINT32_MAX;
  return op->bits >= 32 ? address : (value){0};
}

static value move_residue(const explorer *self, const wf_op *op, value residue, uint64_t by) {
  const uint64_t period = period_of(op);
  if (period) return self->modulus % period ? (value){0} : number(residue.number % period);
  const bool adds = op->code == WF_OP_ADD && wf_signed(by, op->bits) >= 0;
  if (op->bits < 32 || (!adds && op->code != WF_OP_ZEXT && op->code != WF_OP_SEXT)) return (value){0};
  return (value){(residue.number + by) % self->modulus, .kind = RESIDUE};
}

static value combine(const explorer *self, const wf_op *op, const value in[3]) {
  if (op->code == WF_OP_SELECT && in[0].kind == NUMBER) return in[in[0].number & 1 ? 1 : 2];
  const bool swaps = op->code == WF_OP_ADD && in[0].kind == NUMBER;
  const value first = in[swaps], second = in[!swaps];
  if (second.kind != NUMBER || in[2].kind != NUMBER) return (value){0};
  switch (first.kind) {
  case NUMBER:
    return number(wf_compute(op->code, op->bits, op->variant, in[0].number, in[1].number, in[2].number));
  case RESIDUE: return move_residue(self, op, first, second.number);
  case LIFELONG: return (op->code == WF_OP_ZEXT || op->code == WF_OP_SEXT) ? first : (value){0};
  case ADDRESS:
  case REMOTE: return move_address(self, op, first, second.number);
  default: return (value){0};
  }
}

// An operation's phis cannot have changed since it ran, so its value is worked out where it is used.
static value evaluate(explorer *self, const state *now, const wf_op *op, unsigned depth) {
  if (!op || wf_is_constant(op)) return number(op ? op->number : 0);
  if (++self->steps > MAX_STEPS || depth > MAX_DEPTH) return (value){0};
  const uint64_t *lifelong = wf_lifelong_values(self->crews, op);
  if (lifelong) return value_in_members(self, op, lifelong);
  if (op->code == WF_OP_OBJECT && op->object->space == WF_SPACE_SHARED && op->object->id <= UINT16_MAX)
    return (value){.kind = ADDRESS, .object = (uint16_t)op->object->id};
  if (op->code == WF_OP_MAP_RANK) {
    const value address = evaluate(self, now, op->args[WF_ADDRESS], depth + 1),
                rank = evaluate(self, now, op->args[WF_VALUE], depth + 1);
    if (!is_address(address) || !(is_settled(rank) || self->is_survey)) return (value){0};
    return (value){address.number, digest(rank), REMOTE, address.object};
  }
  for (uint32_t i = 0; op->incoming && i < self->counters.count; ++i)
    if (self->counters.at[i] == op) return now->counters[i];
  if (!is_computed(op) || !wf_map_get(&self->followed, op->id)) return (value){0};
  value in[3];
  for (unsigned i = 0; i < 3; ++i) in[i] = evaluate(self, now, op->args[i], depth + 1);
  return combine(self, op, in);
}

static size_t size_of_state(const explorer *self) {
  return sizeof(state) + self->counters.count * sizeof(value);
}

static void add_state(explorer *self, const state *next) {
  uint64_t key = wf_mix2(wf_mix2((uint64_t)next->block << 32 | next->item, next->done.arrivals),
                         (uint64_t)(uint32_t)next->done.bytes << 32 | next->done.signals);
  for (uint32_t i = 0; i < self->counters.count; ++i) key = wf_mix2(key, digest(next->counters[i]));
  self->steps += 1 + self->counters.count;
  for (key >>= 2;; ++key) {
    uint64_t *index = wf_map_slot(&self->arena, &self->seen, key);
    if (*index && memcmp(self->states.at[*index - 1], next, size_of_state(self)) == 0) return;
    if (*index) continue;
    *index = self->states.count + 1;
    WF_PUSH(&self->arena, self->states, wf_copy(&self->arena, next, size_of_state(self)));
    return;
  }
}

// Whether the phi only counts up, in a loop whose end is not followed.
static bool counts_without_end(const explorer *self, const wf_op *phi) {
  const wf_loop *own = phi->block->loop;
  if (!own || own->header != phi->block || phi->bits < 32) return false;
  bool is_open = false;
  for (const wf_loop *loop = own; loop; loop = loop->parent)
    is_open |= (self->facts->exits[loop->id] & ~WF_ON_ITERATION) != 0;
  const bool is_own_end = !(self->facts->exits[own->id] & ~WF_ON_ITERATION);
  for (uint32_t i = 0; is_open && i < phi->block->predecessors.count; ++i) {
    const wf_op *next = phi->incoming[i];
    if (!wf_loop_contains(own, phi->block->predecessors.at[i])) {
      if (is_own_end && wf_is_constant(next)) return false;
    } else if (next->code != WF_OP_ADD || next->args[0] != phi) {
      return false;
    }
  }
  return is_open;
}

static void end_item(explorer *self, const state *now) {
  if (!now->item) return;
  WF_EACH (known, self->items)
    if (memcmp(known, &now->done, sizeof *known) == 0) return;
  self->failed |= self->items.count == MAX_SLOTS;
  WF_PUSH(&self->arena, self->items, now->done);
}

static void take_edge(explorer *self, const state *now, const wf_block *to, state *next) {
  if (!self->leads_on[to->index]) {
    end_item(self, now);
    return;
  }
  memcpy(next, now, size_of_state(self));
  next->block = to->index;
  const uint32_t edge = wf_predecessor_index(to, self->facts->program->blocks.at[now->block]);
  for (uint32_t i = 0; i < self->counters.count; ++i) {
    const wf_op *phi = self->counters.at[i];
    value *counter = &next->counters[i];
    if (phi->block->index > to->index) *counter = (value){0};
    if (phi->block != to) continue;
    *counter = evaluate(self, now, phi->incoming[edge], 0);
    if (counter->kind == NUMBER && wf_signed(counter->number, phi->bits) >= 0 &&
        counts_without_end(self, phi))
      *counter = (value){counter->number % self->modulus, .kind = RESIDUE};
  }
  add_state(self, next);
}

static void note_address(explorer *self, value address) {
  address.target = 0;
  WF_EACH (known, self->addresses)
    if (memcmp(known, &address, sizeof address) == 0) return;
  self->failed |= !is_address(address) || self->addresses.count == 2 * MAX_SLOTS;
  WF_PUSH(&self->arena, self->addresses, address);
}

// Returns false unless the signal goes to the item's slot, and what it adds is known.
static bool count_signal(explorer *self, state *now, const wf_op *op, value address) {
  const wf_ring *ring = &self->part->ring;
  const bool copies = op->code == WF_OP_ASYNC_COPY;
  const value count = op->args[WF_COUNT] ? evaluate(self, now, op->args[WF_COUNT], 0) : number(!copies),
              bytes = copies ? number(0) : evaluate(self, now, op->args[WF_VALUE], 0),
              mask = evaluate(self, now, op->args[WF_MASK], 0);
  if (!now->item || !is_address(address) || address.object != ring->object->id ||
      address.number != ring->first + (now->item - 1) * ring->stride)
    return false;
  if (count.kind != NUMBER || bytes.kind != NUMBER || !is_settled(mask)) return false;
  if (copies && op->flags & WF_TENSOR_MAP)
    ++now->done.hidden_copies;
  else if (copies)
    now->done.bytes = (int32_t)((uint32_t)now->done.bytes - (uint32_t)count.number);
  else if (!(op->flags & WF_INCREMENTS))
    now->done.arrivals += count.number * wf_mix2(address.target, digest(mask));
  now->done.bytes = (int32_t)((uint32_t)now->done.bytes + (uint32_t)bytes.number);
  return ++now->done.signals <= MAX_SIGNALS;
}

static void run_signal(explorer *self, state *now, const wf_op *op) {
  const value address = evaluate(self, now, op->args[WF_MBARRIER], 0),
              guard = op->guard ? evaluate(self, now, op->guard, 0) : number(1);
  if (guard.kind == NUMBER && !guard.number) return;
  if (self->is_survey)
    note_address(self, address);
  else
    self->failed |= guard.kind != NUMBER || !count_signal(self, now, op, address);
}

static void run_block(explorer *self, state *now, state *next) {
  const wf_block *block = self->facts->program->blocks.at[now->block];
  WF_EACH (start, self->part->starts) {
    if (*start != block) continue;
    end_item(self, now);
    now->item = now->item % self->part->ring.slots + 1;
    now->done = (tally){0};
  }
  WF_EACH (signal, self->part->signals)
    if ((*signal)->block == block) run_signal(self, now, *signal);
  const value choice = evaluate(self, now, wf_terminator(block)->args[WF_VALUE], 0);
  if (!block->successors.count) end_item(self, now);
  for (uint32_t way = 0; way < block->successors.count; ++way)
    if (choice.kind != NUMBER || choice.number == way) take_edge(self, now, block->successors.at[way], next);
}

static void explore(explorer *self) {
  const wf_program *program = self->facts->program;
  self->modulus = 1;
  self->leads_on = WF_NEW_ARRAY(&self->arena, bool, program->blocks.count);
  WF_EACH (start, self->part->starts) self->leads_on[(*start)->index] = true;
  WF_EACH (entry, self->part->signals) {
    wf_op *op = *entry;
    wf_op *operands[] = {op->args[WF_MBARRIER], op->guard, op->args[WF_COUNT], op->args[WF_VALUE],
                         op->args[WF_MASK]};
    for (unsigned i = 0; i < (self->is_survey ? 2 : WF_COUNT_OF(operands)); ++i) follow(self, operands[i], 0);
    follow_control(self, op->block, 0);
    self->leads_on[op->block->index] = true;
  }
  wf_mark_reachable(program, self->leads_on, false);
  state *now = wf_alloc(&self->arena, size_of_state(self)),
        *next = wf_alloc(&self->arena, size_of_state(self));
  add_state(self, now);
  for (uint32_t i = 0; i < self->states.count && !self->failed; ++i) {
    memcpy(now, self->states.at[i], size_of_state(self));
    run_block(self, now, next);
    self->failed |= self->steps > MAX_STEPS;
  }
}

bool wf_ring_holds(wf_ring ring, int64_t offset) {
  const int64_t distance = offset - ring.first;
  return ring.object && distance >= 0 && distance % ring.stride == 0 && distance / ring.stride < ring.slots;
}

bool wf_rings_meet(wf_ring a, wf_ring b) {
  for (uint32_t slot = 0; a.object == b.object && slot < a.slots; ++slot)
    if (wf_ring_holds(b, a.first + slot * a.stride)) return true;
  return false;
}

// The smallest ring that holds all the addresses.
static wf_ring span_addresses(const explorer *self) {
  if (self->failed || !self->addresses.count) return (wf_ring){0};
  uint64_t low = UINT64_MAX, high = 0, stride = 0;
  WF_EACH (address, self->addresses) {
    if (address->object != self->addresses.at->object) return (wf_ring){0};
    low = WF_MIN(low, address->number);
    high = WF_MAX(high, address->number);
  }
  WF_EACH (address, self->addresses) stride = wf_gcd(stride, address->number - low);
  if (!stride) stride = WF_MBARRIER_BYTES;
  const wf_object *object = self->facts->program->objects.at[self->addresses.at->object];
  const uint64_t slots = (high - low) / stride + 1;
  if (slots > MAX_SLOTS || high + WF_MBARRIER_BYTES > object->size) return (wf_ring){0};
  return (wf_ring){object, (uint32_t)low, (uint32_t)stride, (uint32_t)slots};
}

wf_ring wf_ring_of(const wf_crews *crews, const wf_op *op, bool *is_remote) {
  const wf_facts *facts = crews->uniformity->facts;
  const wf_ring_part part = {.crew = wf_crew_of(crews, op),
                             .signals = {&facts->program->ops.at[op->id], 1, 1}};
  explorer self = {.crews = crews, .facts = facts, .part = &part, .is_survey = true};
  explore(&self);
  const wf_ring ring = span_addresses(&self);
  *is_remote = op->args[WF_MASK] || op->flags & WF_PAIR;
  WF_EACH (address, self.addresses) *is_remote |= address->kind == REMOTE;
  wf_arena_free(&self.arena);
  return ring;
}

// A tensor map hides its bytes, so more bytes must come with more such copies. Where a peer may multicast in
// a block's stead, that does not hold, and only a run can tell.
static bool are_alike(tally a, tally b, bool is_served) {
  if (a.arrivals != b.arrivals) return false;
  if (a.bytes == b.bytes) return a.hidden_copies == b.hidden_copies || is_served;
  return WF_COMPARE(a.bytes, b.bytes) == WF_COMPARE(a.hidden_copies, b.hidden_copies);
}

bool wf_goes_round(const wf_crews *crews, const wf_ring_part *part) {
  explorer self = {.crews = crews, .facts = crews->uniformity->facts, .part = part};
  explore(&self);
  bool holds = !self.failed && self.items.count;
  WF_EACH (a, self.items)
    WF_EACH (b, self.items) holds &= are_alike(*a, *b, part->is_served);
  wf_arena_free(&self.arena);
  return holds;
}
