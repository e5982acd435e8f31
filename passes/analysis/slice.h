// The part of a program that decides who touches which bytes and who waits for whom. Only that part is run.
#ifndef WF_ANALYSIS_SLICE_H
#define WF_ANALYSIS_SLICE_H

#include "analysis/handshakes.h"

typedef enum wf_part {
  WF_PART_RUNS = 1 << 0,
  WF_PART_CHECKED = 1 << 1,     // an access that may be half of a hazard
  WF_PART_SIGNALS = 1 << 2,     // a strong access: it races only with plain ones, and carries releases
  WF_PART_KEEPS_VALUE = 1 << 3, // an access whose value is computed
  WF_PART_POLLS = 1 << 4,       // the only thing that its loop waits for
} wf_part;

typedef struct wf_loop_kind {
  bool spins; // it only waits for another thread
  bool spins_on_global;
  bool polls;         // it works while it waits for flags
  bool synchronises;  // it holds a block barrier or an asynchronous operation
  bool paired;        // it hands over to other threads' loops, so it must run to its true end
  bool loads_in_bulk; // it holds a copy that signals an mbarrier
  bool open;          // the launch decides how often it runs
  bool geometric;     // its counter is halved or doubled, so it soon ends
  bool steady;        // every iteration makes the same checked accesses
  bool steers;        // it fills a local table that is used, or has an arm that its counter picks
  bool nests;         // it holds an open loop
} wf_loop_kind;

typedef struct wf_slice {
  const wf_facts *facts;
  wf_handshakes handshakes;
  uint8_t *parts;        // by op id, of wf_part
  wf_loop_kind *loops;   // by loop id
  wf_object_set checked; // objects that can have hazards
  wf_object_set tracked; // objects whose contents matter
  bool *live_blocks;     // by block index: something in it runs
  bool knows_peers;      // it uses more of a cluster than the barrier
  bool checks_anything, has_async, has_counts, uses_cluster, orders_global;
} wf_slice;

wf_slice *wf_take_slice(wf_arena *arena, const wf_facts *facts);
// Checks global memory alone, and runs nothing that only orders the threads of a block.
wf_slice *wf_take_grid_slice(wf_arena *arena, const wf_facts *facts);
// Synchronises as `whole` does, computes `values`, which may hold nulls, and runs `effects`. It checks
// nothing.
wf_slice *wf_reslice(wf_arena *arena, const wf_slice *whole, wf_ops values, wf_ops effects);
// Synchronises as `whole` does, planned repairs included, and checks only `objects`.
wf_slice *wf_narrow_slice(wf_arena *arena, const wf_slice *whole, const wf_object_set *objects);
// Makes runs record what a store writes. Returns false if they already did.
bool wf_keep_value(wf_slice *slice, const wf_op *store);

static inline bool wf_has_part(const wf_slice *slice, const wf_op *op, wf_part part) {
  return op->id < slice->facts->count ? slice->parts[op->id] & part : part == WF_PART_RUNS;
}

#endif
