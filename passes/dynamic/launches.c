#include "dynamic/launches.h"

#include "bridge/diagnostics.h"
#include "bridge/globals.h"
#include "bridge/ir.h"
#include "dynamic/record.h"
#include "dynamic/runtime/bitcode.h"
#include "ir/llvm.h"
#include "ir/outcome.h"
#include "support/map.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

static const char REGISTER[] = "warpfence_v1_register";
static const char LAUNCH[] = "warpfence_v1_launch";
static const char LAUNCH_CONFIG[] = "warpfence_v1_launch_config";
// Before the program's own constructors, which may launch kernels.
enum { CONSTRUCTOR_PRIORITY = 100 };

// The calls that get a stand-in.
static const struct launcher {
  const char *name, *stand_in;
  unsigned kernel_operand;
} LAUNCHERS[] = {
    {"cudaLaunchKernel", LAUNCH, 0},
    {"cudaLaunchKernel_ptsz", LAUNCH, 0},
    {"cudaLaunchKernelExC", LAUNCH_CONFIG, 1},
    {"cudaLaunchKernelExC_ptsz", LAUNCH_CONFIG, 1},
    {"cudaFuncSetAttribute", "warpfence_v1_set_attribute", 0},
};

typedef struct launch {
  LLVMValueRef call, kernel;
  const char *stand_in;
} launch;

// A kernel defined in this module, as the host knows it.
typedef struct stub {
  LLVMValueRef function;
  const char *symbol;
} stub;

typedef struct host {
  wf_arena *arena;
  LLVMModuleRef module, runtime;
  LLVMBuilderRef builder;
  WF_VEC(launch) launches;
  WF_VEC(stub) stubs;
  wf_records records;
  wf_map registered; // stub functions that have a record
} host;

static bool is_call_of(LLVMValueRef user, LLVMValueRef callee) {
  return (LLVMIsACallInst(user) || LLVMIsAInvokeInst(user)) && LLVMGetCalledValue(user) == callee;
}

static LLVMUseRef first_use_of(LLVMValueRef function) { return function ? LLVMGetFirstUse(function) : NULL; }

static void find_launches(host *h) {
  for (const struct launcher *row = LAUNCHERS; row < LAUNCHERS + WF_COUNT_OF(LAUNCHERS); ++row) {
    LLVMValueRef real = LLVMGetNamedFunction(h->module, row->name);
    if (real && !LLVMIsDeclaration(real)) continue;
    for (LLVMUseRef use = first_use_of(real); use; use = LLVMGetNextUse(use)) {
      LLVMValueRef call = LLVMGetUser(use);
      if (is_call_of(call, real) && LLVMGetNumArgOperands(call) > row->kernel_operand)
        WF_PUSH(h->arena, h->launches,
                (launch){call, LLVMGetOperand(call, row->kernel_operand), row->stand_in});
    }
  }
}

static void add_stub(host *h, LLVMValueRef function, LLVMValueRef name) {
  LLVMValueRef text = LLVMIsAGlobalVariable(name) ? LLVMGetInitializer(name) : NULL;
  if (!LLVMIsAFunction(function) || !text || !LLVMIsAConstantDataArray(text) || !LLVMIsConstantString(text))
    return;
  size_t length = 0;
  const char *symbol = LLVMGetAsString(text, &length);
  WF_PUSH(h->arena, h->stubs, (stub){function, wf_copy_string(h->arena, symbol, length)});
}

