// The state of a run, shared by the files that execute operations.
#ifndef WF_MACHINE_MACHINE_H
#define WF_MACHINE_MACHINE_H

#include "analysis/address.h"
#include "machine/run.h"
#include "support/map.h"
#include "support/math.h"

// Whether a value is arithmetic on what was in memory at the launch, and so could be anything.
enum { WF_RAW_VARYING = 1, WF_RAW_UNIFORM = 2 };

typedef struct wf_register {
  uint64_t scalar;
  uint64_t *lanes;         // by thread; used when `varies`
  uint64_t changed_at;     // by the machine's count of changes
  wf_threads computed_for; // by the arithmetic that last changed it; else empty
  bool varies, written;
  uint8_t raw;
  uint8_t forced; // a comparison's forced result plus one
} wf_register;

typedef enum wf_thread_state { WF_FREE, WF_WAITING, WF_RELEASED } wf_thread_state;

typedef struct wf_thread {
  wf_thread_state state;
  uint32_t mask;   // of the warp barrier that it waits at, or zero
  uint32_t result; // of the barrier that released it
  uint32_t cluster_arrivals, cluster_waits;
  const wf_phase *waited_on; // the current one of the mbarrier that it last got past
  uint32_t waited_at;
  bool has_waited; // since it last arrived on one
  struct wf_ring_position {
    uint32_t slot, turn;
  } rings[WF_MAX_COUNTED_WAITS];
} wf_thread;

typedef struct wf_mbarrier wf_mbarrier;

typedef struct wf_machine {
  wf_arena *arena;
  const wf_program *program;
  const wf_facts *facts;
  const wf_slice *slice;
  const wf_launch *launch;
  wf_coverage *coverage;
  wf_trace *trace;
  uint32_t width, stride, blocks, live;

  wf_register *registers; // by op id
  uint64_t *buffer;       // `width` values, for one operation's use
  uint64_t *spare;        // the same, for the functions that it calls
  uint64_t changes;       // to registers
  uint16_t *every_thread; // all ids in order, which groups of consecutive threads share
  wf_thread *threads;
  uint32_t held;           // threads that are not WF_FREE
  uint32_t *live_lanes;    // by warp
  uint32_t *arrival_times; // by thread
  const wf_view **views;
  const wf_view *const *frozen_views; // a copy that events may keep, or null

  wf_moment moment;  // the operation being executed
  uint32_t time;     // its time, or zero until it needs one
  uint32_t progress; // rises whenever a waiting thread may be able to go on
  bool has_company;  // other groups of threads exist
  bool insists;      // this operation has given way once, and now goes ahead
  bool gives_way;    // set by an operation that would like other groups to run first

  struct wf_block_barriers *barriers; // by block
  struct wf_cluster_barrier *cluster;
  struct wf_tensor_state *tensor; // by block
  struct wf_contents *contents;   // by object id
  wf_map mbarriers, flags, global_words, forms, offsets, private_samples;
  WF_VEC(wf_mbarrier *) awaiting_copies;
  uint64_t best_claim, granted_claim; // among arrivals that are held back, and of one that may go; or zero
  bool holds_copier;                  // one of them comes with copies
  uint32_t tickets_given;
} wf_machine;

#define WF_EACH_THREAD(thread, list)                                                                         \
  for (uint32_t index_ = 0, thread = 0; index_ < (list).count && ((thread) = (list).at[index_], true);       \
       ++index_)

static inline bool wf_are_consecutive(wf_threads threads) {
  return threads.count && (uint32_t)(WF_LAST(threads) - threads.at[0]) + 1 == threads.count;
}

static inline wf_threads wf_thread_range(const wf_machine *m, uint32_t first, uint32_t count) {
  return (wf_threads){m->every_thread + first, count};
}

static inline uint64_t wf_get(const wf_machine *m, const wf_op *op, uint32_t thread) {
  const wf_register *reg = &m->registers[op->id];
  return reg->varies ? reg->lanes[thread] : reg->scalar;
}

static inline uint64_t wf_get_or(const wf_machine *m, const wf_op *op, uint32_t thread, uint64_t otherwise) {
  return op ? wf_get(m, op, thread) : otherwise;
}

static inline uint8_t wf_raw(const wf_machine *m, const wf_op *op) {
  return op ? m->registers[op->id].raw : 0;
}

// state.c
uint32_t wf_now(wf_machine *m);
void wf_end(wf_machine *m, wf_ending ending, uint32_t detail);
void wf_add_fault(wf_machine *m, const wf_op *op, const char *text);
void wf_add_note(wf_machine *m, unsigned log, uint32_t thread, wf_note note);
void wf_set_view(wf_machine *m, uint32_t thread, const wf_view *view);
void wf_release_thread(wf_machine *m, wf_channel *channel, uint32_t thread);
// Releases only what came before the thread's last memory fence.
void wf_release_fenced(wf_machine *m, wf_channel *channel, uint32_t thread);
wf_threads wf_new_threads(wf_machine *m, uint32_t capacity);

// Lets threads that knew the same share one new view.
typedef struct wf_acquirer {
  const wf_channel *channel;
  const wf_view *before, *after;
  uint32_t block;
} wf_acquirer;
void wf_acquire_thread(wf_machine *m, wf_acquirer *cache, const wf_channel *channel, uint32_t thread);

