// The operations of a program. Capitals in a comment name operand roles.
#ifndef WF_IR_OPCODE_H
#define WF_IR_OPCODE_H

#include "support/hardware.h"

#include <stdbool.h>

// Pure functions of up to three operands, defined by wf_compute. `variant` is the first operand's width. A
// multiplication that scales an array index has the array's length as its `number`.
// clang-format off
#define WF_ARITHMETIC(X)                                                                                     \
  X(ADD)                                                                                                     \
  X(SUB) X(MUL) X(UDIV) X(SDIV) X(UREM) X(SREM) X(UMULHI) X(SMULHI) X(SHL) X(LSHR) X(ASHR) X(AND) X(OR)      \
      X(XOR) X(UMIN) X(UMAX) X(SMIN) X(SMAX) X(POPCOUNT) X(CLZ) X(CTZ) X(REVERSE) X(PERMUTE) X(EQ) X(NE)     \
          X(ULT) X(ULE) X(SLT) X(SLE) X(SELECT) X(ZEXT) X(SEXT) X(FADD) X(FSUB) X(FMUL) X(FDIV) X(FMIN)      \
              X(FMAX) X(FEQ) X(FLT) X(FLE) X(FLOOR) X(CEIL) X(FROM_INT) X(TO_INT) X(FRESIZE)          \
                  X(LOG2) X(EXP2) X(SQRT) X(OPAQUE)

#define WF_OTHER_OPERATIONS(X)                                                                               \
  /* Values. */                                                                                              \
  X(CONSTANT)  /* number */                                                                                  \
  X(OBJECT)    /* the address of `object` */                                                                 \
  X(ARGUMENT)  /* a scalar that the launch supplies; number identifies it */                                 \
  X(SPECIAL)   /* variant: wf_special */                                                                     \
  X(ARBITRARY) /* anything, in each thread and each time; a sample takes its operand, if it has one */       \
  X(PHI)                                                                                                     \
  X(MAP_RANK) /* ADDRESS in the block of rank VALUE */                                                       \
  /* Values that lanes exchange, among those of MASK. They order no memory. */                               \
  X(SHUFFLE) /* VALUE, by SOURCE, within COUNT; variant: wf_shuffle; WF_VALIDITY gives the predicate */      \
  X(BALLOT)  /* of VALUE; with no MASK, among the lanes that are here */                                     \
  X(MATCH)   /* the lanes with the same VALUE */                                                             \
  X(REDUCE)  /* VALUE, by the arithmetic opcode in variant */                                                \
  /* Accesses of `number` bytes at ADDRESS. */                                                               \
  X(LOAD)                                                                                                    \
  X(STORE)  /* VALUE */                                                                                      \
  X(ATOMIC) /* by the opcode in variant; STORE exchanges, EQ swaps if equal to MASK, ULT counts up */        \
  X(COPY)   /* COUNT bytes from SOURCE */                                                                    \
  X(FILL)   /* COUNT bytes with VALUE */                                                                     \
  X(MATRIX) /* ldmatrix and stmatrix of `variant` matrices */                                                \
  X(TILE)   /* wmma: `variant` rows of `number` bytes, COUNT bytes apart */                                  \
  /* Asynchronous accesses; variant: wf_queue. */                                                            \
  X(ASYNC_COPY)      /* COUNT bytes from SOURCE to ADDRESS; may signal MBARRIER in the blocks of MASK */     \
  X(MMA)             /* of SOURCE and VALUE into tensor ADDRESS, by descriptor COUNT; see wf_mma_form */     \
  X(TENSOR_MOVE)     /* tcgen05.ld and st: `number` columns of COUNT lanes */                                \
  X(TENSOR_COPY)     /* tcgen05.cp from descriptor SOURCE, and tcgen05.shift: `number` columns */            \
  X(TENSOR_ALLOCATE) /* COUNT columns, storing their address at ADDRESS */                                   \
  X(TENSOR_FREE)                                                                                             \
  X(TENSOR_RELINQUISH)                                                                                       \
  /* Synchronisation. */                                                                                     \
  X(BARRIER) /* id ADDRESS for COUNT threads or all, voting VALUE; variant: wf_barrier */                    \
  X(WARP_BARRIER)                                                                                            \
  X(CLUSTER_ARRIVE)                                                                                          \
  X(CLUSTER_WAIT)                                                                                            \
  X(FENCE)  /* variant: wf_fence; number: wf_fence_scope */                                                  \
  X(COMMIT) /* variant: wf_queue */                                                                          \
  X(WAIT)   /* until at most COUNT groups of the queue in variant are pending */                             \
  X(SIGNAL) /* arrives on MBARRIER, in the blocks of MASK, when the queue in variant has drained */          \
  X(MBARRIER_INIT)                                                                                           \
  X(MBARRIER_INVALIDATE)                                                                                     \
  X(MBARRIER_ARRIVE) /* COUNT times, having added VALUE expected bytes */                                    \
  X(MBARRIER_TEST)   /* for the state or parity VALUE */                                                     \
  X(REGISTERS)       /* setmaxnreg; with WF_BLOCKS it waits until other warps have given theirs up */         \
  /* The rest. */                                                                                            \
  X(ASSUME)  /* that VALUE is not zero */                                                                    \
  X(MARK)    /* the object at ADDRESS; variant: wf_mark */                                                   \
  X(UNKNOWN) /* not understood; may access whatever ADDRESS was computed from */                             \
  X(EDGE)    /* does nothing; stands on successor `number` of the user's branch */                           \
  X(EXIT)                                                                                                    \
  X(BRANCH) /* to successor VALUE, or the only one */                                                        \
  X(RETURN)

