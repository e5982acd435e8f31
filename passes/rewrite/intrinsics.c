#include "rewrite/intrinsics.h"

#include "bridge/ir.h"
#include "ir/llvm.h"

#include <llvm-c/DebugInfo.h>

typedef struct names {
  const char *intrinsic; // after "llvm.nvvm."
  const char *ptx;
} names;

static names barrier_names(const wf_op *op) {
  if (op->variant != WF_BARRIER_SYNC) return (names){"barrier.cta.red.or.all", "barrier.red.or"};
  if (op->args[WF_COUNT]) return (names){"barrier.cta.sync.aligned.count", "bar.sync"};
  return op->flags & WF_ALIGNED ? (names){"barrier.cta.sync.aligned.all", "bar.sync"}
                                : (names){"barrier.cta.sync.all", "barrier.sync"};
}

static names fence_names(const wf_op *op) {
  if (op->variant == WF_FENCE_MEMORY)
    return (names){NULL, op->reach == WF_REACH_SYSTEM ? "fence.acq_rel.sys" : "fence.acq_rel.gpu"};
  if (op->variant == WF_FENCE_BEFORE_SYNC)
    return (names){"tcgen05.fence.before.thread.sync", "tcgen05.fence::before_thread_sync"};
  if (op->variant == WF_FENCE_AFTER_SYNC)
    return (names){"tcgen05.fence.after.thread.sync", "tcgen05.fence::after_thread_sync"};
  if (op->flags & WF_SHARED_ONLY)
    return (names){"fence.proxy.async.shared_cta", "fence.proxy.async.shared::cta"};
  if (op->flags & WF_GLOBAL_ONLY) return (names){"fence.proxy.async.global", "fence.proxy.async.global"};
  return (names){"fence.proxy.async", "fence.proxy.async"};
}

static names wait_names(const wf_op *op) {
  switch (op->variant) {
  case WF_QUEUE_COPY: return (names){"cp.async.wait.group", "cp.async.wait_group"};
  case WF_QUEUE_WGMMA: return (names){"wgmma.wait_group.sync.aligned", "wgmma.wait_group"};
  case WF_QUEUE_TENSOR_LOAD: return (names){"tcgen05.wait.ld", "tcgen05.wait::ld"};
  case WF_QUEUE_TENSOR_STORE: return (names){"tcgen05.wait.st", "tcgen05.wait::st"};
  default:
    return op->flags & WF_READS_ONLY
               ? (names){"cp.async.bulk.wait.group.read", "cp.async.bulk.wait_group.read"}
               : (names){"cp.async.bulk.wait.group", "cp.async.bulk.wait_group"};
  }
}

// The commit that goes before a wait, if it needs one.
static names commit_names(const wf_op *op) {
  if (op->code != WF_OP_WAIT || !(op->flags & WF_COMMITS)) return (names){0};
  switch (op->variant) {
  case WF_QUEUE_COPY: return (names){"cp.async.commit.group", "cp.async.commit_group"};
  case WF_QUEUE_BULK: return (names){"cp.async.bulk.commit.group", "cp.async.bulk.commit_group"};
  case WF_QUEUE_WGMMA: return (names){"wgmma.commit_group.sync.aligned", "wgmma.commit_group"};
  default: return (names){0};
  }
}

static names names_of(const wf_op *op) {
  switch (op->code) {
  case WF_OP_BARRIER: return barrier_names(op);
  case WF_OP_FENCE: return fence_names(op);
  case WF_OP_WAIT: return wait_names(op);
  case WF_OP_MBARRIER_TEST:
    if (op->reach == WF_REACH_CLUSTER)
      return (names){"mbarrier.try.wait.parity.scope.cluster.space.cta",
                     "mbarrier.try_wait.parity.acquire.cluster"};
    return (names){"mbarrier.try.wait.parity.scope.cta.space.cta", "mbarrier.try_wait.parity"};
  case WF_OP_WARP_BARRIER: return (names){"bar.warp.sync", "bar.warp.sync"};
  case WF_OP_CLUSTER_WAIT: return (names){"barrier.cluster.wait", "barrier.cluster.wait"};
  default:
    return op->flags & WF_RELAXED
               ? (names){"barrier.cluster.arrive.relaxed", "barrier.cluster.arrive.relaxed"}
               : (names){"barrier.cluster.arrive", "barrier.cluster.arrive"};
  }
}

