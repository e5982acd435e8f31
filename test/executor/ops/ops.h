// The instruction set: one table a family, each ended by an entry with no name, and what the families share.
#ifndef EX_OPS_OPS_H
#define EX_OPS_OPS_H

#include "machine/faults.h"
#include "machine/order.h"
#include "machine/races.h"
#include "machine/threads.h"
#include "machine/values.h"

extern const ex_opcode EX_INTEGER_OPS[], EX_BIT_OPS[], EX_FLOAT_OPS[], EX_CONTROL_OPS[], EX_MEMORY_OPS[],
    EX_WARP_OPS[], EX_BARRIER_OPS[], EX_MBARRIER_OPS[], EX_COPY_OPS[], EX_MATRIX_OPS[], EX_TMEM_OPS[];

// The `run` of a collective.
void ex_meet_whole_warp(ex_thread *thread);
void ex_meet_by_last_operand(ex_thread *thread);
void ex_require_full_warp(ex_warp *warp, uint32_t lanes);
// The lanes repeat their instruction on their next turn.
void ex_try_again(const ex_warp *warp, uint32_t lanes);

// One of EX_LESS, EX_EQUAL and EX_GREATER, for extended values.
unsigned ex_compare_integers(uint64_t a, uint64_t b, ex_type type);
// The rest of `setp`, given how its operands compare.
void ex_set_predicates(ex_thread *thread, unsigned outcome);
uint64_t ex_add_floats(uint64_t a, uint64_t b, ex_type type);
// The operation that an atomic or a reduction names, for extended values.
uint64_t ex_combine(const ex_form *form, uint64_t old, uint64_t operand);

// The end of `task` becomes part of the current phase of the mbarrier at `address`, which then receives the
// given bytes and arrivals.
void ex_complete_on_mbarrier(ex_thread *thread, uint64_t address, ex_task *task, uint32_t bytes,
                             uint32_t arrivals);
// The same for all tasks in one of the thread's queues.
void ex_track_on_mbarrier(ex_thread *thread, uint64_t address, ex_queue queue, uint32_t arrivals);

// Reads the rows of a K-major matrix that a descriptor names in a block's shared memory, and returns a
// checksum of them.
uint32_t ex_read_matrix(ex_thread *thread, ex_task *task, uint32_t rank, uint64_t descriptor, uint32_t rows,
                        uint32_t row_bytes);

#endif