// clang-format on

#define WF_OPCODE(name) WF_OP_##name,
typedef enum wf_opcode { WF_ARITHMETIC(WF_OPCODE) WF_OTHER_OPERATIONS(WF_OPCODE) } wf_opcode;
#undef WF_OPCODE

typedef enum wf_property {
  WF_IS_COMPARISON = 1 << 0, // of integers
  WF_IS_EXCHANGE = 1 << 1,
  WF_IS_PLAIN_ACCESS = 1 << 2,
  WF_IS_ASYNCHRONOUS = 1 << 3,
  WF_IS_ALLOCATION = 1 << 4, // of tensor memory
  WF_IS_SYNCHRONISATION = 1 << 5,
  WF_USES_MBARRIER = 1 << 6,
  WF_SPANS_WARPS = 1 << 7, // it makes threads of different warps wait for each other, or lets them go on
} wf_property;

// The one table of what each opcode is.
static inline unsigned wf_properties_of(wf_opcode code) {
  static const unsigned char TABLE[WF_OP_RETURN + 1] = {
      [WF_OP_EQ] = WF_IS_COMPARISON,
      [WF_OP_NE] = WF_IS_COMPARISON,
      [WF_OP_ULT] = WF_IS_COMPARISON,
      [WF_OP_ULE] = WF_IS_COMPARISON,
      [WF_OP_SLT] = WF_IS_COMPARISON,
      [WF_OP_SLE] = WF_IS_COMPARISON,
      [WF_OP_SHUFFLE] = WF_IS_EXCHANGE,
      [WF_OP_BALLOT] = WF_IS_EXCHANGE,
      [WF_OP_MATCH] = WF_IS_EXCHANGE,
      [WF_OP_REDUCE] = WF_IS_EXCHANGE,
      [WF_OP_LOAD] = WF_IS_PLAIN_ACCESS,
      [WF_OP_STORE] = WF_IS_PLAIN_ACCESS,
      [WF_OP_ATOMIC] = WF_IS_PLAIN_ACCESS,
      [WF_OP_COPY] = WF_IS_PLAIN_ACCESS,
      [WF_OP_FILL] = WF_IS_PLAIN_ACCESS,
      [WF_OP_MATRIX] = WF_IS_PLAIN_ACCESS,
      [WF_OP_TILE] = WF_IS_PLAIN_ACCESS,
      [WF_OP_ASYNC_COPY] = WF_IS_ASYNCHRONOUS,
      [WF_OP_MMA] = WF_IS_ASYNCHRONOUS,
      [WF_OP_TENSOR_MOVE] = WF_IS_ASYNCHRONOUS,
      [WF_OP_TENSOR_COPY] = WF_IS_ASYNCHRONOUS,
      [WF_OP_TENSOR_ALLOCATE] = WF_IS_ALLOCATION,
      [WF_OP_TENSOR_FREE] = WF_IS_ALLOCATION,
      [WF_OP_BARRIER] = WF_IS_SYNCHRONISATION | WF_SPANS_WARPS,
      [WF_OP_CLUSTER_ARRIVE] = WF_IS_SYNCHRONISATION | WF_SPANS_WARPS,
      [WF_OP_CLUSTER_WAIT] = WF_IS_SYNCHRONISATION | WF_SPANS_WARPS,
      [WF_OP_WARP_BARRIER] = WF_IS_SYNCHRONISATION,
      [WF_OP_FENCE] = WF_IS_SYNCHRONISATION,
      [WF_OP_COMMIT] = WF_IS_SYNCHRONISATION,
      [WF_OP_WAIT] = WF_IS_SYNCHRONISATION,
      [WF_OP_SIGNAL] = WF_IS_SYNCHRONISATION | WF_USES_MBARRIER,
      [WF_OP_MBARRIER_INIT] = WF_IS_SYNCHRONISATION | WF_USES_MBARRIER,
      [WF_OP_MBARRIER_INVALIDATE] = WF_IS_SYNCHRONISATION | WF_USES_MBARRIER,
      [WF_OP_MBARRIER_ARRIVE] = WF_IS_SYNCHRONISATION | WF_USES_MBARRIER | WF_SPANS_WARPS,
      [WF_OP_MBARRIER_TEST] = WF_IS_SYNCHRONISATION | WF_USES_MBARRIER | WF_SPANS_WARPS,
  };
  return TABLE[code];
}

