// What the user asked for. The plugin fills it in from the command line.
#ifndef WF_SUPPORT_OPTIONS_H
#define WF_SUPPORT_OPTIONS_H

#include <stdbool.h>

typedef enum wf_mode { WF_MODE_FIX, WF_MODE_CHECK, WF_MODE_OFF } wf_mode;
typedef enum wf_layout_mode { WF_LAYOUT_AUTO, WF_LAYOUT_ALWAYS, WF_LAYOUT_OFF } wf_layout_mode;

// The jobs that `opt` can run singly.
typedef enum wf_job {
  WF_JOB_BARRIERS = 1 << 0,
  WF_JOB_FENCES = 1 << 1,
  WF_JOB_TMEM = 1 << 2,
  WF_JOB_CLUSTER = 1 << 3,
  WF_JOB_LAYOUT = 1 << 4,
  WF_JOB_ALL = (1 << 5) - 1,
} wf_job;

typedef struct wf_options {
  wf_mode mode;
  wf_layout_mode layout;
  unsigned jobs; // of wf_job
  bool strict;
  bool print;                // print<warpfence>: describe each kernel and change nothing
  bool dump;                 // write out each kernel's program
  unsigned block[3];         // zero when not stated
  const char *report_folder; // null for no report
} wf_options;

static inline bool wf_may_edit(const wf_options *options) {
  return options->mode == WF_MODE_FIX && !options->print;
}

#endif
