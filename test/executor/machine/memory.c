#include "machine/memory.h"

#include "machine/faults.h"

#include <inttypes.h>
#include <string.h>

enum { PAGE_BYTES = 256, SHARED_GAP = 1024, RESERVED_BYTES = 1024, OFFSET_MASK = (1 << EX_RANK_SHIFT) - 1 };

ex_region *ex_new_region(ex_machine *machine, ex_region description) {
  ex_region *region = EX_TAKE(&machine->pool, ex_region, 1);
  *region = description;
  if (!region->bytes)
    region->bytes = memset(ex_take(&machine->pool, region->size), ex_garbage(machine), region->size);
  region->pages = EX_TAKE(&machine->pool, ex_cell *, (region->size / PAGE_BYTES) + 1);
  return region;
}

ex_cell *ex_cell_at(ex_machine *machine, ex_region *region, uint32_t offset) {
  ex_cell **page = &region->pages[offset / PAGE_BYTES];
  if (!*page) *page = EX_TAKE(&machine->pool, ex_cell, PAGE_BYTES / 4);
  return &(*page)[offset % PAGE_BYTES / 4];
}

uint64_t ex_global_address(uint32_t region) { return (uint64_t)(region + 1) << 32; }

// A variable gets its declared alignment and no more.
static uint32_t place(ex_thread *thread, uint32_t key, ex_variable variable) {
  ex_machine *machine = thread->machine;
  if (!machine->shared_addresses[key]) {
    const ex_slot last = machine->slots.size ? machine->slots.items[machine->slots.size - 1] : (ex_slot){0};
    const uint64_t start = ex_round_up(last.address + last.size + SHARED_GAP, 2ULL * variable.alignment);
    machine->shared_addresses[key] = (uint32_t)start + variable.alignment;
    EX_APPEND(&machine->pool, machine->slots,
              (ex_slot){variable.name, machine->shared_addresses[key], variable.size});
  }
  return (uint32_t)ex_in_block(machine->shared_addresses[key], thread->block->rank);
}

static ex_variable dynamic_memory(const ex_machine *machine, const char *name) {
  ex_variable dynamic = {.name = name, .size = machine->launch->dynamic_bytes, .alignment = 16};
  for (uint32_t i = 0; i < machine->program->shared.size; ++i) {
    const ex_variable *other = &machine->program->shared.items[i];
    if (other->is_extern && other->alignment > dynamic.alignment) dynamic.alignment = other->alignment;
  }
  return dynamic;
}

uint32_t ex_shared_address(ex_thread *thread, uint32_t variable) {
  const ex_program *program = thread->machine->program;
  const ex_variable *declared = &program->shared.items[variable];
  if (!declared->is_extern) return place(thread, variable, *declared);
  return place(thread, program->shared.size, dynamic_memory(thread->machine, declared->name));
}

uint32_t ex_reserved_address(ex_thread *thread) {
  const ex_variable reserved = {.name = "reserved", .size = RESERVED_BYTES, .alignment = 16};
  return place(thread, thread->machine->program->shared.size + 1, reserved) + (RESERVED_BYTES / 2);
}

uint64_t ex_in_block(uint64_t address, uint32_t rank) {
  return (address & ~(0xFFULL << EX_RANK_SHIFT)) | (uint64_t)(rank & 0xFF) << EX_RANK_SHIFT;
}

ex_space ex_space_of(uint64_t generic_address) {
  const uint64_t window = generic_address & (0xFFULL << 56);
  if (window == EX_SHARED_WINDOW) return EX_SHARED_CLUSTER;
  return window == EX_LOCAL_WINDOW ? EX_LOCAL : EX_GLOBAL;
}

static ex_span within(ex_thread *thread, ex_region *region, uint32_t offset, uint32_t size) {
  if ((uint64_t)offset + size > region->size)
    ex_stop(thread, EX_BOUNDS, "accesses %u bytes at offset %d of '%s', which has %u", size, (int32_t)offset,
            region->name, region->size);
  return (ex_span){region, offset, size, region->bytes + offset};
}

static ex_span locate_shared(ex_thread *thread, uint32_t address, uint32_t size, bool may_be_remote) {
  ex_machine *machine = thread->machine;
  const uint32_t rank = address >> EX_RANK_SHIFT, offset = address & OFFSET_MASK;
  if (!machine->slots.size || rank >= thread->block->cluster->size ||
      (rank != thread->block->rank && !may_be_remote))
    ex_stop(thread, EX_BOUNDS, "0x%x is no shared address that it can reach", address);
  uint32_t index = machine->slots.size - 1;
  while (index && machine->slots.items[index].address - (SHARED_GAP / 2) > offset) --index;
  const ex_slot *slot = &machine->slots.items[index];
  ex_block *owner = &thread->block->cluster->blocks[rank];
  if (!owner->shared[index])
    owner->shared[index] = ex_new_region(
        machine, (ex_region){.name = slot->name, .space = EX_SHARED, .owner = owner, .size = slot->size});
  return within(thread, owner->shared[index], offset - slot->address, size);
}

static ex_span locate_global(ex_thread *thread, uint64_t address, uint32_t size) {
  const uint64_t index = ((address + (1ULL << 31)) >> 32) - 1;
  if (index >= thread->machine->globals.size)
    ex_stop(thread, EX_BOUNDS, "0x%" PRIx64 " is no global address", address);
  return within(thread, thread->machine->globals.items[index], (uint32_t)address, size);
}

ex_span ex_locate(ex_thread *thread, ex_space space, uint64_t address, uint32_t size, uint32_t alignment) {
  if (space == EX_GENERIC) space = ex_space_of(address);
  if (!size || address % alignment)
    ex_stop(thread, EX_BOUNDS, "accesses %u bytes at 0x%" PRIx64 ", which is not aligned to %u", size,
            address, alignment);
  if (space == EX_GLOBAL) return locate_global(thread, address, size);
  const uint32_t offset = (uint32_t)address;
  if (space != EX_LOCAL) return locate_shared(thread, offset, size, space == EX_SHARED_CLUSTER);
  if ((uint64_t)offset + size > thread->stack.size)
    ex_stop(thread, EX_BOUNDS, "accesses memory outside its stack");
  return (ex_span){NULL, offset, size, thread->stack.items + offset};
}
