#include "import/annotations.h"

#include "import/source.h"
#include "ir/llvm.h"
#include "observer/host_code.h"
#include "support/hardware.h"

#include <stdlib.h>

enum { FIRST_CLUSTER_ARCHITECTURE = 90, GUARD_ARGUMENT = 3 };

// One entry of llvm.global.annotations.
typedef struct annotation {
  LLVMValueRef target, arguments;
  const char *text;
} annotation;

static LLVMValueRef strip_casts(LLVMValueRef constant) {
  while (constant && LLVMIsAConstantExpr(constant)) constant = LLVMGetOperand(constant, 0);
  return constant;
}

static LLVMValueRef contents_of(LLVMValueRef pointer) {
  LLVMValueRef global = LLVMIsAGlobalVariable(strip_casts(pointer));
  return global ? LLVMGetInitializer(global) : NULL;
}

const char *wf_constant_string(LLVMValueRef pointer) {
  LLVMValueRef contents = contents_of(pointer);
  size_t length = 0;
  if (!contents || !LLVMIsAConstantDataArray(contents) || !LLVMIsConstantString(contents)) return "";
  const char *text = LLVMGetAsString(contents, &length);
  return length && !text[length - 1] ? text : "";
}

static bool read_annotation(LLVMModuleRef module, unsigned index, annotation *result) {
  LLVMValueRef list = contents_of(LLVMGetNamedGlobal(module, "llvm.global.annotations"));
  LLVMValueRef entry = list ? LLVMGetAggregateElement(list, index) : NULL;
  if (!entry || LLVMGetNumOperands(entry) < 5) return false;
  *result = (annotation){.target = strip_casts(LLVMGetOperand(entry, 0)),
                         .text = wf_constant_string(LLVMGetOperand(entry, 1)),
                         .arguments = contents_of(LLVMGetOperand(entry, 4))};
  return true;
}

static LLVMValueRef argument_of(const annotation *note, unsigned index) {
  return note->arguments ? LLVMGetAggregateElement(note->arguments, index) : NULL;
}

static bool read_shape(const annotation *note, unsigned limit, unsigned shape[3]) {
  unsigned extents[3];
  uint64_t product = 1;
  for (unsigned i = 0; i < 3; ++i) {
    LLVMValueRef extent = argument_of(note, i);
    extents[i] = extent && LLVMIsAConstantInt(extent) ? (unsigned)LLVMConstIntGetZExtValue(extent) : 0;
    product *= extents[i];
    if (!product || product > limit) return false;
  }
  memcpy(shape, extents, sizeof extents);
  return true;
}

// Reads an attribute of the form "x[,y[,z]]" and returns the product, or zero.
static unsigned read_attribute(LLVMValueRef kernel, const char *name, unsigned limit, unsigned shape[3]) {
  const char *text = wf_string_attribute(kernel, name);
  unsigned extents[3] = {1, 1, 1};
  uint64_t product = text != NULL;
  for (unsigned i = 0; text && i < 3; ++i) {
    char *end = NULL;
    extents[i] = (unsigned)strtoul(text, &end, 10);
    product *= extents[i];
    if (product > limit) return 0;
    text = *end == ',' ? end + 1 : NULL;
  }
  if (product && shape) memcpy(shape, extents, sizeof extents);
  return (unsigned)product;
}

static unsigned architecture_of(LLVMValueRef kernel) {
  const char *cpu = wf_string_attribute(kernel, "target-cpu");
  return cpu && wf_starts_with(cpu, "sm_") ? (unsigned)strtoul(cpu + 3, NULL, 10) : 0;
}

// Clang has checked the extents of __cluster_dims__.
static void read_cluster_dims(LLVMValueRef kernel, unsigned shape[3]) {
  const wf_host_function *source = wf_source_of_kernel(kernel);
  if (!source || !source->cluster_dims[0] || !source->cluster_dims[1] || !source->cluster_dims[2]) return;
  for (unsigned axis = 0; axis < 3; ++axis) shape[axis] = (unsigned)source->cluster_dims[axis];
}

wf_annotations wf_read_annotations(LLVMValueRef kernel, const wf_options *options) {
  wf_annotations result = {.architecture = architecture_of(kernel)};
  memcpy(result.block, options->block, sizeof result.block);
  read_attribute(kernel, "nvvm.reqntid", WF_MAX_BLOCK_THREADS, result.block);
  read_attribute(kernel, "nvvm.cluster_dim", WF_MAX_BLOCKS, result.cluster);
  read_cluster_dims(kernel, result.cluster);
  result.max_threads = read_attribute(kernel, "nvvm.maxntid", WF_MAX_BLOCK_THREADS, NULL);
  annotation note;
  for (unsigned i = 0; read_annotation(LLVMGetGlobalParent(kernel), i, &note); ++i) {
    if (note.target != kernel) continue;
    result.skip |= strcmp(note.text, "warpfence.skip") == 0;
    if (strcmp(note.text, "warpfence.block") == 0 && !read_shape(&note, WF_MAX_BLOCK_THREADS, result.block))
      result.invalid = "WARPFENCE_BLOCK needs a shape of 1 to 1024 threads";
    if (strcmp(note.text, "warpfence.cluster") != 0) continue;
    if (!read_shape(&note, WF_MAX_BLOCKS, result.cluster))
      result.invalid = "WARPFENCE_CLUSTER_DIMS needs a shape of 1 to 16 blocks";
    else if (result.architecture < FIRST_CLUSTER_ARCHITECTURE)
      result.invalid = "WARPFENCE_CLUSTER_DIMS needs sm_90 or later";
  }
  return result;
}

wf_declared_cluster wf_read_declared_cluster(LLVMValueRef function) {
  wf_declared_cluster result = {0};
  read_cluster_dims(function, result.shape);
  annotation note;
  for (unsigned i = 0; read_annotation(LLVMGetGlobalParent(function), i, &note); ++i) {
    if (note.target != function || strcmp(note.text, "warpfence.cluster") != 0) continue;
    result.guard = strip_casts(argument_of(&note, GUARD_ARGUMENT));
    read_shape(&note, WF_MAX_BLOCKS, result.shape);
  }
  return result;
}