static bool takes_operands(const wf_op *op) {
  if (op->code == WF_OP_MBARRIER_TEST) return false;
  return op->code != WF_OP_WAIT || op->variant < WF_QUEUE_TENSOR_LOAD;
}

const char *wf_spell_repair_op(wf_arena *arena, const wf_op *op) {
  const char *text = names_of(op).ptx, *separator = " ";
  if (commit_names(op).ptx) text = wf_format(arena, "%s and %s", commit_names(op).ptx, text);
  for (unsigned i = 0; i < WF_ROLES && takes_operands(op); ++i) {
    const wf_op *operand = op->args[i];
    if (!operand || i == WF_VALUE) continue;
    const char *value = !wf_is_constant(operand)
                            ? i == WF_ADDRESS ? "<the group's id>" : "<the group's threads>"
                            : wf_format(arena, i == WF_MASK ? "%#x" : "%u", (unsigned)operand->number);
    text = wf_format(arena, "%s%s%s", text, separator, value);
    separator = ", ";
  }
  return text;
}

typedef struct emitter {
  wf_arena *arena;
  LLVMModuleRef module;
  LLVMBuilderRef builder;
  LLVMTypeRef word;
  LLVMValueRef slot, turn; // see WF_RING_SLOT
} emitter;

static LLVMValueRef call(const emitter *self, const char *short_name, LLVMValueRef *operands,
                         unsigned count) {
  const char *name = wf_format(self->arena, "llvm.nvvm.%s", short_name);
  LLVMValueRef function =
      LLVMGetIntrinsicDeclaration(self->module, LLVMLookupIntrinsicID(name, strlen(name)), NULL, 0);
  for (unsigned i = 0; i < count; ++i)
    if (LLVMGetTypeKind(LLVMTypeOf(operands[i])) == LLVMIntegerTypeKind)
      operands[i] =
          LLVMBuildIntCast2(self->builder, operands[i], LLVMTypeOf(LLVMGetParam(function, i)), false, "");
  return LLVMBuildCall2(self->builder, LLVMGlobalGetValueType(function), function, operands, count, "");
}

static const char *register_name(wf_arena *arena, wf_special special) {
  if (special == WF_LANE) return "laneid";
  if (special == WF_CLUSTER_SIZE) return "cluster.nctarank";
  const char *vector = special < WF_BLOCK_SIZE_X     ? "tid"
                       : special < WF_CLUSTER_SIZE_X ? "ntid"
                                                     : "cluster.nctaid";
  return wf_format(arena, "%s.%c", vector, "xyz"[special % 3]);
}

static LLVMValueRef build_test(const emitter *self, LLVMIntPredicate predicate, LLVMValueRef a,
                               LLVMValueRef b) {
  return LLVMBuildZExt(self->builder, LLVMBuildICmp(self->builder, predicate, a, b, ""), self->word, "");
}

