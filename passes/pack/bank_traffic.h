// What the warps of one launch ask of the banks, for each shared object.
#ifndef WF_PACK_BANK_TRAFFIC_H
#define WF_PACK_BANK_TRAFFIC_H

#include "analysis/slice.h"
#include "ir/outcome.h"
#include "machine/trace.h"
#include "pack/bank_passes.h"

enum {
  WF_FIRST_ADDRESS = INT32_MAX, // as a distance
  WF_MAX_SPLIT_BYTES =
      256, // a longer copy or fill is a bulk access
           // LLVM unrolls most innermost loops up to these sizes, which are before any optimisation.
  WF_MAX_UNROLLED_TRIPS = 32,
  WF_MAX_UNROLLED_INSTRUCTIONS = 1024,
};

// Neighbouring accesses of one warp that a compiler may merge into one vector, or a lone access.
typedef struct wf_bank_request {
  wf_warp_access access; // the first of them
  uint32_t span;         // the bytes of them all
  bool will_merge;       // the compiler is sure to merge them, given the alignment
  bool is_guessed;       // how the lanes are spread depends on arguments or data that the sample made up
  bool is_hoisted;       // its address is the same in every iteration of its loop
  // From the address that the same lanes had before in straight-line code, in bytes. Zero if they have had
  // this one.
  uint32_t distance;
  double weight; // how many requests of a run it stands for
  wf_place place;
} wf_bank_request;

typedef struct wf_bank_traffic {
  WF_VEC(wf_bank_request) requests; // a fair sample
  unsigned grain;                   // the widest access that the source itself makes
  bool is_misaligned;               // some access is, if the object starts at a multiple of its width
} wf_bank_traffic;

typedef struct wf_kernel_traffic {
  wf_bank_traffic *objects; // by id; null if no object has conflicts worth a closer look
  unsigned threads;         // of a block
  double least_passes;      // of all objects, with no conflicts
} wf_kernel_traffic;

// Whether it is worth changing an object to save so many of its passes.
bool wf_is_clear_gain(double saved, double object_passes, double kernel_passes);

// The trace is of a launch that ran to its end. The result is kept in `arena`.
wf_kernel_traffic wf_measure_traffic(wf_arena *arena, const wf_slice *slice, const wf_trace *trace);

#endif
