// Warp collectives. They make lanes meet, and order no memory.
#include "ops/ops.h"

// Every lane's first source is read before any result is written, since they may share a register.
static void gather(const ex_warp *warp, uint32_t lanes, uint64_t values[EX_LANES]) {
  for (uint32_t rest = lanes; rest; rest &= rest - 1)
    values[ex_first_lane(rest)] = ex_typed(ex_leader(warp, rest), 1);
}

static uint32_t lanes_holding(uint64_t value, uint32_t lanes, const uint64_t values[EX_LANES]) {
  uint32_t found = 0;
  for (uint32_t rest = lanes; rest; rest &= rest - 1)
    if (values[ex_first_lane(rest)] == value) found |= 1U << ex_first_lane(rest);
  return found;
}

// Negative when the source is out of range.
static int source_lane(ex_thread *t) {
  const int lane = (int)t->lane, delta = (int)(ex_u32(t, 2) & 31), segment = (int)(ex_u32(t, 3) >> 8 & 31);
  const int limit = (lane & segment) | ((int)(ex_u32(t, 3) & 31) & ~segment);
  if (ex_has(t, EX_UP)) return lane - delta >= limit ? lane - delta : -1;
  int source = (lane & segment) | (delta & ~segment);
  if (ex_has(t, EX_DOWN)) source = lane + delta;
  if (ex_has(t, EX_BFLY)) source = lane ^ delta;
  return source <= limit ? source : -1;
}

static void meet_shfl(ex_warp *warp, uint32_t lanes) {
  uint64_t values[EX_LANES];
  for (int lane = 0; lane < EX_LANES; ++lane)
    values[lane] = warp->threads->machine->launch->other_garbage ? UINT32_MAX : 0;
  gather(warp, lanes, values);
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *t = ex_leader(warp, rest);
    const int source = source_lane(t);
    ex_set_pair(t, values[source < 0 ? (int)t->lane : source], source >= 0);
  }
}

static uint32_t vote_result(const ex_thread *t, uint32_t ballot, uint32_t lanes) {
  if (ex_has(t, EX_BALLOT)) return ballot;
  if (ex_has(t, EX_ANY)) return ballot != 0;
  return ballot == lanes || (!ballot && !ex_has(t, EX_ALL));
}

static void meet_vote(ex_warp *warp, uint32_t lanes) {
  uint64_t values[EX_LANES] = {0};
  gather(warp, lanes, values);
  const uint32_t ballot = lanes & ~lanes_holding(0, lanes, values);
  for (uint32_t rest = lanes; rest; rest &= rest - 1)
    ex_set(ex_leader(warp, rest), vote_result(ex_leader(warp, rest), ballot, lanes));
}

static void meet_match(ex_warp *warp, uint32_t lanes) {
  uint64_t values[EX_LANES] = {0};
  gather(warp, lanes, values);
  for (uint32_t rest = lanes; rest; rest &= rest - 1) {
    ex_thread *t = ex_leader(warp, rest);
    const uint32_t peers = lanes_holding(values[t->lane], lanes, values);
    ex_set_pair(t, ex_has(t, EX_ANY) || peers == lanes ? peers : 0, peers == lanes);
  }
}

static void meet_redux(ex_warp *warp, uint32_t lanes) {
  uint64_t total = ex_typed(ex_leader(warp, lanes), 1);
  for (uint32_t rest = lanes & (lanes - 1); rest; rest &= rest - 1)
    total = ex_combine(ex_leader(warp, rest)->now->form, total, ex_typed(ex_leader(warp, rest), 1));
  for (uint32_t rest = lanes; rest; rest &= rest - 1) ex_set(ex_leader(warp, rest), total);
}

static void meet_elect(ex_warp *warp, uint32_t lanes) {
  for (uint32_t rest = lanes; rest; rest &= rest - 1)
    ex_set_pair(ex_leader(warp, rest), ex_first_lane(lanes), rest == lanes);
}

static void run_activemask(ex_thread *t) { t->state = EX_AT_ACTIVEMASK; }

const ex_opcode EX_WARP_OPS[] = {
    {"shfl.sync", ex_meet_by_last_operand, meet_shfl},
    {"vote.sync", ex_meet_by_last_operand, meet_vote},
    {"match", ex_meet_by_last_operand, meet_match},
    {"redux.sync", ex_meet_by_last_operand, meet_redux},
    {"elect.sync", ex_meet_by_last_operand, meet_elect},
    {"activemask", run_activemask, NULL},
    {0},
};
