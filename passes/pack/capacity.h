// How much shared memory each architecture has, and how many blocks that lets an SM hold.
#ifndef WF_PACK_CAPACITY_H
#define WF_PACK_CAPACITY_H

#include <llvm-c/Types.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct wf_capacity {
  const char *name;      // such as "sm_90a"
  unsigned architecture; // such as 90; zero when the kernel names none
  bool known;            // whether the figures below are filled in
  uint64_t static_bytes, sm_bytes, reserved_bytes, unit_bytes;
  unsigned sm_threads, sm_blocks;
} wf_capacity;

wf_capacity wf_capacity_of(LLVMValueRef kernel);
// Blocks per SM that shared memory and threads allow. Zero if the capacity or `threads` is unknown.
unsigned wf_resident_blocks(const wf_capacity *capacity, uint64_t bytes, unsigned threads);

#endif
