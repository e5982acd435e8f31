#include "pack/capacity.h"

#include "ir/llvm.h"
#include "support/hardware.h"
#include "support/math.h"
#include "support/vec.h"

enum { KIB = 1024, PORTABLE_STATIC_KIB = 48 };

static const struct row {
  unsigned architecture, sm_kib, reserved_kib, unit_bytes, sm_threads, sm_blocks;
} ROWS[] = {
    {20, 48, 0, 128, 1536, 8},    {21, 48, 0, 128, 1536, 8},    {30, 48, 0, 256, 2048, 16},
    {32, 48, 0, 256, 2048, 16},   {35, 48, 0, 256, 2048, 16},   {37, 112, 0, 256, 2048, 16},
    {50, 64, 0, 256, 2048, 32},   {52, 96, 0, 256, 2048, 32},   {53, 64, 0, 256, 2048, 32},
    {60, 64, 0, 256, 2048, 32},   {61, 96, 0, 256, 2048, 32},   {62, 64, 0, 256, 2048, 32},
    {70, 96, 0, 256, 2048, 32},   {72, 96, 0, 256, 2048, 32},   {75, 64, 0, 256, 1024, 16},
    {80, 164, 1, 128, 2048, 32},  {86, 100, 1, 128, 1536, 16},  {87, 164, 1, 128, 1536, 16},
    {88, 100, 1, 128, 1536, 16},  {89, 100, 1, 128, 1536, 24},  {90, 228, 1, 128, 2048, 32},
    {100, 228, 1, 128, 2048, 32}, {101, 228, 1, 128, 1536, 24}, {103, 228, 1, 128, 2048, 32},
    {110, 228, 1, 128, 1536, 24}, {120, 100, 1, 128, 1536, 24}, {121, 100, 1, 128, 1536, 24},
};

wf_capacity wf_capacity_of(LLVMValueRef kernel) {
  wf_capacity capacity = {.name = wf_string_attribute(kernel, "target-cpu")};
  if (!capacity.name || !wf_starts_with(capacity.name, "sm_")) return capacity;
  char *suffix = NULL;
  capacity.architecture = (unsigned)strtoul(capacity.name + 3, &suffix, 10);
  for (const struct row *row = ROWS; row < ROWS + WF_COUNT_OF(ROWS); ++row) {
    if (row->architecture != capacity.architecture) continue;
    // Only code for exactly one architecture may declare all that a block can have.
    unsigned static_kib = *suffix == 'a' ? row->sm_kib - row->reserved_kib : PORTABLE_STATIC_KIB;
    capacity.known = true;
    capacity.static_bytes = (uint64_t)static_kib * KIB;
    capacity.sm_bytes = (uint64_t)row->sm_kib * KIB;
    capacity.reserved_bytes = (uint64_t)row->reserved_kib * KIB;
    capacity.unit_bytes = row->unit_bytes;
    capacity.sm_threads = row->sm_threads;
    capacity.sm_blocks = row->sm_blocks;
  }
  return capacity;
}

unsigned wf_resident_blocks(const wf_capacity *capacity, uint64_t bytes, unsigned threads) {
  if (!capacity->known || !threads) return 0;
  uint64_t blocks = WF_MIN(capacity->sm_blocks, capacity->sm_threads / wf_align_up(threads, WF_WARP_SIZE));
  uint64_t charged = wf_align_up(bytes + capacity->reserved_bytes, capacity->unit_bytes);
  return (unsigned)(charged ? WF_MIN(blocks, capacity->sm_bytes / charged) : blocks);
}
