#include "report/sentences.h"

#include "import/source.h"
#include "support/math.h"

#include <inttypes.h>

static const char *memory_name(wf_arena *arena, const wf_hazard *hazard) {
  const wf_object *object = hazard->second.object;
  int64_t offset = object == hazard->first.object ? WF_MAX(hazard->first.offset, hazard->second.offset)
                                                  : hazard->second.offset;
  if (object->space == WF_SPACE_TENSOR)
    return wf_format(
        arena, "tensor-memory column %" PRId64,
        WF_MAX(hazard->first.offset % WF_TENSOR_COLUMNS, hazard->second.offset % WF_TENSOR_COLUMNS));
  const char *name = wf_format(arena, "'%s'", object->name);
  if (object->element && !(hazard->traits & WF_TRAIT_POSSIBLE))
    name = wf_format(arena, "'%s[%" PRId64 "]'", object->name, offset / (int64_t)object->element);
  else if (offset > 0 && !(hazard->traits & WF_TRAIT_POSSIBLE))
    name = wf_format(arena, "byte %" PRId64 " of %s", offset, name);
  return object == hazard->first.object
             ? name
             : wf_format(arena, "%s, which shares its place with '%s',", name, hazard->first.object->name);
}

const char *wf_describe_unawaited(wf_arena *arena, const wf_unawaited *unawaited) {
  const wf_object *object = unawaited->mbarrier;
  const char *name = wf_format(arena, "'%s'", object->name);
  if (object->element == WF_MBARRIER_BYTES)
    name = wf_format(arena, "'%s[%" PRId64 "]'", object->name, unawaited->offset / WF_MBARRIER_BYTES);
  else if (object->size != WF_MBARRIER_BYTES)
    name = wf_format(arena, "at byte %" PRId64 " of %s", unawaited->offset, name);
  if (unawaited->slots > 1)
    return wf_format(arena, "the mbarrier %s and the next %u of its ring in turn, first for parity %u", name,
                     unawaited->slots - 1, unawaited->phase);
  if (unawaited->slots)
    return wf_format(arena, "the mbarrier %s, first for parity %u", name, unawaited->phase);
  return wf_format(arena, "the mbarrier %s, here for parity %u", name, unawaited->phase % 2);
}

const char *wf_position_of_first(wf_arena *arena, const wf_finding *finding) {
  const wf_place *place = wf_users_place(&finding->first.place);
  if (place->location == wf_users_place(&finding->second.place)->location) place = &finding->first.place;
  if (!place->line) return "in another statement";
  const char *slash = strrchr(place->file, '/');
  return wf_format(arena, "at %s:%u", slash ? slash + 1 : place->file, place->line);
}

static const char *action(const wf_hazard *hazard) {
  const wf_op *op = hazard->second.op;
  if (op->code == WF_OP_TENSOR_FREE) return "frees";
  if (op->code == WF_OP_MBARRIER_INIT) return "initialises the mbarrier";
  if (hazard->first.op->code == WF_OP_MBARRIER_INIT) return "uses the mbarrier";
  if (op->code == WF_OP_ATOMIC) return "updates";
  return hazard->second.writes ? "overwrites" : "reads";
}

static const char *operation_name(const wf_hazard *hazard) {
  static const char *const NAMES[] = {"copy",       "cp.async",   "bulk copy",   "wgmma",
                                      "tcgen05.ld", "tcgen05.st", "tcgen05.mma", "access"};
  return NAMES[hazard->queue];
}

// What may not have happened yet.
static const char *circumstance(wf_arena *arena, const wf_hazard *hazard, const char *thread,
                                const char *where) {
  const char *verb = hazard->first.writes ? "write" : "read";
  switch (hazard->lack) {
  case WF_LACK_PROXY_FENCE:
    return wf_format(arena, "through the async proxy with no proxy fence after %s's %s %s", thread, verb,
                     where);
  case WF_LACK_FENCE_BEFORE:
  case WF_LACK_FENCE_AFTER:
    return wf_format(arena, "with no tcgen05 fence since %s's %s %s", thread, operation_name(hazard), where);
  case WF_LACK_COHERENCE:
    return wf_format(arena, "with ld.global.nc, which need not see %s's write %s", thread, where);
  default: break;
  }
  if (hazard->queue != WF_QUEUES)
    return wf_format(arena, "while %s's %s %s may still %s it", thread, operation_name(hazard), where, verb);
  if (hazard->first.op->code == WF_OP_MBARRIER_INIT)
    return wf_format(arena, "before %s may have initialised it %s", thread, where);
  return wf_format(
      arena, hazard->first.writes ? "before %s may have written it %s" : "while %s may still read it %s",
      thread, where);
}

