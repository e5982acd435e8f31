#include "ir/outcome.h"

static const struct {
  const char *name, *summary;
} RULES[WF_RULE_COUNT] = {
    [WF_RULE_READ_AFTER_WRITE] = {"read-after-write",
                                  "A thread may read bytes before another has written them."},
    [WF_RULE_WRITE_AFTER_READ] = {"write-after-read",
                                  "A thread may overwrite bytes that another still reads."},
    [WF_RULE_WRITE_AFTER_WRITE] = {"write-after-write", "Two threads' stores may land in either order."},
    [WF_RULE_SELF_COLLISION] = {"self-collision", "One statement stores different values to one address."},
    [WF_RULE_BETWEEN_BLOCKS] = {"between-blocks", "Two blocks access the same global memory in no order."},
    [WF_RULE_ASYNC_INCOMPLETE] = {"async-incomplete", "An asynchronous operation may still be in flight."},
    [WF_RULE_PROXY_FENCE] = {"proxy-fence",
                             "An async-proxy access follows a generic one with no proxy fence."},
    [WF_RULE_MBARRIER_INIT] = {"mbarrier-init", "An mbarrier may be used before it is initialised."},
    [WF_RULE_PEER_LIFETIME] = {"peer-lifetime", "A block is accessed before it starts or after it exits."},
    [WF_RULE_TMEM_ORDER] = {"tmem-order", "Two tensor-memory accesses lack a wait, a fence or a barrier."},
    [WF_RULE_TMEM_ALLOCATION] = {"tmem-allocation",
                                 "Tensor memory is leaked, or used outside its allocation."},
    [WF_RULE_NOT_UNDERSTOOD] = {"not-understood", "Part of the kernel could not be checked."},
    [WF_RULE_LAYOUT] = {"layout", "The placement of the kernel's static shared memory."},
    [WF_RULE_DYNAMIC_SIZE] = {"dynamic-size", "The dynamic shared memory that the kernel needs."},
    [WF_RULE_BANK_CONFLICT] = {"bank-conflict", "Lanes of a warp queue for one bank of shared memory."},
    [WF_RULE_DIVERGENT_BARRIER] = {"divergent-barrier",
                                   "Some threads skip a barrier on their way to another."},
    [WF_RULE_BARRIER_COUNT] = {"barrier-count", "A barrier's count does not match its arrivals."},
    [WF_RULE_DEADLOCK] = {"deadlock", "Threads wait for something that never comes."},
    [WF_RULE_WARP_MASK] = {"warp-mask", "A mask does not match the lanes that run its instruction."},
    [WF_RULE_OUT_OF_BOUNDS] = {"out-of-bounds", "An access leaves its shared variable."},
    [WF_RULE_MISALIGNED] = {"misaligned", "A shared access is wider than its address is aligned."},
    [WF_RULE_UNINITIALISED_READ] = {"uninitialised-read",
                                    "Shared memory that nothing wrote is read and used."},
};

const wf_place *wf_users_place(const wf_place *place) {
  while (place->is_in_library && place->caller) place = place->caller;
  return place;
}

static bool has_status(const wf_outcome *outcome, wf_status status) {
  WF_EACH (finding, outcome->findings)
    if (finding->status == status) return true;
  return false;
}

wf_verdict wf_outcome_verdict(const wf_outcome *outcome) {
  if (has_status(outcome, WF_STATUS_UNSAFE) || has_status(outcome, WF_STATUS_ERROR)) return WF_UNSAFE;
  if (has_status(outcome, WF_STATUS_INCOMPLETE)) return WF_INCOMPLETE;
  return has_status(outcome, WF_STATUS_REPAIRED) ? WF_REPAIRED : WF_CLEAN;
}

wf_assurance wf_outcome_assurance(const wf_outcome *outcome) {
  wf_verdict verdict = wf_outcome_verdict(outcome);
  if (outcome->skipped || verdict == WF_UNSAFE || verdict == WF_INCOMPLETE) return WF_ASSURANCE_NONE;
  return outcome->is_proved ? WF_ASSURANCE_PROVED : WF_ASSURANCE_SAMPLED;
}

const char *wf_verdict_name(wf_verdict verdict) {
  static const char *const NAMES[] = {"clean", "repaired", "unsafe", "incomplete"};
  return NAMES[verdict];
}

const char *wf_rule_name(wf_rule rule) { return RULES[rule].name; }
const char *wf_rule_summary(wf_rule rule) { return RULES[rule].summary; }
