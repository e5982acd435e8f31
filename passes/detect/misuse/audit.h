// One watched run, shared by the files that check it.
#ifndef WF_DETECT_MISUSE_AUDIT_H
#define WF_DETECT_MISUSE_AUDIT_H

#include "analysis/certainty.h"
#include "detect/misuse/misuse.h"
#include "machine/watcher.h"

// What a branch decides.
typedef struct wf_stakes {
  wf_object_set initialised; // objects that get new values
  bool has_handshake;        // something that warps wait at or for
  bool has_block_barrier;
  wf_ops effects; // the stores and handshakes that no further test stands before
} wf_stakes;

// What the runs of one kernel share.
typedef struct wf_inquiry {
  wf_arena *arena;
  const wf_slice *whole;
  const wf_facts *facts;
  const wf_hazards *races;
  const wf_object_set *unchecked;
  bool is_strict;
  wf_stakes **stakes; // by block index, once asked for
  bool *is_blind;     // by op id: a read of an object that nothing can have initialised
  wf_misuses found;
} wf_inquiry;

typedef struct wf_audit {
  wf_watcher watcher;
  wf_arena *arena; // lasts for the run
  wf_inquiry *inquiry;
  wf_certainty *certainty;
  wf_slice *slice;
  const wf_launch *launch;
  bool is_hurried;

  // A sample has decided which handshakes there are, so a hang or a miscount shows nothing.
  bool is_astray;
  // It has also decided that some threads come to a block barrier and others do not.
  bool has_parted;
  bool has_used_bound; // threads have parted at a bounds check
  uint64_t test;       // the one test of data that may decide handshakes, or zero
  struct wf_phases *phases;
  struct wf_pairings *pairings;

  bool follows_values;     // each thread's undefined values are traced
  bool has_seen_undefined; // so it is worth a run that does
  struct wf_definedness *definedness;
} wf_audit;

// misuse.c
const wf_stakes *wf_stakes_of(wf_inquiry *inquiry, const wf_block *branch);
// Whether it is a later iteration of a loop whose length the launch leaves open.
bool wf_may_never_come(const wf_audit *self, const wf_iteration *iteration);
// Whether a value with this doubt is exact in the iteration that is running, and that iteration sure to run.
bool wf_is_sure(const wf_audit *self, const wf_machine *m, wf_doubt doubt);
// Whether an operation is sure to run for these threads, with this operand.
bool wf_is_sure_with(const wf_audit *self, const wf_machine *m, const wf_op *op, const wf_op *operand);
const char *wf_audited_thread(const wf_audit *self, uint32_t thread);
// Keeps one for each rule and instruction of the user's.
void wf_add_misuse(wf_audit *self, wf_misuse misuse, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
// "'s[3]'" or "byte 12 of 's'"
const char *wf_name_element(wf_arena *arena, const wf_object *object, int64_t offset);

// counts.c
void wf_check_stated_counts(wf_audit *self);
// What `earlier` holds, if it is not null, are the phases in the plain order.
struct wf_phases *wf_new_phases(wf_arena *arena, const struct wf_phases *earlier);
bool wf_has_phases(const struct wf_phases *phases);
void wf_begin_arrivals(wf_audit *self);
void wf_check_count(wf_audit *self, const wf_machine *m, wf_arrival arrival);
void wf_check_hang(wf_audit *self, const wf_scheduler *scheduler);
void wf_check_ending(wf_audit *self, const wf_trace *trace);

// divergence.c
void wf_note_pairing(wf_audit *self, const wf_machine *m, wf_arrival arrival);
void wf_check_pairings(wf_audit *self, const wf_trace *trace);

// masks.c
// Lanes meet from two exchanges of one kind in opposite arms of a branch, though a run takes them in turn.
bool wf_may_meet_other_arm(const wf_facts *facts, const wf_op *op);
void wf_check_mask(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads);
void wf_check_absent_lanes(wf_audit *self, const wf_scheduler *scheduler);

// bounds.c
// The bytes that a thread accesses through one operand; zero if none, or if their number is hidden.
uint64_t wf_bytes_accessed(const wf_machine *m, const wf_op *op, wf_role role, uint32_t thread);
void wf_check_bounds(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads);

// undefined.c
// Whether a write gives its bytes a value that does not come from their old one.
bool wf_initialises(const wf_op *op);
bool *wf_find_blind_reads(wf_arena *arena, const wf_facts *facts);
void wf_trace_undefined(wf_audit *self, const wf_machine *m, const wf_op *op, wf_threads threads);
void wf_trace_undefined_edge(wf_audit *self, const wf_machine *m, const wf_block *from, const wf_block *to,
                             wf_threads threads);
// For objects that a path which the run did not take may write.
void wf_presume_written(wf_audit *self, const wf_object_set *objects);

#endif
