// Callees are prepared before their callers, so each body is simplified once however often it is inlined.
#include "import/working_copy.h"

#include "bridge/scratch.h"
#include "import/specialise.h"
#include "ir/llvm.h"
#include "support/map.h"

#include <llvm-c/DebugInfo.h>

enum {
  MAX_INSTRUCTIONS = 150000, // of a simplified function; each may cost a run 8 KiB
  MAX_UNSIMPLIFIED = 600000,
  LARGE_FUNCTION = 10000,
  MAX_WORK = 2000000, // for one kernel: the instructions of large functions, each time they are simplified
  COPY_WORK = 2,      // and more for each that is copied
  MAX_KEPT = 500000,  // from earlier kernels
  MAX_CALL_DEPTH = 400,
  MAX_ROUNDS = 8,    // each resolves one more level of function pointers, or of a recursion on constants
  MAX_UNFOLDED = 32, // instructions of a recursive function
  MAX_CLEANUP_CHAIN = 64,
};

typedef struct prepared {
  LLVMValueRef copy;
  uint64_t size;
  bool in_progress;
  bool too_large;
  bool will_move; // into its only call
  uint32_t call;  // the tag of the call that it was moved into, or zero
} prepared;

typedef struct tagged {
  LLVMValueRef instruction; // the user's
  const prepared *body;
} tagged;

struct wf_workshop {
  wf_arena home; // holds this structure
  wf_arena arena;
  LLVMModuleRef module;
  wf_scratch *scratch;
  wf_map functions;    // original -> prepared
  wf_map recursive;    // originals that stay calls
  WF_VEC(tagged) tags; // by tag, less one
  const prepared *cloning;
  uint64_t work; // for the present kernel
  uint64_t kept; // the instructions that inlining has copied into the scratch module
};

static void set_up(wf_workshop *workshop, LLVMModuleRef module) {
  *workshop = (wf_workshop){.home = workshop->home, .module = module, .scratch = wf_scratch_create(module)};
}

static void clear(wf_workshop *workshop) {
  wf_scratch_destroy(workshop->scratch);
  wf_arena_free(&workshop->arena);
}

wf_workshop *wf_workshop_open(LLVMModuleRef module) {
  wf_arena home = {0};
  wf_workshop *workshop = WF_NEW(&home, wf_workshop);
  set_up(workshop, module);
  workshop->home = home;
  return workshop;
}

void wf_workshop_close(wf_workshop *workshop) {
  clear(workshop);
  wf_arena home = workshop->home;
  wf_arena_free(&home);
}

static bool is_marker(LLVMValueRef call) {
  LLVMValueRef callee = wf_callee_of(call);
  return callee && LLVMGetIntrinsicID(callee) &&
         (wf_starts_with(wf_name_of(callee), "llvm.lifetime.") ||
          wf_starts_with(wf_name_of(callee), "llvm.experimental.noalias."));
}

static bool is_stack_slot(LLVMValueRef pointer) {
  if (LLVMIsAAddrSpaceCastInst(pointer)) pointer = LLVMGetOperand(pointer, 0);
  return LLVMIsAAllocaInst(pointer) != NULL;
}

static int tag(void *context, LLVMValueRef instruction) {
  wf_workshop *workshop = context;
  bool wanted = true;
  switch (LLVMGetInstructionOpcode(instruction)) {
  case LLVMLoad: wanted = !is_stack_slot(LLVMGetOperand(instruction, 0)); break;
  case LLVMStore: wanted = !is_stack_slot(LLVMGetOperand(instruction, 1)); break;
  case LLVMCall:
    if (is_marker(instruction)) return WF_TAG_DROP;
    break;
  case LLVMAtomicRMW:
  case LLVMAtomicCmpXchg:
  case LLVMFence: break;
  default: wanted = LLVMIsATerminatorInst(instruction) != NULL;
  }
  if (!wanted) return WF_TAG_NONE;
  WF_PUSH(&workshop->arena, workshop->tags, (tagged){instruction, workshop->cloning});
  return (int)workshop->tags.count;
}

static bool is_jump(LLVMValueRef instruction) {
  return LLVMIsABranchInst(instruction) && !LLVMIsConditional(instruction);
}

// Where a block that only switches on the contents of `slot` goes when that holds `value`.
static LLVMBasicBlockRef dispatch_target(LLVMBasicBlockRef block, LLVMValueRef slot, LLVMValueRef value) {
  LLVMValueRef load = LLVMGetFirstInstruction(block), branch = LLVMGetNextInstruction(load);
  if (!LLVMIsALoadInst(load) || LLVMGetOperand(load, 0) != slot || !LLVMIsASwitchInst(branch)) return NULL;
  if (LLVMGetOperand(branch, 0) != load || LLVMGetNextUse(LLVMGetFirstUse(load))) return NULL;
  if (LLVMTypeOf(load) != LLVMTypeOf(value)) return NULL;
  for (unsigned i = 1; i < LLVMGetNumSuccessors(branch); ++i)
    if (LLVMGetSwitchCaseValue(branch, i) == value) return LLVMGetSuccessor(branch, i);
  return LLVMGetSwitchDefaultDest(branch);
}

