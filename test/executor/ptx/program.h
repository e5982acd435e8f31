// A PTX module, parsed and with its names resolved. Running it never changes it.
#ifndef EX_PTX_PROGRAM_H
#define EX_PTX_PROGRAM_H

#include "pool.h"
#include "ptx/form.h"

typedef enum ex_special {
  // The first seven have x, y and z.
  EX_TID,
  EX_NTID,
  EX_CTAID,
  EX_NCTAID,
  EX_CLUSTERID,
  EX_CLUSTER_CTAID,
  EX_CLUSTER_NCTAID,
  EX_CLUSTER_CTARANK,
  EX_CLUSTER_NCTARANK,
  EX_LANEID,
  EX_WARPID,
  EX_WARP_SIZE,
  EX_LANEMASK_EQ,
  EX_LANEMASK_LT,
  EX_LANEMASK_LE,
  EX_LANEMASK_GT,
  EX_LANEMASK_GE,
  EX_DYNAMIC_SMEM_SIZE,
  EX_CLOCK,
  EX_CLOCK64,
  EX_GLOBALTIMER,
  EX_RESERVED_SMEM_0,
  EX_RESERVED_SMEM_1,
  EX_SPECIAL_COUNT,
} ex_special;

typedef enum ex_kind {
  EX_NUMBER, // also an absent operand and the sink `_`
  EX_REGISTER,
  EX_SPECIAL,
  EX_LABEL,
  EX_FRAME_VARIABLE, // .local and .param
  EX_SHARED_VARIABLE,
  EX_GLOBAL_VARIABLE, // .global and .const
  EX_FUNCTION,
  EX_GROUP,      // {a, b}, (a, b), a|b, and the labels of a .branchtargets
  EX_UNRESOLVED, // a name that is declared nowhere
} ex_kind;

typedef struct ex_operand {
  ex_kind kind;
  bool negated;
  uint8_t bits;    // of a register
  uint32_t index;  // the register, instruction, frame offset, variable or function; 3 * ex_special + axis
  uint32_t size;   // the bytes of a frame variable, or the length of a group
  uint64_t offset; // the number, or what is added to the value
  union {
    struct ex_operand *members;
    const char *name; // while unresolved
  };
} ex_operand;

typedef EX_LIST(ex_operand) ex_operands;

typedef struct ex_instruction {
  const ex_form *form;
  ex_operand guard; // the number 1 when there is none
  ex_operands operands;
  uint32_t scope; // the innermost { } around it
  uint32_t ptx_line, source_file, source_line;
} ex_instruction;

typedef struct ex_function {
  const char *name;
  bool is_kernel;
  ex_operands parameters, results;
  EX_LIST(ex_instruction) code; // empty for a declaration
  uint32_t register_count, frame_bytes;
  uint32_t max_threads; // from .maxntid, or 0
  uint32_t cluster[3];  // from .reqnctapercluster, or 0
} ex_function;

typedef struct ex_variable {
  const char *name;
  uint32_t size, alignment, element_size;
  bool is_extern;
  ex_operands initial; // one value an element
} ex_variable;

typedef struct ex_program {
  ex_pool pool;
  const char *path;
  EX_LIST(ex_function *) functions;
  EX_LIST(ex_variable) shared, globals;
  EX_LIST(const char *) files; // by the number in .file
} ex_program;

// Gives up on text that is not PTX. An instruction that is not modelled faults only when it runs.
ex_program ex_parse(const char *path, const char *text);

// Past the end, the number 0.
static inline const ex_operand *ex_operand_at(const ex_instruction *instruction, uint32_t position) {
  static const ex_operand ABSENT;
  return position < instruction->operands.size ? &instruction->operands.items[position] : &ABSENT;
}

// A lone operand counts as a group of one.
static inline uint32_t ex_member_count(const ex_operand *operand) {
  return operand->kind == EX_GROUP ? operand->size : 1;
}

static inline const ex_operand *ex_member(const ex_operand *operand, uint32_t position) {
  return operand->kind == EX_GROUP && position < operand->size ? &operand->members[position] : operand;
}

#endif