static LLVMValueRef build_value(const emitter *self, const wf_op *op) {
  if (op->code == WF_OP_CONSTANT) return LLVMConstInt(self->word, op->number, false);
  if (op->code == WF_OP_SPECIAL && op->variant == WF_RING_SLOT) return self->slot;
  if (op->code == WF_OP_SPECIAL && op->variant == WF_RING_TURN) return self->turn;
  if (op->code == WF_OP_SPECIAL)
    return call(self, wf_format(self->arena, "read.ptx.sreg.%s", register_name(self->arena, op->variant)),
                NULL, 0);
  LLVMValueRef a = build_value(self, op->args[0]), b = build_value(self, op->args[1]);
  switch (op->code) {
  case WF_OP_ADD: return LLVMBuildAdd(self->builder, a, b, "");
  case WF_OP_SUB: return LLVMBuildSub(self->builder, a, b, "");
  case WF_OP_MUL: return LLVMBuildMul(self->builder, a, b, "");
  case WF_OP_UDIV: return LLVMBuildUDiv(self->builder, a, b, "");
  case WF_OP_UREM: return LLVMBuildURem(self->builder, a, b, "");
  case WF_OP_AND: return LLVMBuildAnd(self->builder, a, b, "");
  case WF_OP_EQ: return build_test(self, LLVMIntEQ, a, b);
  case WF_OP_ULE: return build_test(self, LLVMIntULE, a, b);
  case WF_OP_SHL: return LLVMBuildShl(self->builder, a, b, "");
  default:
    return LLVMBuildSelect(self->builder, LLVMBuildICmp(self->builder, LLVMIntULT, a, b, ""), a, b, "");
  }
}

static LLVMValueRef build_mbarrier(const emitter *self, const wf_op *op) {
  if (!op->variant) return op->object->value;
  LLVMValueRef offset = build_value(self, op->args[WF_MBARRIER]->args[1]);
  return LLVMBuildGEP2(self->builder, LLVMInt8TypeInContext(LLVMGetModuleContext(self->module)),
                       op->object->value, &offset, 1, "");
}

// `if (++slot == slots) slot = 0, turn ^= 1;` A division here would delay the work that follows each wait.
static void count_visit(emitter *self, const wf_op *wait, wf_count count) {
  LLVMBuilderRef builder = self->builder;
  self->slot = LLVMBuildLoad2(builder, self->word, count.slot, "");
  self->turn = LLVMBuildLoad2(builder, self->word, count.turn, "");
  LLVMValueRef next = LLVMBuildAdd(builder, self->slot, LLVMConstInt(self->word, 1, false), "");
  LLVMValueRef wraps =
      LLVMBuildICmp(builder, LLVMIntEQ, next, LLVMConstInt(self->word, wait->number, false), "");
  LLVMBuildStore(builder, LLVMBuildSelect(builder, wraps, LLVMConstNull(self->word), next, ""), count.slot);
  LLVMBuildStore(builder,
                 LLVMBuildXor(builder, self->turn, LLVMBuildZExt(builder, wraps, self->word, ""), ""),
                 count.turn);
}

static LLVMValueRef build_call(const emitter *self, const wf_op *op) {
  LLVMValueRef operands[WF_ROLES];
  unsigned count = 0;
  for (unsigned i = 0; i < WF_ROLES && takes_operands(op); ++i)
    if (op->args[i]) operands[count++] = build_value(self, op->args[i]);
  if (op->code == WF_OP_MBARRIER_TEST) {
    operands[count++] = build_mbarrier(self, op);
    operands[count++] = build_value(self, op->args[WF_VALUE]);
  }
  if (commit_names(op).intrinsic) call(self, commit_names(op).intrinsic, NULL, 0);
  bool aligned =
      op->flags & WF_ALIGNED && (op->code == WF_OP_CLUSTER_ARRIVE || op->code == WF_OP_CLUSTER_WAIT);
  return call(self, wf_format(self->arena, "%s%s", names_of(op).intrinsic, aligned ? ".aligned" : ""),
              operands, count);
}

// `while (barrier.red.or(false)) {}` or `while (!mbarrier.try_wait()) {}`
static void build_loop(const emitter *self, const wf_op *op, LLVMValueRef instruction) {
  LLVMValueRef answer = build_call(self, op);
  bool awaits_yes = op->code == WF_OP_MBARRIER_TEST;
  LLVMBasicBlockRef loop = wf_split_block(answer), rest = wf_split_block(instruction);
  LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(loop));
  LLVMPositionBuilderAtEnd(self->builder, loop);
  LLVMBuildCondBr(self->builder, answer, awaits_yes ? rest : loop, awaits_yes ? loop : rest);
}

