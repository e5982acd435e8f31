// What a kernel's index arithmetic says about the launches that it is meant for.
#ifndef WF_SAMPLE_HINTS_H
#define WF_SAMPLE_HINTS_H

#include "analysis/slice.h"

typedef struct wf_hints {
  unsigned limits[3]; // of the block
  bool may_fold;      // it reads the row, and its stores would suit several
  bool powers_of_two; // an argument serves as a mask, a divisor or the end of a doubling loop
  unsigned ring;      // the most buffers that a loop counter picks one of, or zero
} wf_hints;

wf_hints wf_find_hints(const wf_slice *slice);

#endif
