// What was found in a kernel and what was done about it: the input of every message and report.
#ifndef WF_IR_OUTCOME_H
#define WF_IR_OUTCOME_H

#include "support/vec.h"

#include <llvm-c/Types.h>
#include <stdbool.h>

// A position in the user's source. `line` is zero when the module has no line information.
typedef struct wf_place {
  const char *file, *directory;
  unsigned line, column;
  LLVMMetadataRef location; // the DILocation, or null
  // For an operation's place.
  const char *function;          // the symbol of the one that holds it
  const struct wf_place *caller; // the call that leads to that function; null in the kernel
  bool is_in_library;            // a caller is nearer to what the user wrote
} wf_place;

typedef enum wf_verdict { WF_CLEAN, WF_REPAIRED, WF_UNSAFE, WF_INCOMPLETE } wf_verdict;

typedef enum wf_status {
  WF_STATUS_REPAIRED,   // a remark
  WF_STATUS_UNSAFE,     // a warning
  WF_STATUS_INCOMPLETE, // a missed-optimisation remark
  WF_STATUS_NOTE,       // a remark that leaves the verdict alone
  WF_STATUS_ERROR,      // stops the build
} wf_status;

typedef enum wf_rule {
  WF_RULE_READ_AFTER_WRITE,
  WF_RULE_WRITE_AFTER_READ,
  WF_RULE_WRITE_AFTER_WRITE,
  WF_RULE_SELF_COLLISION,
  WF_RULE_BETWEEN_BLOCKS,
  WF_RULE_ASYNC_INCOMPLETE,
  WF_RULE_PROXY_FENCE,
  WF_RULE_MBARRIER_INIT,
  WF_RULE_PEER_LIFETIME,
  WF_RULE_TMEM_ORDER,
  WF_RULE_TMEM_ALLOCATION,
  WF_RULE_NOT_UNDERSTOOD,
  WF_RULE_LAYOUT,
  WF_RULE_DYNAMIC_SIZE,
  WF_RULE_BANK_CONFLICT,
  WF_RULE_DIVERGENT_BARRIER,
  WF_RULE_BARRIER_COUNT,
  WF_RULE_DEADLOCK,
  WF_RULE_WARP_MASK,
  WF_RULE_OUT_OF_BOUNDS,
  WF_RULE_MISALIGNED,
  WF_RULE_UNINITIALISED_READ,
  WF_RULE_COUNT,
} wf_rule;

static inline bool wf_is_misuse(wf_rule rule) {
  return rule >= WF_RULE_DIVERGENT_BARRIER && rule <= WF_RULE_UNINITIALISED_READ;
}

// One side of a hazard.
typedef struct wf_party {
  wf_place place;
  const char *thread; // "thread 32", "thread (1,2)" or "thread 0 of block 1"; null when there is no such side
} wf_party;

// In the order in which those at one offset are made.
typedef enum wf_edit_kind { WF_EDIT_AFTER, WF_EDIT_CLOSE, WF_EDIT_OPEN, WF_EDIT_BEFORE } wf_edit_kind;

// A statement to put before or after another, or a brace to put round a body that has none.
typedef struct wf_edit {
  const char *file; // an absolute path
  unsigned offset, line, column;
  wf_edit_kind kind;
  const char *text, *indentation;
} wf_edit;

// A repair in the source.
typedef struct wf_fix {
  const char *summary;
  WF_VEC(wf_edit) edits; // in the order of each file
  unsigned width;        // of two fixes at one place, the wider serves for both
} wf_fix;

typedef struct wf_finding {
  wf_rule rule;
  wf_status status;
  const char *message;  // the whole sentence, without the "warpfence: " prefix
  const char *variable; // may be null
  wf_party second;      // the later access, where the message points
  wf_party first;       // the earlier access
  const char *repair;   // what was inserted, such as "bar.sync 1, 128"; null for nothing
  wf_place repair_place;
  unsigned block[3];                   // the shape that the threads are numbered in, or zeros
  const wf_fix *fix;                   // may be null
  const char *no_fix;                  // why a repair has none, or null
  const struct wf_bank_picture *banks; // for a bank conflict; else null
} wf_finding;

// A stretch of the kernel, in steps from 0 to wf_footprint.steps. `end` is exclusive.
typedef struct wf_span {
  uint32_t begin, end;
} wf_span;

typedef struct wf_buffer {
  const char *name;
  uint64_t size, alignment, offset_before, offset_after;
  WF_VEC(wf_span) live;
} wf_buffer;

// A kernel's shared memory, before and after packing.
typedef struct wf_footprint {
  WF_VEC(wf_buffer) buffers;
  uint32_t steps;
  uint64_t bytes_before, bytes_after;
  unsigned blocks_before, blocks_after; // blocks per SM that shared memory and threads allow; 0 if unknown
  const char *dynamic_need;             // a formula for the dynamic bytes, or null
} wf_footprint;

// What a verdict of `clean` or `repaired` rests on.
typedef enum wf_assurance { WF_ASSURANCE_NONE, WF_ASSURANCE_SAMPLED, WF_ASSURANCE_PROVED } wf_assurance;

typedef enum wf_launch_origin {
  WF_ORIGIN_STATED, // WARPFENCE_BLOCK, -warpfence-block or reqntid
  WF_ORIGIN_LAUNCH, // a launch in the file
  WF_ORIGIN_BOUNDS, // the largest block that the launch bounds allow
  WF_ORIGIN_GUESS,
} wf_launch_origin;

// A shape that the kernel was checked in.
typedef struct wf_checked_launch {
  unsigned block[3], cluster[3];
  wf_launch_origin origin;
  wf_place place; // of a launch in the file
} wf_checked_launch;

// A barrier of the user's, or a wait that takes other threads.
typedef struct wf_meeting {
  wf_place place;
  bool is_proved; // every thread that it needs comes, by each way there
} wf_meeting;

typedef struct wf_outcome {
  LLVMValueRef kernel;
  const char *symbol, *name; // mangled and readable
  wf_place place;
  bool skipped;  // at the user's request
  bool is_empty; // it has no effect, so there was nothing to check
  WF_VEC(wf_finding) findings;
  wf_footprint footprint;
  const char *unproved; // why a proof failed, or null
  bool is_proved;       // no race in shared memory, for all arguments and data, in `launches`
  WF_VEC(wf_checked_launch) launches;
  bool lists_meetings;
  WF_VEC(wf_meeting) meetings;
} wf_outcome;

typedef WF_VEC(wf_outcome) wf_outcomes;

// The place itself, or the call that leads to it from the user's own code.
const wf_place *wf_users_place(const wf_place *place);

// The worst status among the findings: unsafe, then incomplete, then repaired.
wf_verdict wf_outcome_verdict(const wf_outcome *outcome);
wf_assurance wf_outcome_assurance(const wf_outcome *outcome);
const char *wf_verdict_name(wf_verdict verdict);
// A stable identifier such as "read-after-write", and a sentence that explains it.
const char *wf_rule_name(wf_rule rule);
const char *wf_rule_summary(wf_rule rule);

#endif
