// The record of one launch: every checked access with its threads and addresses, and what orders them.
#ifndef WF_MACHINE_TRACE_H
#define WF_MACHINE_TRACE_H

#include "machine/vector_clock.h"

// Thread ids in rising order.
typedef struct wf_threads {
  uint16_t *at;
  uint32_t count;
} wf_threads;

// Which iteration of each enclosing loop. Null outside all loops.
typedef struct wf_iteration {
  const struct wf_iteration *outer;
  const wf_loop *loop;
  uint32_t count;
  uint32_t threads, idle; // of a polling loop: how many are in it, and for how long none has left
  uint64_t start;         // the trace's steps when the loop was entered
} wf_iteration;

// One execution of an operation.
typedef struct wf_moment {
  const wf_op *op;
  const wf_iteration *iteration;
} wf_moment;

// The outermost loop in which two moments have different iterations, or null. `*order` is a's minus b's.
const wf_loop *wf_carrying_loop(const wf_iteration *a, const wf_iteration *b, int *order);
// In the source's plain reading: earlier iteration, then earlier statement.
int wf_compare_moments(wf_moment a, wf_moment b);

// One phase of an mbarrier.
typedef struct wf_phase {
  struct wf_phase *previous;
  wf_channel released;
  uint32_t *seen;         // by thread: when it learnt that the phase was over; null if none did
  int64_t expected_bytes; // not yet accounted for by copies of known size
  uint32_t hidden_copies; // tensor copies, whose size is unknown
  uint32_t number;
  const wf_object *mbarrier; // that holds it; may be null
  int64_t offset;
} wf_phase;

typedef enum wf_event_flag {
  WF_EVENT_WRITES = 1 << 0,
  WF_EVENT_STRONG = 1 << 1,
  WF_EVENT_MBARRIER = 1 << 2,
  WF_EVENT_UNSIZED = 1 << 3, // a tensor copy, until wf_infer_extents has run
  WF_EVENT_FORCED = 1 << 4,  // under a forced comparison
  WF_EVENT_STATED = 1 << 5,  // the source gives its loaded index a range
} wf_event_flag;

// Where the threads of an event access memory, relative to the first of them.
typedef struct wf_offsets {
  int64_t low, high;
  uint64_t bits; // that any of them has
  uint32_t count;
  uint32_t runs; // of neighbours with one offset
  int64_t at[];
} wf_offsets;

// The threads of one block accessing one object of one block. Each touches `rows` runs of `bytes`, `pitch`
// apart.
typedef struct wf_event {
  const wf_op *op, *address;
  uint32_t time, flags;
  const wf_object *object;
  uint32_t owner; // the block whose memory it is
  wf_threads threads;
  int64_t origin;            // where in the object the first thread does
  const wf_offsets *offsets; // these three are parallel to `threads`
  const uint64_t *values;    // what a store writes, or null
  const int64_t *samples;    // set for a loaded index: the rows are all it may be, and this is what it was
  uint64_t bytes, rows, pitch;
  int64_t array;               // where the indexed array starts in a dynamic object
  bool array_moves;            // that start depends on arguments
  const wf_view *const *views; // by thread
  wf_phase *phase;             // that completes it, or that it arrives on
} wf_event;

static inline int64_t wf_offset_at(const wf_event *event, uint32_t index) {
  return event->origin + event->offsets->at[index];
}

typedef enum wf_access_kind { WF_WRITE, WF_READ, WF_STRONG_ACCESS, WF_ACCESS_KINDS } wf_access_kind;

static inline wf_access_kind wf_access_kind_of(const wf_event *event) {
  return event->flags & WF_EVENT_STRONG   ? WF_STRONG_ACCESS
         : event->flags & WF_EVENT_WRITES ? WF_WRITE
                                          : WF_READ;
}

// Something a thread did that later checks look up.
typedef struct wf_note {
  uint32_t time;
  uint32_t covers; // a wait completes what was issued before this time
  union {
    const wf_view *view;   // at a fence
    const wf_phase *phase; // of a signal or an arrival
    const wf_loop *loop;   // that was cut short
  };
} wf_note;
typedef WF_VEC(wf_note) wf_notes;

// Logs of notes. The first three have one for each wf_queue.
enum {
  WF_LOG_COMMIT = 0,
  WF_LOG_WAIT = WF_LOG_COMMIT + WF_QUEUES,
  WF_LOG_SIGNAL = WF_LOG_WAIT + WF_QUEUES,
  WF_LOG_FENCE = WF_LOG_SIGNAL + WF_QUEUES, // one for each wf_fence
  WF_LOG_GLOBAL_PROXY_FENCE = WF_LOG_FENCE + WF_FENCE_MBARRIER_INIT + 1,
  WF_LOG_READ_WAIT, // either kind of bulk wait
  WF_LOG_ARRIVAL,   // of any lane on an mbarrier, under its warp's first thread
  WF_LOG_CLUSTER_ARRIVE,
  WF_LOG_CLUSTER_WAIT,
  WF_LOG_CUT,
  WF_LOG_EXIT,
  WF_LOGS,
};

// Why a run ended.
typedef enum wf_ending {
  WF_END_DONE,
  WF_END_DEADLOCK,
  WF_END_MISCOUNT,   // a barrier got more arrivals than it expects
  WF_END_ASSUMPTION, // the launch breaks one of the kernel's
  WF_END_OVERRUN,    // `detail` is the first thread of its block that left an array
  WF_END_RANK,       // `detail` is a rank beyond the cluster
  WF_END_LONG_LOOP,
  WF_END_LIMIT,
} wf_ending;

// A misuse that is no race.
typedef struct wf_fault {
  const wf_op *op;
  const char *text;
} wf_fault;

typedef struct wf_trace {
  const wf_launch *launch;
  uint32_t width, stride; // thread ids in all, and per block
  WF_VEC(wf_event) events;
  WF_VEC(wf_moment) moments; // by time, which starts at one
  wf_notes *logs[WF_LOGS];   // by thread; null if empty
  WF_VEC(wf_fault) faults;

  wf_ending ending;
  const wf_op *ended_at;
  uint32_t detail;
  bool was_cut;              // some loop did not run to its end
  bool cut_handshakes;       // and it holds a wait, a signal or an asynchronous operation
  const wf_block *long_exit; // the exit branch of the first synchronising loop that was too long
  uint64_t long_trips;       // an estimate of that loop's length, or zero
  uint32_t long_limit;       // where it was cut
  uint32_t nudges;           // waits that were ended by force
  bool mispairs;             // threads met at a barrier of the block from two of the user's instructions
  bool broken_assumptions;
  bool overflowed;          // a product of sizes did not fit 32 bits
  uint32_t first_double;    // the first thread of a warp that repeats an earlier warp's stores, or zero
  const wf_object *doubled; // by those stores
  uint32_t rare_agreements; // pairs of stores that agreed on data so seldom that it may be an accident
  uint64_t steps;
} wf_trace;

// "thread 32", "thread (1,2)" or "thread 0 of block 1"
const char *wf_thread_name(wf_arena *arena, const wf_launch *launch, uint32_t thread);

const wf_notes *wf_notes_of(const wf_trace *trace, unsigned log, uint32_t thread);
// The first note later than `time`, or the last one earlier; null if there is none.
const wf_note *wf_note_after(const wf_notes *notes, uint32_t time);
const wf_note *wf_note_before(const wf_notes *notes, uint32_t time);

#endif
