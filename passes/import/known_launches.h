// What the launches in the file fix for a kernel.
#ifndef WF_IMPORT_KNOWN_LAUNCHES_H
#define WF_IMPORT_KNOWN_LAUNCHES_H

#include "ir/program.h"

// Drops the launches that the kernel's own annotations rule out, turns the rest into facts if there can be no
// others, and marks the arguments that they all fix.
void wf_adopt_known_launches(wf_program *program);

// What the launch passes for an argument that is marked as fixed.
const wf_known_argument *wf_known_argument_of(const wf_program *program, const wf_known_launch *launch,
                                              const wf_op *argument);

#endif