// Clang leaves a scope by storing a number and jumping to a shared block that switches on it. That mixes
// `break`, `continue` and `return` into paths that no thread takes, so each jump is sent straight to its
// goal.
static void bypass_cleanups(LLVMBasicBlockRef block) {
  LLVMValueRef jump = LLVMGetBasicBlockTerminator(block), store = LLVMGetPreviousInstruction(jump);
  if (!is_jump(jump) || !store || !LLVMIsAStoreInst(store)) return;
  LLVMValueRef value = LLVMGetOperand(store, 0), slot = LLVMGetOperand(store, 1);
  if (!LLVMIsAConstantInt(value) || !is_stack_slot(slot)) return;
  LLVMBasicBlockRef at = LLVMGetSuccessor(jump, 0);
  for (unsigned steps = 0; at && steps < MAX_CLEANUP_CHAIN; ++steps) {
    LLVMValueRef first = LLVMGetFirstInstruction(at);
    at = is_jump(first) ? LLVMGetSuccessor(first, 0) : dispatch_target(at, slot, value);
    if (at && !is_jump(first) && !LLVMIsAPHINode(LLVMGetFirstInstruction(at))) LLVMSetSuccessor(jump, 0, at);
  }
}

static uint64_t size_of(LLVMValueRef function) {
  uint64_t size = 0;
  WF_EACH_BLOCK (block, function)
    WF_EACH_INSTRUCTION (instruction, block) ++size;
  return size;
}

static prepared *prepare(wf_workshop *workshop, LLVMValueRef function, unsigned depth, bool will_move);

// The user's function that a call in a copy can be replaced by, or null.
static LLVMValueRef inlinable_callee(const wf_workshop *workshop, LLVMValueRef call) {
  LLVMValueRef callee = wf_callee_of(call);
  LLVMValueRef original = callee ? wf_original_global(workshop, callee) : NULL;
  if (!original || LLVMIsDeclaration(original)) return NULL;
  return LLVMGetCalledFunctionType(call) == LLVMGlobalGetValueType(callee) ? original : NULL;
}

// Most instances of templates are called once, and moving a body is far cheaper than copying it.
static bool can_move_into(const wf_workshop *workshop, LLVMValueRef call, LLVMValueRef original) {
  LLVMMetadataRef tag = LLVMInstructionGetDebugLoc(call);
  LLVMUseRef use = LLVMGetFirstUse(original);
  if (!tag || LLVMDILocationGetInlinedAt(tag) || !use || LLVMGetNextUse(use) ||
      LLVMGetUser(use) != wf_tagged_instruction(workshop, tag) ||
      wf_callee_of(LLVMGetUser(use)) != original || LLVMIsFunctionVarArg(LLVMGlobalGetValueType(original)))
    return false;
  for (unsigned i = 0, count = LLVMCountParams(original); i < count; ++i)
    if (LLVMGetEnumAttributeAtIndex(original, i + 1, wf_attribute_kind("byval"))) return false;
  return true;
}

static bool absorb(LLVMValueRef call, prepared *callee) {
  if (!callee->will_move) return wf_inline_call(call);
  callee->call = LLVMDILocationGetLine(LLVMInstructionGetDebugLoc(call));
  wf_move_into_call(call);
  return true;
}

// A recursive function that only computes, such as `log2(8)`, unfolds by one level in each round. One that
// calls itself twice would double in each.
static bool folds_away(const wf_workshop *workshop, LLVMValueRef call, LLVMValueRef original) {
  for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i)
    if (!LLVMIsAConstantInt(LLVMGetOperand(call, i))) return false;
  const prepared *callee = wf_map_find(&workshop->functions, original);
  if (callee->in_progress || callee->will_move || callee->size > MAX_UNFOLDED) return false;
  unsigned recursions = 0;
  WF_EACH_BLOCK (block, callee->copy)
    WF_EACH_INSTRUCTION (instruction, block) {
      const bool computes = LLVMIsABinaryOperator(instruction) || LLVMIsACmpInst(instruction) ||
                            LLVMIsACastInst(instruction) || LLVMIsASelectInst(instruction);
      const bool steers = LLVMIsAPHINode(instruction) || LLVMIsATerminatorInst(instruction);
      if (computes || steers) continue;
      if (inlinable_callee(workshop, instruction) != original) return false;
      ++recursions;
    }
  return recursions <= 1;
}

typedef struct inlining {
  LLVMValueRef call;
  prepared *callee;
} inlining;
typedef WF_VEC(inlining) inlinings;