// clang pairs a stub with its kernel's symbol in a call to the runtime or, under -fgpu-rdc, in a table entry.
static void find_stubs(host *h) {
  LLVMValueRef registrar = LLVMGetNamedFunction(h->module, "__cudaRegisterFunction");
  for (LLVMUseRef use = first_use_of(registrar); use; use = LLVMGetNextUse(use)) {
    LLVMValueRef call = LLVMGetUser(use);
    if (is_call_of(call, registrar) && LLVMGetNumArgOperands(call) > 2)
      add_stub(h, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
  }
  for (LLVMValueRef global = LLVMGetFirstGlobal(h->module); global; global = LLVMGetNextGlobal(global)) {
    const char *section = LLVMGetSection(global);
    LLVMValueRef entry = LLVMGetInitializer(global);
    if (section && !strcmp(section, "llvm_offload_entries") && entry && LLVMGetNumOperands(entry) > 5)
      add_stub(h, LLVMGetOperand(entry, 4), LLVMGetOperand(entry, 5));
  }
}

// A stub is the function that launches itself.
static void remark_on_first_stub(const host *h, const char *reason) {
  WF_EACH (site, h->launches) {
    if (site->kernel != wf_function_of(site->call)) continue;
    wf_diagnose(
        site->kernel, NULL, WF_SEVERITY_MISSED, wf_rule_name(WF_RULE_DYNAMIC_SIZE),
        wf_format(h->arena, "warpfence: launches of this file's kernels are left alone, since %s", reason));
    return;
  }
}

static bool may_need_more(const host *h, const launch *site) {
  bool defined_here = LLVMIsAFunction(site->kernel) && !LLVMIsDeclaration(site->kernel);
  return !defined_here || wf_map_find(&h->registered, site->kernel);
}

static LLVMValueRef runtime_function(const host *h, const char *name) {
  LLVMValueRef function = LLVMGetNamedFunction(h->module, name);
  if (function) return function;
  return LLVMAddFunction(h->module, name, LLVMGlobalGetValueType(LLVMGetNamedFunction(h->runtime, name)));
}

static LLVMValueRef private_constant(const host *h, LLVMValueRef value) {
  LLVMValueRef global = LLVMAddGlobal(h->module, LLVMTypeOf(value), "warpfence.need");
  LLVMSetInitializer(global, value);
  LLVMSetGlobalConstant(global, true);
  LLVMSetLinkage(global, LLVMPrivateLinkage);
  LLVMSetAlignment(global, _Alignof(warpfence_need));
  return global;
}

static LLVMValueRef private_bytes(const host *h, const void *bytes, size_t size) {
  return private_constant(h, LLVMConstStringInContext2(LLVMGetModuleContext(h->module), bytes, size, true));
}

static void start_constructor(const host *h) {
  LLVMContextRef context = LLVMGetModuleContext(h->module);
  LLVMTypeRef type = LLVMFunctionType(LLVMVoidTypeInContext(context), NULL, 0, false);
  LLVMValueRef constructor = LLVMAddFunction(h->module, "warpfence.register_kernels", type);
  LLVMSetLinkage(constructor, LLVMInternalLinkage);
  wf_add_constructor(constructor, CONSTRUCTOR_PRIORITY);
  LLVMPositionBuilderAtEnd(h->builder, LLVMAppendBasicBlockInContext(context, constructor, ""));
  LLVMPositionBuilderBefore(h->builder, LLVMBuildRetVoid(h->builder));
}

static void register_stub(host *h, const stub *kernel) {
  WF_VEC(LLVMValueRef) needs = {0};
  WF_EACH (record, h->records)
    if (!strcmp(warpfence_need_kernel(*record), kernel->symbol))
      WF_PUSH(h->arena, needs, private_bytes(h, *record, (*record)->size));
  if (!needs.count) return;
  if (!h->registered.count) start_constructor(h);
  wf_map_link(h->arena, &h->registered, kernel->function, kernel->function);

  LLVMTypeRef pointer = LLVMTypeOf(kernel->function);
  WF_PUSH(h->arena, needs, LLVMConstNull(pointer));
  LLVMValueRef callee = runtime_function(h, REGISTER);
  char *name = wf_demangle(kernel->symbol);
  LLVMValueRef arguments[] = {kernel->function, private_bytes(h, name, strlen(name) + 1),
                              private_constant(h, LLVMConstArray2(pointer, needs.at, needs.count))};
  LLVMBuildCall2(h->builder, LLVMGlobalGetValueType(callee), callee, arguments, WF_COUNT_OF(arguments), "");
  free(name);
}

// The stand-in takes the real launcher's arguments, and then the real launcher.
static bool redirect(const host *h, const launch *site) {
  LLVMValueRef call = site->call;
  LLVMTypeRef type = LLVMGlobalGetValueType(LLVMGetNamedFunction(h->runtime, site->stand_in));
  unsigned count = LLVMGetNumArgOperands(call) + 1;
  LLVMValueRef *arguments = WF_NEW_ARRAY(h->arena, LLVMValueRef, count);
  LLVMTypeRef *types = WF_NEW_ARRAY(h->arena, LLVMTypeRef, count);
  for (unsigned i = 0; i < count; ++i) {
    arguments[i] = i + 1 < count ? LLVMGetOperand(call, i) : LLVMGetCalledValue(call);
    types[i] = LLVMTypeOf(arguments[i]);
  }
  if (LLVMFunctionType(LLVMTypeOf(call), types, count, false) != type) return false;

  LLVMValueRef callee = runtime_function(h, site->stand_in);
  LLVMPositionBuilderBefore(h->builder, call);
  LLVMSetCurrentDebugLocation2(h->builder, LLVMInstructionGetDebugLoc(call));
  LLVMReplaceAllUsesWith(call, LLVMIsAInvokeInst(call)
                                   ? LLVMBuildInvoke2(h->builder, type, callee, arguments, count,
                                                      LLVMGetNormalDest(call), LLVMGetUnwindDest(call), "")
                                   : LLVMBuildCall2(h->builder, type, callee, arguments, count, ""));
  LLVMInstructionEraseFromParent(call);
  return true;
}

static LLVMModuleRef load_runtime(const host *h) {
  LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(
      (const char *)WF_LAUNCH_BITCODE, WF_LAUNCH_BITCODE_SIZE, "warpfence launch code", false);
  LLVMModuleRef runtime = NULL;
  if (LLVMParseBitcodeInContext2(LLVMGetModuleContext(h->module), buffer, &runtime)) runtime = NULL;
  LLVMDisposeMemoryBuffer(buffer);
  if (!runtime || wf_same_platform(h->module, runtime)) return runtime;
  LLVMDisposeModule(runtime);
  return NULL;
}

static bool has_work(const host *h) {
  WF_EACH (site, h->launches)
    if (may_need_more(h, site)) return true;
  return h->records.count;
}

static bool guard(host *h) {
  find_launches(h);
  if (!h->launches.count) return false;
  if (!wf_read_records(h->arena, h->module, &h->records))
    remark_on_first_stub(h, "its device code is absent, compressed or not yet machine code");
  if (!has_work(h)) return false;
  h->runtime = load_runtime(h);
  if (!h->runtime) {
    remark_on_first_stub(h, "the plugin was built for another host platform");
    return false;
  }

  h->builder = LLVMCreateBuilderInContext(LLVMGetModuleContext(h->module));
  find_stubs(h);
  WF_EACH (kernel, h->stubs) register_stub(h, kernel);
  bool changed = h->registered.count;
  WF_EACH (site, h->launches) changed |= may_need_more(h, site) && redirect(h, site);
  LLVMDisposeBuilder(h->builder);
  if (!changed)
    LLVMDisposeModule(h->runtime);
  else if (!wf_link_once(h->module, h->runtime))
    wf_diagnose_module_error(h->module, "warpfence: cannot link the launch code; use -warpfence-layout=off");
  return changed;
}

bool wf_guard_launches(LLVMModuleRef module, const wf_options *options) {
  if (!wf_may_edit(options) || options->layout == WF_LAYOUT_OFF) return false;
  if (!(options->jobs & WF_JOB_LAYOUT) || LLVMGetNamedFunction(module, REGISTER)) return false;
  wf_arena arena = {0};
  bool changed = guard(&(host){.arena = &arena, .module = module});
  wf_arena_free(&arena);
  return changed;
}
