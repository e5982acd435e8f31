// Address spaces, and the regions behind them. Each variable and buffer is a region of its own, with a gap
// around it, so that an access just outside one hits nothing.
#ifndef EX_MACHINE_MEMORY_H
#define EX_MACHINE_MEMORY_H

#include "machine/state.h"

// A generic address is a window plus the address in that space. A shared address holds its block's rank.
#define EX_SHARED_WINDOW (1ULL << 56)
#define EX_LOCAL_WINDOW (2ULL << 56)
#define EX_CODE_WINDOW (3ULL << 56)
enum { EX_RANK_SHIFT = 24, EX_UNINITIALISED = 0xA5 };

// What the last strong store to a word released.
typedef struct ex_flag {
  ex_knowledge news[EX_SCOPE_COUNT]; // by the reader's distance from `block`
  const ex_block *block;
} ex_flag;

// The history of one 4-byte word.
typedef struct ex_cell {
  ex_accesses writes, reads;
  ex_flag *flag;
  ex_mbarrier *mbarrier;
} ex_cell;

struct ex_region {
  const char *name;
  ex_space space;
  ex_block *owner; // of shared and tensor memory
  uint32_t size;
  uint8_t *bytes;
  ex_cell **pages;
};

typedef struct ex_span {
  ex_region *region; // null for a thread's own stack
  uint32_t offset, size;
  uint8_t *bytes;
} ex_span;

static inline uint8_t ex_garbage(const ex_machine *machine) {
  return machine->launch->other_garbage ? (uint8_t)~EX_UNINITIALISED : EX_UNINITIALISED;
}

// Without `bytes`, the region starts out uninitialised.
ex_region *ex_new_region(ex_machine *machine, ex_region description);
ex_cell *ex_cell_at(ex_machine *machine, ex_region *region, uint32_t offset);
uint64_t ex_global_address(uint32_t region);
uint32_t ex_shared_address(ex_thread *thread, uint32_t variable);
// The end of the area that the toolkit keeps for cooperative groups.
uint32_t ex_reserved_address(ex_thread *thread);
// The same place in another block of the cluster.
uint64_t ex_in_block(uint64_t address, uint32_t rank);
ex_space ex_space_of(uint64_t generic_address);
// Stops the run unless the bytes lie in one region and are aligned.
ex_span ex_locate(ex_thread *thread, ex_space space, uint64_t address, uint32_t size, uint32_t alignment);

#endif
