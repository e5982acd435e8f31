// What the source says about how a kernel is launched: its bounds, its annotations and the launches in its
// file.
#ifndef WF_IR_LAUNCH_FACTS_H
#define WF_IR_LAUNCH_FACTS_H

#include "support/vec.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum wf_argument_kind {
  WF_ARGUMENT_CONSTANT,   // it is `value`
  WF_ARGUMENT_BLOCK_SIZE, // it equals the block's extent along axis `value`
} wf_argument_kind;

// A scalar parameter that a launch fixes.
typedef struct wf_known_argument {
  unsigned index; // among the kernel's parameters in IR
  wf_argument_kind kind;
  uint64_t value; // the bits, for a floating-point one
} wf_known_argument;

// One launch in the file being compiled. An extent that is no constant is zero.
typedef struct wf_known_launch {
  unsigned block[3], grid[3], cluster[3];
  bool has_dynamic_bytes;
  bool has_even_size; // the host's code takes one of the arguments to divide evenly
  uint64_t dynamic_bytes;
  WF_VEC(wf_known_argument) arguments;
  const char *file; // null if only system headers lead to it
  unsigned line;
} wf_known_launch;

typedef struct wf_annotations {
  bool skip;
  unsigned block[3];     // the exact shape, or zeros
  unsigned max_threads;  // from launch bounds, or zero
  unsigned cluster[3];   // the declared shape, or zeros
  unsigned architecture; // 90 for sm_90a
  const char *invalid;   // why an annotation cannot be right, or null
  WF_VEC(wf_known_launch) launches;
  bool has_no_other_launch; // no other file can launch the kernel, so `launches` are facts
} wf_annotations;

#endif
