// One run of one kernel: what goes in and what comes out. Faults are printed as they are found.
#ifndef EX_MACHINE_LAUNCH_H
#define EX_MACHINE_LAUNCH_H

#include "ptx/program.h"
#include "status.h"

typedef enum ex_schedule { EX_FORWARD, EX_REVERSE, EX_RANDOM } ex_schedule;

typedef struct ex_argument {
  uint32_t *words; // a buffer, which the run changes in place; null for a scalar
  uint32_t count;
  uint64_t scalar;
} ex_argument;

typedef struct ex_launch {
  const ex_function *kernel;
  uint32_t grid[3], block[3], cluster[3], dynamic_bytes;
  EX_LIST(ex_argument) arguments; // one for each parameter
  ex_schedule schedule;
  uint64_t seed, step_limit;
  uint64_t most_reports; // after these, only the first fault of each kind is printed
  bool plain_signals;    // the first store after a fence counts as volatile
  bool other_garbage;    // fresh memory, and lanes that a shuffle lacks, hold the opposite bits
  bool strict;           // go by the letter of the PTX manual where experts do not
} ex_launch;

typedef enum ex_tally {
  EX_WARP_BARRIERS,
  EX_NAMED_BARRIERS,
  EX_BLOCK_BARRIERS,
  EX_CLUSTER_BARRIERS,
  EX_FENCES,
  EX_WAITS,
  EX_TALLY_COUNT,
} ex_tally;

typedef struct ex_result {
  ex_status status; // the fault that stopped the run, else the first one
  bool found[EX_STATUS_COUNT];
  uint32_t tallies[EX_TALLY_COUNT]; // each for the thread that ran the most
} ex_result;

ex_result ex_run(const ex_program *program, const ex_launch *launch);

// The next of a repeatable series of pseudo-random numbers.
static inline uint32_t ex_draw(uint64_t *state) {
  *state = (*state * 6364136223846793005ULL) + 1442695040888963407ULL;
  return (uint32_t)(*state >> 33);
}

#endif