static inline bool wf_is_arithmetic(wf_opcode code) { return code <= WF_OP_OPAQUE; }
// wf_compute gives a value that is good enough for a sample, and that the hardware need not give.
static inline bool wf_is_estimated(wf_opcode code) { return code >= WF_OP_LOG2 && code <= WF_OP_OPAQUE; }
static inline bool wf_is_comparison(wf_opcode code) { return wf_properties_of(code) & WF_IS_COMPARISON; }
static inline bool wf_is_exchange(wf_opcode code) { return wf_properties_of(code) & WF_IS_EXCHANGE; }
static inline bool wf_is_access(wf_opcode code) {
  return wf_properties_of(code) & (WF_IS_PLAIN_ACCESS | WF_IS_ASYNCHRONOUS | WF_IS_ALLOCATION);
}
static inline bool wf_is_plain_access(wf_opcode code) { return wf_properties_of(code) & WF_IS_PLAIN_ACCESS; }
static inline bool wf_is_asynchronous(wf_opcode code) { return wf_properties_of(code) & WF_IS_ASYNCHRONOUS; }
static inline bool wf_is_synchronisation(wf_opcode code) {
  return wf_properties_of(code) & WF_IS_SYNCHRONISATION;
}
static inline bool wf_is_mbarrier_operation(wf_opcode code) {
  return wf_properties_of(code) & WF_USES_MBARRIER;
}

typedef enum wf_flag {
  WF_PLACE = 1 << 0,  // a repair can be inserted just before this in the user's code
  WF_WRITES = 1 << 1, // for the accesses that go either way
  WF_VOLATILE = 1 << 2,
  WF_STRONG = 1 << 3, // relaxed, acquire or release
  WF_ACQUIRE = 1 << 4,
  WF_RELEASE = 1 << 5,
  WF_RELAXED = 1 << 6, // an arrival or a wait that orders no memory
  WF_WHOLE = 1 << 7,   // a vector access, whose values are moved by its parts
  WF_PART = 1 << 8,    // moves one value of a vector access, and is no access itself
  WF_POINTER = 1 << 9, // a load of a pointer, or an addition whose first operand is the pointer
  WF_NON_COHERENT = 1 << 10,
  WF_TRANSPOSED = 1 << 11,
  WF_ASYNC_PROXY = 1 << 12,
  WF_TENSOR_MAP = 1 << 13,  // the size is hidden in a tensor map
  WF_COMBINES = 1 << 14,    // an asynchronous reduction
  WF_WORK_TICKET = 1 << 15, // the response to clusterlaunchcontrol.try_cancel
  WF_PAIR = 1 << 16,        // cta_group::2
  WF_FROM_TENSOR = 1 << 17, // an MMA whose SOURCE is in tensor memory
  WF_READS_ONLY = 1 << 18,  // a wait that frees only the sources
  WF_COMMITS = 1 << 19,     // a wait that commits first
  WF_DROPS = 1 << 20,       // arrive_drop
  WF_INCREMENTS = 1 << 21,  // a signal that does not use up one of the expected arrivals
  WF_PARITY = 1 << 22,
  WF_BLOCKS = 1 << 23, // a test that is repeated until it succeeds
  WF_VALIDITY = 1 << 24,
  WF_MAY_SYNCHRONISE = 1 << 25,
  WF_SHARED_ONLY = 1 << 26, // the instruction names shared memory
  WF_GLOBAL_ONLY = 1 << 27,
  WF_INSERTED = 1 << 28, // a planned repair
  WF_ALIGNED = 1 << 29,
  WF_REAL = 1 << 30, // a floating-point argument or load
} wf_flag;

