// A repair's operations as a person would type them. The text needs no header but CUDA's own.
#ifndef WF_REPORT_CUDA_TEXT_H
#define WF_REPORT_CUDA_TEXT_H

#include "ir/program.h"

// One statement, with its semicolon, or null for an operation that has none. With `splits`, the threads meet
// from several such statements.
const char *wf_cuda_statement(wf_arena *arena, const wf_op *op, bool splits);

#endif