static wf_rule rule_of(const wf_hazard *hazard) {
  if (hazard->scope == WF_SCOPE_GRID) return WF_RULE_BETWEEN_BLOCKS;
  if (hazard->traits & WF_TRAIT_SELF) return WF_RULE_SELF_COLLISION;
  if (!hazard->first.op || hazard->lack >= WF_LACK_START) return WF_RULE_PEER_LIFETIME;
  if (hazard->first.object->space == WF_SPACE_TENSOR) return WF_RULE_TMEM_ORDER;
  if (hazard->lack == WF_LACK_PROXY_FENCE) return WF_RULE_PROXY_FENCE;
  if (hazard->queue != WF_QUEUES) return WF_RULE_ASYNC_INCOMPLETE;
  if (hazard->first.op->code == WF_OP_MBARRIER_INIT) return WF_RULE_MBARRIER_INIT;
  return !hazard->first.writes   ? WF_RULE_WRITE_AFTER_READ
         : hazard->second.writes ? WF_RULE_WRITE_AFTER_WRITE
                                 : WF_RULE_READ_AFTER_WRITE;
}

static const char *handover_sentence(wf_arena *arena, const wf_hazard *hazard, const wf_finding *finding) {
  static const char *const LACKS[] = {
      [WF_HANDOVER_GATHER] = "one thread signals before the others may have written",
      [WF_HANDOVER_RELEASE] = "no fence comes before the signal",
      [WF_HANDOVER_SIGNAL_SCOPE] = "the signal's scope leaves out the reader",
      [WF_HANDOVER_WAIT_SCOPE] = "the wait's scope leaves out the writer",
      [WF_HANDOVER_COHERENCE] = "ld.global.nc need not see that",
      [WF_HANDOVER_ACQUIRE] = "no fence follows the wait",
      [WF_HANDOVER_SPREAD] = "some readers do not wait for the thread that gets the signal"};
  return wf_format(arena, "a block reads '%s' here, which another writes %s and then hands over, but %s",
                   hazard->second.object->name, wf_position_of_first(arena, finding),
                   LACKS[hazard->handover]);
}

static const char *sentence(wf_arena *arena, const wf_hazard *hazard, const wf_finding *finding) {
  const char *memory = memory_name(arena, hazard), *first = finding->first.thread,
             *second = finding->second.thread;
  uint32_t stride = wf_block_stride(hazard->launch);
  if (hazard->handover) return handover_sentence(arena, hazard, finding);
  if (!hazard->first.op && hazard->second.op && hazard->second.op->code == WF_OP_TENSOR_ALLOCATE)
    return wf_format(arena,
                     "%s allocates tensor memory with block %u here before that block may have started",
                     second, hazard->first.thread / stride);
  if (!hazard->first.op)
    return wf_format(arena, "%s accesses %s of block %u here before that block may have started", second,
                     memory, hazard->first.thread / stride);
  if (!hazard->second.op)
    return wf_format(arena, "block %u may exit while %s's %s here still uses its %s",
                     hazard->second.thread / stride, first, operation_name(hazard), memory);
  if (hazard->traits & WF_TRAIT_SELF)
    return wf_format(arena, "%s and %s %s different values to %s here", first, second,
                     hazard->traits & WF_TRAIT_POSSIBLE ? "may store" : "store", memory);
  return wf_format(arena, "%s %s %s here %s%s", second, action(hazard), memory,
                   circumstance(arena, hazard, first, wf_position_of_first(arena, finding)),
                   hazard->traits & WF_TRAIT_POSSIBLE ? ", for some loaded index" : "");
}

wf_finding wf_describe_hazard(wf_arena *arena, const wf_program *program, const wf_hazard *hazard) {
  const wf_op *first = hazard->first.op ? hazard->first.op : hazard->second.op;
  const wf_op *second = hazard->second.op ? hazard->second.op : first;
  wf_finding finding = {.rule = rule_of(hazard),
                        .variable = wf_format(arena, "%s", hazard->second.object->name),
                        .first = {wf_place_of_op(arena, program, first),
                                  wf_thread_name(arena, hazard->launch, hazard->first.thread)},
                        .second = {wf_place_of_op(arena, program, second),
                                   wf_thread_name(arena, hazard->launch, hazard->second.thread)}};
  memcpy(finding.block, hazard->launch->block, sizeof finding.block);
  finding.message = sentence(arena, hazard, &finding);
  return finding;
}
