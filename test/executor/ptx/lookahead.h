// Questions about the instructions that follow a load, for the two rules that turn on how its result is used.
// Both read on in the order of the text, so `load` must lie in its function's code.
#ifndef EX_PTX_LOOKAHEAD_H
#define EX_PTX_LOOKAHEAD_H

#include "ptx/program.h"

// The loaded value is compared before the next branch.
bool ex_decides_branch(const ex_instruction *load);
// Every loaded register is read before the next synchronisation or tensor-memory instruction.
bool ex_is_consumed_at_once(const ex_instruction *load);

#endif
