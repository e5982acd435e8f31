// Which of the instructions that a repair can insert the kernel's target has. The others only ever follow an
// instruction of the user's that needs the same architecture and PTX version.
#ifndef WF_IR_TARGET_H
#define WF_IR_TARGET_H

#include "ir/llvm.h"
#include "ir/program.h"

#include <stdlib.h>

// `version` is 88 for PTX 8.8. A kernel that names none gets the first that has its architecture.
static inline bool wf_has_ptx_version(const wf_program *program, unsigned version,
                                      unsigned implying_architecture) {
  const char *features = wf_string_attribute(program->kernel, "target-features");
  unsigned long stated = 0;
  for (const char *at = features ? strstr(features, "+ptx") : NULL; at; at = strstr(at + 1, "+ptx")) {
    unsigned long number = strtoul(at + strlen("+ptx"), NULL, 10);
    if (number > stated) stated = number;
  }
  unsigned architecture = program->annotations.architecture;
  return stated ? stated >= version : !architecture || architecture >= implying_architecture;
}

static inline bool wf_has_warp_barrier(const wf_program *program) {
  return wf_has_ptx_version(program, 60, 70);
}

// Clusters came with PTX 7.8, and barrier.cluster.arrive.relaxed with 8.0.
static inline bool wf_has_relaxed_arrival(const wf_program *program) {
  return wf_has_ptx_version(program, 80, 100);
}

// mbarrier.try_wait
static inline bool wf_has_parity_wait(const wf_program *program) {
  return program->annotations.architecture >= 90 && wf_has_ptx_version(program, 80, 100);
}

#endif
