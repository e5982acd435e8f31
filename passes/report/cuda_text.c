#include "report/cuda_text.h"

#include "rewrite/intrinsics.h"

static const char *special_text(wf_arena *arena, wf_special special) {
  if (special == WF_LANE)
    return "(((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32)";
  if (special > WF_BLOCK_SIZE_Z) return NULL;
  return wf_format(arena, "%s.%c", special < WF_BLOCK_SIZE_X ? "threadIdx" : "blockDim", "xyz"[special % 3]);
}

static const char *operator_text(wf_opcode code) {
  switch (code) {
  case WF_OP_ADD: return "+";
  case WF_OP_SUB: return "-";
  case WF_OP_MUL: return "*";
  case WF_OP_UDIV: return "/";
  case WF_OP_UREM: return "%";
  case WF_OP_AND: return "&";
  case WF_OP_SHL: return "<<";
  default: return NULL;
  }
}

// An unsigned expression, or null.
static const char *value_text(wf_arena *arena, const wf_op *op) {
  enum { LARGEST_DECIMAL = 4096 };
  if (wf_is_constant(op))
    return wf_format(arena, op->number > LARGEST_DECIMAL ? "%#xu" : "%uu", (unsigned)op->number);
  if (op->code == WF_OP_SPECIAL) return special_text(arena, op->variant);
  if (!operator_text(op->code) && op->code != WF_OP_UMIN) return NULL;
  const char *a = value_text(arena, op->args[0]), *b = value_text(arena, op->args[1]);
  if (!a || !b) return NULL;
  return op->code == WF_OP_UMIN ? wf_format(arena, "(%s < %s ? %s : %s)", a, b, a, b)
                                : wf_format(arena, "(%s %s %s)", a, operator_text(op->code), b);
}

static const char *asm_text(wf_arena *arena, const char *ptx) {
  return wf_format(arena, "asm volatile(\"%s;\" ::: \"memory\");", ptx);
}

static const char *barrier_text(wf_arena *arena, const wf_op *op, bool splits) {
  const wf_op *id = op->args[WF_ADDRESS], *count = op->args[WF_COUNT];
  if (op->variant != WF_BARRIER_SYNC) return NULL;
  if (!count && !splits && wf_is_constant(id) && !id->number) return "__syncthreads();";
  if (wf_is_constant(id) && (!count || wf_is_constant(count)))
    return asm_text(arena, wf_spell_repair_op(arena, op));
  const char *id_text = value_text(arena, id), *count_text = count ? value_text(arena, count) : NULL;
  if (!id_text || !count_text) return NULL;
  return wf_format(arena, "asm volatile(\"%s.sync %%0, %%1;\" :: \"r\"(%s), \"r\"(%s) : \"memory\");",
                   op->flags & WF_ALIGNED ? "bar" : "barrier", id_text, count_text);
}

static const char *warp_barrier_text(wf_arena *arena, const wf_op *mask) {
  if (wf_is_constant(mask) && mask->number == UINT32_MAX) return "__syncwarp();";
  const char *text = value_text(arena, mask);
  return text ? wf_format(arena, "__syncwarp(%s);", text) : NULL;
}

static const char *wait_text(wf_arena *arena, const wf_op *op) {
  const char *family = "cp.async", *suffix = "";
  switch (op->variant) {
  case WF_QUEUE_TENSOR_LOAD: return asm_text(arena, "tcgen05.wait::ld.sync.aligned");
  case WF_QUEUE_TENSOR_STORE: return asm_text(arena, "tcgen05.wait::st.sync.aligned");
  case WF_QUEUE_BULK: family = "cp.async.bulk"; break;
  case WF_QUEUE_WGMMA:
    family = "wgmma";
    suffix = ".sync.aligned";
    break;
  case WF_QUEUE_COPY: break;
  default: return NULL;
  }
  const char *commit = op->flags & WF_COMMITS ? wf_format(arena, "%s.commit_group%s; ", family, suffix) : "";
  if (op->variant == WF_QUEUE_BULK && op->flags & WF_READS_ONLY) suffix = ".read";
  return asm_text(arena, wf_format(arena, "%s%s.wait_group%s %u", commit, family, suffix,
                                   (unsigned)op->args[WF_COUNT]->number));
}

static const char *mbarrier_wait_text(wf_arena *arena, const wf_op *op) {
  const char *parity = value_text(arena, op->args[WF_VALUE]);
  if (!parity) return NULL;
  return wf_format(arena,
                   "asm volatile(\"{ .reg .pred done; AGAIN: mbarrier.try_wait.parity.b64 done, [%%0], %%1; "
                   "@!done bra AGAIN; }\" :: \"l\"(&%s), \"r\"(%s) : \"memory\");",
                   op->object->name, parity);
}

const char *wf_cuda_statement(wf_arena *arena, const wf_op *op, bool splits) {
  switch (op->code) {
  case WF_OP_BARRIER: return barrier_text(arena, op, splits);
  case WF_OP_WARP_BARRIER: return warp_barrier_text(arena, op->args[WF_MASK]);
  case WF_OP_WAIT: return wait_text(arena, op);
  case WF_OP_MBARRIER_TEST: return mbarrier_wait_text(arena, op);
  case WF_OP_FENCE:
    if (op->variant != WF_FENCE_MEMORY) return asm_text(arena, wf_spell_repair_op(arena, op));
    return op->reach == WF_REACH_SYSTEM ? "__threadfence_system();" : "__threadfence();";
  case WF_OP_CLUSTER_ARRIVE:
  case WF_OP_CLUSTER_WAIT: return asm_text(arena, wf_spell_repair_op(arena, op));
  default: return NULL;
  }
}
