// Vector clocks, shared between their holders and copied on write. A null clock knows nothing.
#ifndef EX_MACHINE_CLOCK_H
#define EX_MACHINE_CLOCK_H

#include "pool.h"

#include <stdbool.h>

// A moment in the life of an agent: a thread, or an mbarrier counting its phases.
typedef struct ex_moment {
  uint32_t agent, time;
} ex_moment;

typedef EX_LIST(ex_moment) ex_moments;

typedef struct ex_clock {
  struct ex_clock *next_spare;
  uint64_t version;  // changes with the contents
  uint64_t includes; // the version of a clock that this one is known to cover, which spares most comparisons
  uint32_t holders;
  uint32_t times[];
} ex_clock;

typedef struct ex_clocks {
  ex_pool *pool;
  ex_clock *spare;
  uint64_t versions;
  uint32_t agents;
} ex_clocks;

static inline bool ex_clock_knows(const ex_clock *clock, ex_moment moment) {
  return clock && clock->times[moment.agent] >= moment.time;
}

void ex_clock_raise(ex_clocks *clocks, ex_clock **clock, ex_moment moment);
void ex_clock_merge(ex_clocks *clocks, ex_clock **into, ex_clock *from);
void ex_clock_clear(ex_clocks *clocks, ex_clock **clock);

#endif
