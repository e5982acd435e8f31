#include "import/source.h"

#include "bridge/ir.h"
#include "import/working_copy.h"
#include "ir/llvm.h"
#include "observer/host_code.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <llvm-c/DebugInfo.h>

const wf_host_function *wf_source_of_kernel(LLVMValueRef kernel) {
  if (LLVMGetFunctionCallConv(kernel) != LLVMPTXKernelCallConv || LLVMIsDeclaration(kernel)) return NULL;
  const wf_host_function *source = wf_observed_kernel(wf_name_of(kernel));
  return source && source->parameter_count == LLVMCountParams(kernel) ? source : NULL;
}

const char *wf_readable_name(wf_arena *arena, LLVMValueRef global) {
  char *text = wf_demangle(wf_name_of(global));
  const char *name = wf_copy_string(arena, text, strlen(text));
  free(text);
  return name;
}

// The last name outside all brackets, before the parameters.
const char *wf_short_name(wf_arena *arena, const char *symbol) {
  char *whole = wf_demangle(symbol);
  const char *begin = whole, *end = whole;
  unsigned depth = 0;
  bool starts_name = true;
  for (const char *at = whole; *at; ++at) {
    if (!depth && starts_name && wf_starts_with(at, "operator")) {
      begin = at;
      end = at + strlen("operator");
      end += *end == '(' ? 2 : strcspn(end, "(");
      at = end - 1;
    } else if (strchr("<([{", *at)) {
      ++depth;
    } else if (strchr(">)]}", *at)) {
      depth -= depth > 0;
    } else if (!depth &&
               (isalnum((unsigned char)*at) || strchr("_$~", *at) || (unsigned char)*at > SCHAR_MAX)) {
      bool is_qualifier = at > whole + 1 && at[-1] == ' ' && at[-2] == ')' && wf_starts_with(at, "const");
      if (starts_name && !is_qualifier) begin = at;
      if (begin == at || end == at) end = at + 1;
    }
    starts_name = !depth && strchr(": *&", *at);
  }
  const char *name = wf_copy_string(arena, begin, (size_t)(end - begin));
  free(whole);
  return name;
}

const char *wf_variable_name(wf_arena *arena, LLVMValueRef global) {
  const char *name = wf_readable_name(arena, global), *colon = strrchr(name, ':');
  return colon ? colon + 1 : name;
}

const char *wf_argument_name(wf_arena *arena, LLVMValueRef kernel, unsigned index) {
  const wf_host_function *source = wf_source_of_kernel(kernel);
  const char *name = source ? source->parameters[index].name : wf_name_of(LLVMGetParam(kernel, index));
  if (!*name) name = wf_debug_argument_name(kernel, index);
  return *name ? wf_format(arena, "%s", name) : wf_format(arena, "argument %u", index + 1);
}

const char *wf_pointer_name(wf_arena *arena, LLVMValueRef kernel, const wf_object *argument,
                            uint64_t offset) {
  const wf_host_function *source = wf_source_of_kernel(kernel);
  const char *member = NULL;
  for (unsigned i = 0; source && i < source->parameter_count; ++i)
    if (LLVMGetParam(kernel, i) == argument->value) member = wf_observed_member(source, i, offset);
  if (member) return wf_format(arena, "%s%s", argument->name, member);
  return offset ? wf_format(arena, "%s at byte %" PRIu64, argument->name, offset) : argument->name;
}

static wf_place place_in(wf_arena *arena, LLVMMetadataRef scope) {
  wf_place place = {0};
  LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
  if (!file) return place;
  unsigned length = 0;
  const char *text = LLVMDIFileGetFilename(file, &length);
  place.file = wf_copy_string(arena, text, length);
  text = LLVMDIFileGetDirectory(file, &length);
  place.directory = wf_copy_string(arena, text, length);
  return place;
}

wf_source_position wf_position_of(wf_arena *arena, const wf_place *place) {
  if (!place->line) return (wf_source_position){0};
  bool is_whole = *place->file == '/' || !place->directory || !*place->directory;
  return (wf_source_position){is_whole ? place->file
                                       : wf_format(arena, "%s/%s", place->directory, place->file),
                              place->line, place->column};
}

wf_place wf_place_of_function(wf_arena *arena, LLVMValueRef function) {
  LLVMMetadataRef subprogram = LLVMGetSubprogram(function);
  wf_place place = subprogram ? place_in(arena, subprogram) : (wf_place){0};
  if (place.file) place.line = LLVMDISubprogramGetLine(subprogram);
  return place;
}

wf_place wf_place_of_instruction(wf_arena *arena, LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  wf_place place = location ? place_in(arena, LLVMDILocationGetScope(location)) : (wf_place){0};
  if (!place.file) return place;
  place.line = LLVMDILocationGetLine(location);
  place.column = LLVMDILocationGetColumn(location);
  place.location = location;
  return place;
}

// A function that does nothing but one call, atomic or asm statement says less than its caller's line.
static bool is_in_wrapper(LLVMValueRef instruction) {
  LLVMValueRef function = wf_function_of(instruction);
  bool always_inlined =
      LLVMGetEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, wf_attribute_kind("alwaysinline"));
  return always_inlined && LLVMCountBasicBlocks(function) == 1 && !LLVMIsALoadInst(instruction) &&
         !LLVMIsAStoreInst(instruction);
}

static bool has_line(LLVMValueRef instruction) {
  LLVMMetadataRef location = LLVMInstructionGetDebugLoc(instruction);
  return location && LLVMDILocationGetLine(location);
}

static const char *last_part(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// The user's code is the file being compiled and the kernel's own. Where the kernel is the system's, it is
// whatever else that calls.
static bool is_in_library(wf_arena *arena, const wf_program *program, const wf_place *place) {
  const wf_place *kernel = place;
  while (kernel->caller) kernel = kernel->caller;
  size_t length = 0;
  const char *source = LLVMGetSourceFileName(LLVMGetGlobalParent(program->kernel), &length);
  if (strcmp(last_part(place->file), last_part(wf_copy_string(arena, source, length))) == 0) return false;
  if (wf_is_in_system_header(wf_position_of(arena, kernel)))
    return wf_is_in_system_header(wf_position_of(arena, place));
  return strcmp(place->file, kernel->file) != 0;
}

wf_place wf_place_of_op(wf_arena *arena, const wf_program *program, const wf_op *op) {
  wf_origin origin = wf_origin_of(program->workshop, arena, op->tag);
  uint32_t innermost = 0;
  while (innermost + 1 < origin.count &&
         (is_in_wrapper(origin.at[innermost]) || !has_line(origin.at[innermost])))
    ++innermost;
  wf_place result = {0};
  for (uint32_t i = origin.count; i-- > innermost;) {
    wf_place place = wf_place_of_instruction(arena, origin.at[i]);
    if (!place.line) continue;
    place.function = wf_format(arena, "%s", wf_name_of(wf_function_of(origin.at[i])));
    place.caller = result.line ? wf_copy(arena, &result, sizeof result) : NULL;
    place.is_in_library = place.caller && is_in_library(arena, program, &place);
    result = place;
  }
  return result;
}

bool wf_same_statement(const wf_op *a, const wf_op *b) {
  return a == b || (a->tag && b->tag && LLVMDILocationGetLine(a->tag) == LLVMDILocationGetLine(b->tag));
}
