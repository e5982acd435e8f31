// PTX's special registers.
#ifndef WF_IMPORT_PTX_SPECIAL_REGISTERS_H
#define WF_IMPORT_PTX_SPECIAL_REGISTERS_H

#include "ir/builder.h"

// The value of the register with an instruction-style name such as ".tid.x.", or null if it may be anything.
wf_op *wf_lower_special_register(wf_builder *builder, const char *name);

#endif
