// launch.c as LLVM bitcode. The build generates the definitions.
#ifndef WF_DYNAMIC_RUNTIME_BITCODE_H
#define WF_DYNAMIC_RUNTIME_BITCODE_H

#include <stddef.h>

extern const unsigned char WF_LAUNCH_BITCODE[];
extern const size_t WF_LAUNCH_BITCODE_SIZE;

#endif
