// Checks the invariants that every analysis relies on. A broken one is a fault of the plugin's.
#ifndef WF_IR_VERIFIER_H
#define WF_IR_VERIFIER_H

#include "ir/program.h"

// What is wrong with the program, or null.
const char *wf_verify_program(const wf_program *program);

#endif
