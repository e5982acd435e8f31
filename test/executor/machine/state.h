// The state of a running grid. All of its blocks are resident at once.
#ifndef EX_MACHINE_STATE_H
#define EX_MACHINE_STATE_H

#include "machine/clock.h"
#include "machine/launch.h"

#include <setjmp.h>

enum { EX_LANES = 32, EX_BARRIER_IDS = 16, EX_MBARRIERS_PER_BLOCK = 64 };

typedef struct ex_thread ex_thread;
typedef struct ex_block ex_block;
typedef struct ex_machine ex_machine;
typedef struct ex_region ex_region;

// The senses in which one agent can know of another's past.
typedef enum ex_view {
  EX_ORDERED,        // its accesses happen before ours
  EX_EXECUTED,       // it got there, as a relaxed signal shows
  EX_PROXIED_SHARED, // ordered, with a proxy fence for that state space on the way
  EX_PROXIED_GLOBAL,
  EX_VIEW_COUNT,
} ex_view;

typedef struct ex_knowledge {
  ex_clock *views[EX_VIEW_COUNT];
} ex_knowledge;

typedef enum ex_task_kind {
  EX_TASK_PLAIN, // through the generic proxy: cp.async, st.async, and the store of tcgen05.alloc
  EX_TASK_BULK,  // through the async proxy, as are all below
  EX_TASK_TMEM_TRANSFER,
  EX_TASK_TMEM_MMA,
  EX_TASK_TMEM_COPY,
  EX_TASK_TMEM_SHIFT,
} ex_task_kind;

// An asynchronous operation. Its data moves at once, but it counts as in flight for whoever knows none of
// the moments in `done`.
typedef struct ex_task {
  ex_task_kind kind;
  ex_moments done;
  ex_moments fenced;    // tcgen05: done, and then fence::before_thread_sync
  uint32_t issuers;     // wgmma: the warps that have issued it
  uint64_t accumulator; // tcgen05.mma: its address and shape
} ex_task;

typedef enum ex_queue {
  EX_QUEUE_COPY,
  EX_QUEUE_BULK_READ,
  EX_QUEUE_BULK_WRITE,
  EX_QUEUE_WGMMA,
  EX_QUEUE_TMEM_LOAD,
  EX_QUEUE_TMEM_STORE,
  EX_QUEUE_TMEM_MMA,
  EX_QUEUE_TMEM_UNFENCED,
  EX_QUEUE_COUNT,
} ex_queue;

typedef struct ex_queued {
  ex_task *task;
  uint32_t group;
} ex_queued;

typedef struct ex_access {
  const ex_thread *thread;
  const ex_instruction *instruction;
  ex_task *task; // null for a synchronous access
  uint32_t time, value;
  uint8_t bytes; // a mask within the word
  bool writes, strong, noncoherent;
  bool frees;    // tcgen05.dealloc
  uint8_t scope; // of a strong access
} ex_access;

typedef EX_LIST(ex_access) ex_accesses;

typedef struct ex_frame {
  const ex_function *function;
  const ex_instruction *call; // in the caller
  uint32_t first_register, first_byte;
} ex_frame;

typedef enum ex_state {
  EX_READY,
  EX_AT_WARP,
  EX_AT_ACTIVEMASK,
  EX_AT_BARRIER,
  EX_AT_CLUSTER,
  EX_EXITED
} ex_state;

struct ex_thread {
  ex_machine *machine;
  ex_block *block;
  struct ex_warp *warp;
  uint32_t agent, index, lane; // in the grid, the block and the warp
  ex_state state;
  bool yields, carry;
  bool has_just_fenced; // and has stored to nothing but its stack since
  uint32_t meeting_mask;
  uint64_t timer_reads;

  const ex_instruction *now, *next;
  uint64_t *registers; // of the newest frame
  ex_frame frame;
  EX_LIST(ex_frame) callers;
  EX_LIST(uint64_t) register_stack;
  EX_LIST(uint8_t) stack;

  uint32_t time;
  ex_knowledge knows;
  ex_knowledge released[EX_SCOPE_COUNT]; // as of the last fence of at least that scope
  ex_knowledge observed[EX_SCOPE_COUNT]; // by relaxed reads, awaiting such a fence
  ex_clock *after_tmem_fence;
  EX_LIST(ex_queued) queues[EX_QUEUE_COUNT];
  uint32_t commits[EX_QUEUE_COUNT];
  uint32_t cluster_round; // the round it has arrived for and not yet waited on, or 0
  uint32_t tallies[EX_TALLY_COUNT];
};

typedef struct ex_warp {
  ex_thread *threads;
  uint32_t live, meeting; // masks of lanes
  uint32_t wgmmas_issued;
  EX_LIST(ex_task *) wgmmas; // of the warpgroup, kept by its first warp
} ex_warp;

typedef struct ex_barrier {
  const ex_instruction *first; // of the first warp to arrive; null when idle
  uint32_t expected_warps;     // 0 for all that are live
  uint32_t arrived, waiting;   // masks of warps
  uint32_t arrivals, votes, voters;
  ex_knowledge news;
} ex_barrier;

typedef struct ex_cluster {
  ex_block *blocks;
  uint32_t size, live, arrived, rounds;
  ex_knowledge gathering, news;
} ex_cluster;

typedef struct ex_mbarrier {
  bool valid;
  uint32_t agent, phase, phases_ever;
  int32_t expected, pending, bytes;
  ex_moment initialised, init_fenced; // the second has time 0 until fence.mbarrier_init
  ex_knowledge gathering, news;
} ex_mbarrier;

typedef struct ex_tensor_memory {
  ex_region *region;
  uint32_t allocated; // a mask of 32-column units
  uint32_t last_request;
  bool relinquished;
} ex_tensor_memory;

struct ex_block {
  ex_cluster *cluster;
  ex_thread *threads;
  ex_warp *warps;
  uint32_t index, rank, position[3], live, live_warps;
  ex_region **shared; // by slot
  ex_barrier barriers[EX_BARRIER_IDS];
  EX_LIST(ex_mbarrier *) mbarriers;
  ex_tensor_memory tensor;
  ex_accesses must_end_first; // remote and bulk accesses to its shared memory
  ex_knowledge at_exit;
};

typedef struct ex_slot {
  const char *name;
  uint32_t address, size;
} ex_slot;

typedef struct ex_report {
  ex_status status;
  const ex_instruction *first, *second;
} ex_report;

struct ex_machine {
  ex_pool pool;
  const ex_program *program;
  const ex_launch *launch;
  ex_clocks clocks;
  ex_thread *threads;
  uint32_t thread_count, block_size, next_agent;
  EX_LIST(ex_region *) globals; // the module's variables, then the buffers
  EX_LIST(ex_slot) slots;       // shared variables, in order of first use
  uint32_t *shared_addresses;   // by variable, then dynamic and reserved memory; 0 until placed
  uint64_t steps;
  bool progressed; // something changed that a spinning thread could notice
  ex_result result;
  EX_LIST(ex_report) reports;
  jmp_buf stop;
};

static inline uint32_t ex_first_lane(uint32_t lanes) { return (uint32_t)__builtin_ctz(lanes); }
static inline ex_thread *ex_leader(const ex_warp *warp, uint32_t lanes) {
  return &warp->threads[ex_first_lane(lanes)];
}
static inline ex_moment ex_now(const ex_thread *thread) { return (ex_moment){thread->agent, thread->time}; }

#endif