// ptxas reserves all 16 barriers for an id in a register, and from sm_90 on that limits the blocks of an SM.
// So each group of threads branches to a barrier with a constant id.
static void build_barrier_per_group(const emitter *self, const wf_op *op, LLVMValueRef instruction) {
  const wf_op *sum = op->args[WF_ADDRESS];
  LLVMContextRef context = LLVMGetModuleContext(self->module);
  LLVMValueRef group = build_value(self, sum->args[1]), count = build_value(self, op->args[WF_COUNT]);
  LLVMBasicBlockRef before = LLVMGetInstructionParent(instruction), after = wf_split_block(instruction);
  LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
  LLVMValueRef choice = NULL;
  for (unsigned i = 0; i < sum->number; ++i) {
    LLVMBasicBlockRef arm = LLVMInsertBasicBlockInContext(context, after, "");
    LLVMPositionBuilderAtEnd(self->builder, before);
    if (i)
      LLVMAddCase(choice, LLVMConstInt(self->word, i, false), arm);
    else
      choice = LLVMBuildSwitch(self->builder, group, arm, (unsigned)sum->number - 1);
    LLVMPositionBuilderAtEnd(self->builder, arm);
    LLVMValueRef operands[] = {LLVMConstInt(self->word, sum->args[0]->number + i, false), count};
    call(self, names_of(op).intrinsic, operands, 2);
    LLVMBuildBr(self->builder, after);
  }
}

static void build_memory_fence(const emitter *self, const wf_op *op) {
  const char *name = op->reach == WF_REACH_SYSTEM ? "" : "device";
  unsigned scope = LLVMGetSyncScopeID(LLVMGetModuleContext(self->module), name, strlen(name));
  LLVMBuildFenceSyncScope(self->builder, LLVMAtomicOrderingAcquireRelease, scope, "");
}

// `if (guard) {}` before the instruction. Returns the end of the arm, and leaves the builder there.
static LLVMValueRef build_guard(const emitter *self, const wf_op *guard, LLVMValueRef instruction) {
  LLVMValueRef holds = LLVMBuildIsNotNull(self->builder, build_value(self, guard), "");
  LLVMBasicBlockRef before = LLVMGetInstructionParent(instruction), rest = wf_split_block(instruction),
                    arm = LLVMInsertBasicBlockInContext(LLVMGetModuleContext(self->module), rest, "");
  LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
  LLVMPositionBuilderAtEnd(self->builder, before);
  LLVMBuildCondBr(self->builder, holds, arm, rest);
  LLVMPositionBuilderAtEnd(self->builder, arm);
  LLVMValueRef end = LLVMBuildBr(self->builder, rest);
  LLVMPositionBuilderBefore(self->builder, end);
  return end;
}

void wf_build_repair_op(wf_arena *arena, const wf_op *op, LLVMValueRef instruction, wf_counts *counts) {
  LLVMContextRef context = LLVMGetValueContext(instruction);
  LLVMModuleRef module = LLVMGetGlobalParent(wf_function_of(instruction));
  emitter self = {arena, module, LLVMCreateBuilderInContext(context), LLVMInt32TypeInContext(context),
                  .slot = NULL};
  LLVMPositionBuilderBefore(self.builder, instruction);
  LLVMSetCurrentDebugLocation2(self.builder, LLVMInstructionGetDebugLoc(instruction));
  if (op->code == WF_OP_MBARRIER_TEST && op->variant)
    count_visit(&self, op, wf_count_for(counts, module, op->variant));
  if (op->guard) instruction = build_guard(&self, op->guard, instruction);
  if (op->code == WF_OP_MBARRIER_TEST || (op->code == WF_OP_BARRIER && op->variant == WF_BARRIER_DRAIN))
    build_loop(&self, op, instruction);
  else if (op->code == WF_OP_BARRIER && !wf_is_constant(op->args[WF_ADDRESS]))
    build_barrier_per_group(&self, op, instruction);
  else if (op->code == WF_OP_FENCE && op->variant == WF_FENCE_MEMORY)
    build_memory_fence(&self, op);
  else
    build_call(&self, op);
  LLVMDisposeBuilder(self.builder);
}
