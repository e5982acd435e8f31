// The addresses that an access may have when part of its index was loaded from memory.
#ifndef WF_MACHINE_LOADED_INDEX_H
#define WF_MACHINE_LOADED_INDEX_H

#include "machine/machine.h"

enum { WF_MAX_ACCESS_BYTES = 1 << 20 };

// Each thread may use any of `rows` addresses, `pitch` apart. With no rows, its address is exact.
typedef struct wf_spread {
  WF_VEC(wf_term) terms; // with their factors multiplied in
  int64_t low;
  uint64_t pitch, rows;
  uint64_t slack;    // bytes that a second, finer index adds to each row
  bool is_stated;    // the source gives each term its range
  const wf_op *home; // set if the rows were cut to the declared row that starts here
  uint64_t lead;     // how far into that they start
} wf_spread;

// Which indices that depend on data are taken as they were sampled.
typedef enum wf_trust {
  WF_TRUST_NONE,
  WF_TRUST_COMPUTED, // those that the kernel has worked out, as opposed to loaded
  WF_TRUST_SHARED,   // also those that all threads share
} wf_trust;

wf_spread wf_spread_of(wf_machine *m, const wf_address_form *form, const wf_op *pointer, wf_threads threads,
                       wf_trust trust);
// The first of a thread's addresses, from the sampled one.
uint64_t wf_lowest_address(const wf_machine *m, const wf_spread *spread, uint64_t address, uint32_t thread);
// Sampled arguments can make a digit too wide for its table, which real ones do not.
bool wf_has_wild_subscript(const wf_machine *m, const wf_address_form *form, const wf_spread *spread,
                           wf_threads threads);

#endif
