// A kernel reduced to what synchronisation depends on: scalar values of at most 64 bits, accesses and
// synchronisation operations, in blocks and loops. Intrinsics and inline PTX become the same operations.
#ifndef WF_IR_PROGRAM_H
#define WF_IR_PROGRAM_H

#include "ir/launch_facts.h"
#include "ir/object.h"
#include "ir/opcode.h"

typedef struct wf_block wf_block;
typedef struct wf_op wf_op;
typedef WF_VEC(wf_op *) wf_ops;
typedef WF_VEC(wf_block *) wf_blocks;

// Operand positions of accesses and synchronisation operations. Arithmetic uses the first three in order.
typedef enum wf_role { WF_ADDRESS, WF_SOURCE, WF_COUNT, WF_VALUE, WF_MBARRIER, WF_MASK, WF_ROLES } wf_role;

struct wf_op {
  wf_opcode code;
  uint8_t bits;          // of the result; zero for none
  bool is_thread_number; // it is the thread's linear index in its block, whatever the shape
  bool is_fixed;         // an argument that every launch in the file gives a value
  bool bypasses_cache;   // a load with .cg
  uint8_t reach;         // of wf_memory_scope
  uint16_t variant;      // see the opcode
  uint32_t flags;        // of wf_flag
  uint32_t id;           // dense, and never reused
  uint32_t order;        // rises with the position in the program
  uint64_t number;       // see the opcode
  wf_op *args[WF_ROLES];
  wf_op *guard;     // the operation is skipped by threads for which this is zero
  wf_op **incoming; // a phi's value for each predecessor
  wf_object *object;
  const char *text; // what was not understood
  wf_block *block;
  LLVMValueRef instruction; // in the working copy; null for constants and repairs
  LLVMMetadataRef tag;      // leads back to the user's instruction
};

typedef struct wf_loop {
  uint32_t id, depth;
  struct wf_loop *parent;
  wf_block *header, *last; // a loop's blocks are consecutive
} wf_loop;

struct wf_block {
  uint32_t index;   // every edge but a loop's back edge leads to a higher one
  wf_loop *loop;    // the innermost, or null
  wf_ops phis, ops; // the last op is a branch or a return
  wf_blocks predecessors, successors;
};

typedef struct wf_program {
  wf_arena *arena;
  const struct wf_workshop *workshop;
  LLVMValueRef kernel, copy;
  wf_annotations annotations;
  wf_blocks blocks; // the first holds constants, arguments and objects' addresses
  WF_VEC(wf_loop *) loops;
  wf_ops ops;               // by id
  wf_objects objects;       // by id
  wf_object *tensor_memory; // null if unused
  uint32_t registers_read;  // a bit for each wf_special
} wf_program;

static inline wf_op *wf_terminator(const wf_block *block) { return WF_LAST(block->ops); }
static inline uint32_t wf_loop_depth(const wf_loop *loop) { return loop ? loop->depth : 0; }
static inline bool wf_is_constant(const wf_op *op) { return op && op->code == WF_OP_CONSTANT; }
static inline bool wf_spans_warps(const wf_op *op) { return wf_properties_of(op->code) & WF_SPANS_WARPS; }
static inline bool wf_reads_special(const wf_program *program, wf_special special) {
  return program->registers_read >> special & 1;
}

// An axis of the block that is never read is taken to be one thread long.
static inline bool wf_has_flat_block(const wf_program *program) {
  return !wf_reads_special(program, WF_THREAD_Y) && !wf_reads_special(program, WF_THREAD_Z);
}
// The most threads that a block can have.
static inline unsigned wf_max_threads(const wf_program *program) {
  const wf_annotations *stated = &program->annotations;
  if (stated->block[0]) return wf_volume(stated->block);
  return stated->max_threads ? stated->max_threads : WF_MAX_BLOCK_THREADS;
}
// The first axis of `blockIdx` that is read, or 3.
static inline unsigned wf_grid_axis(const wf_program *program) {
  unsigned axis = 0;
  while (axis < 3 && !wf_reads_special(program, WF_BLOCK_X + axis)) ++axis;
  return axis;
}

// A null loop stands for the whole kernel.
static inline bool wf_loop_contains(const wf_loop *loop, const wf_block *block) {
  return !loop || (loop->header->index <= block->index && block->index <= loop->last->index);
}

static inline bool wf_is_header(const wf_block *block) { return block->loop && block->loop->header == block; }

// An operation that belongs to no block yet.
wf_op *wf_new_op(wf_program *program, wf_opcode code, unsigned bits);
// The new operation shares `before`'s order.
void wf_insert_op(wf_program *program, wf_op *op, const wf_op *before);
void wf_remove_op(const wf_op *op);
uint32_t wf_index_in_block(const wf_op *op);
uint32_t wf_predecessor_index(const wf_block *block, const wf_block *predecessor);
// Whether two operations compute alike from the same leaves. Each mention of `s[t]` computes its address
// anew.
bool wf_are_same_value(const wf_op *a, const wf_op *b);

// Writes the program to LLVM's error stream.
void wf_dump_program(const wf_program *program);

#endif
