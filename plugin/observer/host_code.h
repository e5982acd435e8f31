// The host functions that lead to a launch, as trees of a few plain operations. A variable is a run of bytes,
// and a reference, `this` or a lambda's capture is an address, as in the compiled program:
//
//   block.y = n;    STORE(OFFSET(VARIABLE block, 4), LOAD(VARIABLE n))
#ifndef WF_OBSERVER_HOST_CODE_H
#define WF_OBSERVER_HOST_CODE_H

#include "observer/observer.h"

LLVM_C_EXTERN_C_BEGIN

// Capitals name the children, in order.
typedef enum wf_host_code {
  WF_HOST_UNKNOWN,  // evaluates its children, and may do anything with their values
  WF_HOST_CONSTANT, // `number`; one of over eight bytes is zero
  WF_HOST_FUNCTION, // the address of `function`
  WF_HOST_VARIABLE, // the address of variable `number`; the parameters come first, and `this` before them
  WF_HOST_OFFSET,   // ADDRESS plus `number` bytes
  WF_HOST_ELEMENT,  // ADDRESS plus INDEX times `number` bytes
  WF_HOST_LOAD,     // from ADDRESS
  WF_HOST_STORE,    // `bytes` at ADDRESS, of VALUE, which is evaluated first; gives ADDRESS
  WF_HOST_MODIFY,   // `bytes` at ADDRESS, with the other children, as `+=` does; gives ADDRESS
  WF_HOST_CONVERT,  // the integer VALUE of `number` bytes, by `opcode`
  WF_HOST_BINARY,   // LEFT `opcode` RIGHT, on integers of `number` bytes
  WF_HOST_CHOICE,   // CONDITION ? YES : NO, as a statement too
  WF_HOST_SEQUENCE, // gives the value of its last child
  WF_HOST_LOOP,     // repeats BODY and STEP until a break; a continue goes to STEP
  WF_HOST_SWITCH,   // on VALUE; the other children are statements and labels
  WF_HOST_CASE,     // `number`
  WF_HOST_DEFAULT,
  WF_HOST_BREAK,
  WF_HOST_CONTINUE,
  WF_HOST_RETURN, // VALUE
  WF_HOST_STOP,   // a throw, or the end of a call that does not return
  WF_HOST_CALL,   // CALLEE with the other children
  WF_HOST_LAUNCH, // KERNEL<<<GRID, BLOCK, BYTES>>> with the other children
} wf_host_code;

// They mean what the program's opcodes of the same names do.
// clang-format off
#define WF_HOST_OPERATORS(X)                                                                                 \
  X(ADD) X(SUB) X(MUL) X(UDIV) X(SDIV) X(UREM) X(SREM) X(SHL) X(LSHR) X(ASHR) X(AND) X(OR) X(XOR)            \
  X(EQ) X(NE) X(ULT) X(ULE) X(SLT) X(SLE) X(ZEXT) X(SEXT)
// clang-format on

#define WF_HOST_OPERATOR(name) WF_DO_##name,
typedef enum wf_host_operator { WF_HOST_OPERATORS(WF_HOST_OPERATOR) } wf_host_operator;
#undef WF_HOST_OPERATOR

typedef struct wf_host_function wf_host_function;

typedef struct wf_host_node {
  wf_host_code code;
  wf_host_operator opcode;
  uint64_t bytes; // of the value
  uint64_t number;
  const wf_host_function *function;
  bool differs_on_host;        // a call whose template arguments depend on __CUDA_ARCH__
  wf_source_position position; // of a call or a launch; it has no line in a system header
  const struct wf_host_node *const *children;
  unsigned count;
} wf_host_node;

typedef struct wf_kernel_parameter {
  const char *name;      // may be empty
  unsigned scalar_bytes; // of an integer or a floating-point number, or zero
} wf_kernel_parameter;

struct wf_host_function {
  const void *declaration; // clang's
  const char *global_name; // null for a member of a class or a namespace
  bool is_kernel;
  bool leads_to_kernel; // it names a kernel or launches one, or names a function that does
  bool is_named;        // by some function's body
  bool has_unseen_uses; // in other files, in initialisers, or as a constructor's or a virtual function's
  bool has_hidden_uses; // it is named in text that depends on __CUDA_ARCH__
  // Of a kernel that is defined here.
  const wf_kernel_parameter *parameters;
  unsigned parameter_count;
  uint64_t cluster_dims[3]; // from __cluster_dims__, or zeros
};

typedef struct wf_host_body {
  const wf_host_node *root;
  unsigned variable_count, parameter_count, node_count;
  // With goto, try or the like, the tree keeps only the calls and the launches, and has no variables.
  bool is_opaque;
  bool differs_on_host; // its text depends on __CUDA_ARCH__; it is opaque too
  bool is_cut_short;    // it is nested too deeply, and a part is missing
} wf_host_body;

const wf_host_function *wf_observed_kernel(const char *symbol);
// Such as ".rows[1].data", for the pointer at an offset in a kernel's parameter. Null if it has no one name.
const char *wf_observed_member(const wf_host_function *kernel, unsigned parameter, uint64_t offset);
// The functions that lead to a kernel, in the order of the source. Returns their number.
unsigned wf_launching_functions(const wf_host_function *const **functions);
// Null for a function that has none here.
const wf_host_body *wf_body_of_host_function(const wf_host_function *function);

LLVM_C_EXTERN_C_END

#endif
