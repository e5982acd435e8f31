#include "machine/clock.h"

#include <string.h>

void ex_clock_clear(ex_clocks *clocks, ex_clock **clock) {
  if (*clock && --(*clock)->holders == 0) {
    (*clock)->next_spare = clocks->spare;
    clocks->spare = *clock;
  }
  *clock = NULL;
}

static ex_clock *copy_of(ex_clocks *clocks, const ex_clock *original) {
  const size_t bytes = clocks->agents * sizeof(uint32_t);
  ex_clock *copy = clocks->spare ? clocks->spare : ex_take(clocks->pool, sizeof *copy + bytes);
  clocks->spare = copy->next_spare;
  copy->holders = 1;
  copy->includes = original ? original->version : 0;
  if (original)
    memcpy(copy->times, original->times, bytes);
  else
    memset(copy->times, 0, bytes);
  return copy;
}

static uint32_t *times_to_change(ex_clocks *clocks, ex_clock **clock) {
  if (!*clock || (*clock)->holders > 1) {
    ex_clock *copy = copy_of(clocks, *clock);
    ex_clock_clear(clocks, clock);
    *clock = copy;
  }
  (*clock)->version = ++clocks->versions;
  return (*clock)->times;
}

void ex_clock_raise(ex_clocks *clocks, ex_clock **clock, ex_moment moment) {
  if (!ex_clock_knows(*clock, moment)) times_to_change(clocks, clock)[moment.agent] = moment.time;
}

static bool covers(const ex_clocks *clocks, ex_clock *big, const ex_clock *small) {
  if (big->includes == small->version) return true;
  for (uint32_t agent = 0; agent < clocks->agents; ++agent)
    if (big->times[agent] < small->times[agent]) return false;
  big->includes = small->version;
  return true;
}

void ex_clock_merge(ex_clocks *clocks, ex_clock **into, ex_clock *from) {
  if (!from || *into == from || (*into && (*into)->includes == from->version)) return;
  if (!*into || covers(clocks, from, *into)) {
    ex_clock_clear(clocks, into);
    ++from->holders;
    *into = from;
  } else if (!covers(clocks, *into, from)) {
    uint32_t *times = times_to_change(clocks, into);
    for (uint32_t agent = 0, agents = clocks->agents; agent < agents; ++agent)
      times[agent] = times[agent] > from->times[agent] ? times[agent] : from->times[agent];
    (*into)->includes = from->version;
  }
}
