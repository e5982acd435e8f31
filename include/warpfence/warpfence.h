// Everything that warpfence offers to CUDA source.
#ifndef WARPFENCE_WARPFENCE_H
#define WARPFENCE_WARPFENCE_H

#include <warpfence/controls.h>
#include <warpfence/workspace.h>

#endif