// lanes.c
// Arithmetic with an operand that differs between threads. `out` is by thread.
void wf_compute_lanes(const wf_machine *m, const wf_op *op, wf_threads threads, uint64_t *out);

// values.c
void wf_set_scalar(wf_machine *m, const wf_op *op, wf_threads threads, uint64_t value);
// An operation's values, parallel to `threads`. They last until it runs again, or `room` is used.
const uint64_t *wf_gather(const wf_machine *m, const wf_op *op, wf_threads threads, uint64_t *room);
// `values` is parallel to `threads`.
void wf_set_values(wf_machine *m, const wf_op *op, wf_threads threads, const uint64_t *values);
void wf_step_value(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_step_phis(wf_machine *m, const wf_block *block, const wf_block *from, wf_threads threads);
uint64_t wf_input_value(const wf_machine *m, const wf_op *input, uint64_t key);
// The address in another block of the cluster. Ends the run if there is no such block.
uint64_t wf_in_block(wf_machine *m, uint64_t address, uint64_t rank);

// The steps that may have to wait return the threads that do.
// exchange.c
wf_threads wf_step_exchange(wf_machine *m, const wf_op *op, wf_threads threads);

// offsets.c
const wf_offsets *wf_share_offsets(wf_machine *m, const uint64_t *addresses, uint32_t count);

// record.c
typedef struct wf_request {
  const wf_op *pointer;      // says which objects are possible; may be null
  const uint64_t *addresses; // parallel to the threads; null to take them from `pointer`
  const wf_op *size;         // overrides `bytes`; may be null
  uint64_t bytes, rows, pitch;
  uint32_t flags; // of wf_event_flag
  wf_phase *phase;
} wf_request;
void wf_record(wf_machine *m, const wf_op *op, wf_threads threads, wf_request request);

typedef struct wf_location {
  const wf_object *object; // null if the address is in none that `pointer` allows
  uint32_t owner;
  int64_t offset;
} wf_location;
wf_location wf_locate(const wf_machine *m, const wf_op *pointer, uint64_t address, uint32_t thread);

// contents.c
// Returns false if any of the bytes is unknown. `raw` is or-ed with theirs.
bool wf_read_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t *value,
                      uint8_t *raw);
void wf_write_contents(wf_machine *m, wf_location at, uint32_t thread, unsigned bytes, uint64_t value,
                       uint8_t raw);
// A whole load, into the buffer, or store at once. Returns false unless all of it is in one tracked object.
bool wf_move_contents(wf_machine *m, const wf_op *op, wf_threads threads, uint8_t *raw);
// Whether a whole load is in one tracked object, and no thread finds a known value there.
bool wf_finds_nothing(wf_machine *m, const wf_op *op, wf_threads threads);
// A whole copy at once. Returns false, having done nothing, unless it brings only unknown bytes into one
// object.
bool wf_copy_nothing(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_forget_contents(wf_machine *m, wf_location at, uint32_t thread, uint64_t bytes);
bool wf_is_tracked(const wf_machine *m, const wf_object *object);

// memory.c
uint64_t wf_read_input(wf_machine *m, const wf_op *op, uint64_t address);
void wf_step_access(wf_machine *m, const wf_op *op, wf_threads threads);

// barriers.c
wf_threads wf_step_barrier(wf_machine *m, const wf_op *op, wf_threads threads);
wf_threads wf_step_warp_barrier(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_step_cluster_arrive(wf_machine *m, const wf_op *op, wf_threads threads);
wf_threads wf_step_cluster_wait(wf_machine *m, wf_threads threads);
void wf_meet_warps(wf_machine *m, wf_threads threads);
void wf_retire(wf_machine *m, wf_threads threads);

// mbarriers.c
wf_threads wf_step_mbarrier(wf_machine *m, const wf_op *op, wf_threads threads);
// Accounts for a copy to `target` on the mbarrier at `address`, and returns the phase that it belongs to, or
// null.
wf_phase *wf_count_copy(wf_machine *m, const wf_op *op, wf_threads thread, uint64_t address, uint64_t target);
bool wf_is_initialised(const wf_machine *m, uint64_t address);
// Ends the oldest phase that waits only for copies of unknown size, or else lets an arrival that was held
// back go on. Returns false if there is neither.
bool wf_unblock_mbarriers(wf_machine *m);

// async.c
wf_threads wf_step_async_copy(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_step_queue(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_step_fence(wf_machine *m, const wf_op *op, wf_threads threads);

// matrix.c
void wf_step_matrix(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_step_tensor(wf_machine *m, const wf_op *op, wf_threads threads);
void wf_check_tensor_leaks(wf_machine *m);

// input_search.c
// Looks for one input whose change gives `value` the result `wanted` for one of the threads.
bool wf_solve(wf_machine *m, const wf_op *value, wf_threads threads, uint64_t wanted, wf_setting *wish);
// The same for a goal that is still open, once in each launch.
void wf_make_wish(wf_machine *m, wf_goal *goal, const wf_op *condition, wf_threads threads, uint64_t wanted);

#endif