// Prepares the callees, and adds up what inlining them would take before any is copied. They are listed last
// to first, so that splitting a block at a call moves few instructions.
static inlinings plan_inlining(wf_workshop *workshop, wf_arena *arena, prepared *self, unsigned depth) {
  WF_VEC(LLVMValueRef) calls = {0};
  WF_EACH_BLOCK (block, self->copy)
    WF_EACH_INSTRUCTION (instruction, block)
      if (inlinable_callee(workshop, instruction)) WF_PUSH(arena, calls, instruction);
  inlinings plan = {0};
  uint64_t copied = 0;
  for (uint32_t i = calls.count; i-- > 0 && !self->too_large;) {
    LLVMValueRef original = inlinable_callee(workshop, calls.at[i]);
    if (depth >= MAX_CALL_DEPTH) continue;
    if (wf_map_find(&workshop->recursive, original) && !folds_away(workshop, calls.at[i], original)) continue;
    prepared *callee = prepare(workshop, original, depth + 1, can_move_into(workshop, calls.at[i], original));
    if (callee->in_progress) {
      wf_map_link(&workshop->arena, &workshop->recursive, original, original);
      continue;
    }
    WF_PUSH(arena, plan, (inlining){calls.at[i], callee});
    self->size += callee->size;
    copied += callee->will_move ? 0 : callee->size;
    self->too_large = callee->too_large || self->size > MAX_UNSIMPLIFIED;
  }
  if (!self->too_large && plan.count && self->size > LARGE_FUNCTION) {
    workshop->work += self->size + COPY_WORK * copied;
    self->too_large = workshop->work > MAX_WORK;
  }
  if (!self->too_large) workshop->kept += copied;
  return plan;
}

// Returns whether anything was inlined.
static bool inline_calls(wf_workshop *workshop, prepared *self, unsigned depth) {
  wf_arena arena = {0};
  const inlinings plan = plan_inlining(workshop, &arena, self, depth);
  bool inlined = false;
  WF_EACH (step, plan)
    if (!self->too_large) inlined |= absorb(step->call, step->callee);
  wf_arena_free(&arena);
  return inlined;
}

static prepared *build(wf_workshop *workshop, LLVMValueRef function, unsigned depth, bool will_move) {
  prepared *self = WF_NEW(&workshop->arena, prepared);
  wf_map_link(&workshop->arena, &workshop->functions, function, self);
  workshop->cloning = self;
  *self = (prepared){.copy = wf_scratch_clone(workshop->scratch, function, tag, workshop),
                     .in_progress = true,
                     .will_move = will_move};
  WF_EACH_BLOCK (block, self->copy) bypass_cleanups(block);
  self->size = size_of(self->copy);
  for (unsigned round = 0; round < MAX_ROUNDS; ++round) {
    bool inlined = inline_calls(workshop, self, depth);
    if (self->too_large || (round && !inlined)) break;
    wf_scratch_simplify(workshop->scratch, self->copy);
    self->size = size_of(self->copy);
  }
  self->too_large |= self->size > MAX_INSTRUCTIONS;
  self->in_progress = false;
  return self;
}

static prepared *prepare(wf_workshop *workshop, LLVMValueRef function, unsigned depth, bool will_move) {
  prepared *known = wf_map_find(&workshop->functions, function);
  return known && (known->in_progress || known->too_large || !known->will_move)
             ? known
             : build(workshop, function, depth, will_move);
}

LLVMValueRef wf_working_copy(wf_workshop *workshop, LLVMValueRef kernel) {
  if (workshop->kept > MAX_KEPT) {
    clear(workshop);
    set_up(workshop, workshop->module);
  }
  workshop->work = 0;
  const prepared *entry = build(workshop, kernel, 0, false);
  if (entry->too_large) return NULL;
  bool changed = wf_copy_assigned_arguments(entry->copy);
  changed |= wf_fold_space_tests(entry->copy);
  if (changed) wf_scratch_simplify(workshop->scratch, entry->copy);
  wf_split_critical_edges(entry->copy);
  return entry->copy;
}

LLVMValueRef wf_original_global(const wf_workshop *workshop, LLVMValueRef global) {
  return wf_scratch_original(workshop->scratch, global);
}

static const tagged *find_tag(const wf_workshop *workshop, unsigned number) {
  return number && number <= workshop->tags.count ? &workshop->tags.at[number - 1] : NULL;
}

LLVMValueRef wf_tagged_instruction(const wf_workshop *workshop, LLVMMetadataRef tag) {
  const tagged *found = tag ? find_tag(workshop, LLVMDILocationGetLine(tag)) : NULL;
  return found ? found->instruction : NULL;
}

wf_origin wf_origin_of(const wf_workshop *workshop, wf_arena *arena, LLVMMetadataRef tag) {
  wf_origin origin = {0};
  for (; tag; tag = LLVMDILocationGetInlinedAt(tag)) {
    const tagged *step = find_tag(workshop, LLVMDILocationGetLine(tag));
    if (!step) return (wf_origin){0};
    for (; step; step = find_tag(workshop, step->body->call)) WF_PUSH(arena, origin, step->instruction);
  }
  return origin;
}