typedef enum wf_special {
  WF_THREAD_X,
  WF_THREAD_Y,
  WF_THREAD_Z,
  WF_BLOCK_SIZE_X,
  WF_BLOCK_SIZE_Y,
  WF_BLOCK_SIZE_Z,
  WF_BLOCK_X,
  WF_BLOCK_Y,
  WF_BLOCK_Z,
  WF_GRID_SIZE_X,
  WF_GRID_SIZE_Y,
  WF_GRID_SIZE_Z,
  WF_RANK_X,
  WF_RANK_Y,
  WF_RANK_Z, // of the block in its cluster
  WF_CLUSTER_SIZE_X,
  WF_CLUSTER_SIZE_Y,
  WF_CLUSTER_SIZE_Z,
  WF_RANK,
  WF_CLUSTER_SIZE,
  WF_SHARED_SIZE, // of the dynamic memory
  WF_LANE,
  WF_WARP, // the thread's number / 32, which %warpid need not be
  // For repairs alone: how far the thread has come in the ring of the waits whose `variant` is this `number`.
  WF_RING_SLOT,
  WF_RING_TURN, // only its low bit is kept on the device
} wf_special;

// A repair's wait on a ring counts its visits. The counts are numbered from one, and the wait's own `number`
// is that of the slots.
enum { WF_MAX_COUNTED_WAITS = 8 };

typedef enum wf_shuffle { WF_SHUFFLE_INDEX, WF_SHUFFLE_UP, WF_SHUFFLE_DOWN, WF_SHUFFLE_XOR } wf_shuffle;

typedef enum wf_barrier {
  WF_BARRIER_SYNC,
  WF_BARRIER_ARRIVE,
  WF_BARRIER_COUNT,
  WF_BARRIER_ALL,
  WF_BARRIER_ANY,
  WF_BARRIER_DRAIN, // a repair: votes no, again and again, until nobody votes yes
} wf_barrier;

typedef enum wf_fence {
  WF_FENCE_MEMORY,
  WF_FENCE_PROXY,
  WF_FENCE_BEFORE_SYNC, // tcgen05
  WF_FENCE_AFTER_SYNC,
  WF_FENCE_MBARRIER_INIT,
} wf_fence;

// Who can learn, through a memory fence, of what came before it. One with WF_ACQUIRE alone publishes nothing.
typedef enum wf_fence_scope { WF_FENCE_BEYOND_BLOCK, WF_FENCE_IN_BLOCK } wf_fence_scope;

// The scope that a fence or a strong access names. LLVM gives every atomic the widest, which says nothing.
typedef enum wf_memory_scope {
  WF_REACH_DEVICE,
  WF_REACH_SYSTEM,
  WF_REACH_CLUSTER,
  WF_REACH_BLOCK
} wf_memory_scope;

// How an asynchronous operation is waited for.
typedef enum wf_queue {
  WF_QUEUE_NONE, // through its own mbarrier
  WF_QUEUE_COPY,
  WF_QUEUE_BULK,
  WF_QUEUE_WGMMA,
  WF_QUEUE_TENSOR_LOAD,
  WF_QUEUE_TENSOR_STORE,
  WF_QUEUE_TENSOR_MMA,
  WF_QUEUES,
} wf_queue;

typedef enum wf_mark { WF_MARK_SCRATCH, WF_MARK_ACCEPT } wf_mark;

// The `number` of an MMA. Each further operand that it reads from tensor memory is the SOURCE of an MMA of
// its own, which has no ADDRESS and no VALUE.
typedef enum wf_mma_form {
  WF_MMA_ELEMENT_BYTES = 7, // a mask
  WF_MMA_SPARSE = 1 << 3,
  WF_MMA_WEIGHT_STATIONARY = 1 << 4,
  WF_MMA_SCALES_OF_A = 1 << 5,
  WF_MMA_SCALES_OF_B = 1 << 6,
  WF_MMA_METADATA = 1 << 7,
} wf_mma_form;

// Fields of tcgen05's instruction descriptor. The model gives wgmma one too.
enum {
  WF_MMA_A_TRANSPOSED = 15,
  WF_MMA_B_TRANSPOSED = 16,
  WF_MMA_N_SHIFT = 17, // six bits of N / 8
  WF_MMA_M_SHIFT = 24, // five bits of M / 16
};

#endif
