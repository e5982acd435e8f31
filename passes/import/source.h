// Names and source positions for messages.
#ifndef WF_IMPORT_SOURCE_H
#define WF_IMPORT_SOURCE_H

#include "ir/outcome.h"
#include "ir/program.h"
#include "observer/observer.h"

// What the observer knows of a kernel, or null. Its parameters are those of the IR, one for one.
const struct wf_host_function *wf_source_of_kernel(LLVMValueRef kernel);

const char *wf_readable_name(wf_arena *arena, LLVMValueRef global);
// A function's name without its scope, template arguments and parameters.
const char *wf_short_name(wf_arena *arena, const char *symbol);
// Without the function or namespace that holds it.
const char *wf_variable_name(wf_arena *arena, LLVMValueRef global);
const char *wf_argument_name(wf_arena *arena, LLVMValueRef kernel, unsigned index);
// For the pointer at an offset in a kernel's argument: "out", "params.rows" or "params at byte 8".
const char *wf_pointer_name(wf_arena *arena, LLVMValueRef kernel, const wf_object *argument, uint64_t offset);

wf_source_position wf_position_of(wf_arena *arena, const wf_place *place);
wf_place wf_place_of_function(wf_arena *arena, LLVMValueRef function);
wf_place wf_place_of_instruction(wf_arena *arena, LLVMValueRef instruction);
// Where an operation stands in the source. For one inside the toolkit's wrappers, such as atomicAdd, that is
// the call to the wrapper.
wf_place wf_place_of_op(wf_arena *arena, const wf_program *program, const wf_op *op);

// Whether both come from one instruction of the user's.
bool wf_same_statement(const wf_op *a, const wf_op *b);

#endif
