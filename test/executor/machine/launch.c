// Builds the grid and its global memory, and runs it.
#include "machine/launch.h"

#include "machine/threads.h"
#include "machine/values.h"

#include <stdio.h>
#include <string.h>

// A vector clock has an entry for each thread.
enum { MOST_THREADS = 1 << 15, MOST_THREADS_PER_BLOCK = 1024, MOST_BLOCKS_PER_CLUSTER = 16 };

static uint64_t volume(const uint32_t extent[3]) { return (uint64_t)extent[0] * extent[1] * extent[2]; }

static void check_shape(const ex_launch *launch) {
  const uint64_t bound = launch->kernel->max_threads ? launch->kernel->max_threads : MOST_THREADS_PER_BLOCK;
  if (volume(launch->block) > bound)
    ex_give_up("a block of this kernel has at most %u threads", (unsigned)bound);
  if (volume(launch->grid) > MOST_THREADS / volume(launch->block))
    ex_give_up("a grid has at most %d threads", MOST_THREADS);
  if (volume(launch->cluster) > MOST_BLOCKS_PER_CLUSTER)
    ex_give_up("a cluster has at most %d blocks", MOST_BLOCKS_PER_CLUSTER);
  for (int axis = 0; axis < 3; ++axis)
    if (launch->grid[axis] % launch->cluster[axis]) ex_give_up("the grid is not a whole number of clusters");
}

static void locate_block(const ex_launch *launch, ex_block *block, uint32_t cluster) {
  uint32_t rank = block->rank;
  for (int axis = 0; axis < 3; ++axis) {
    const uint32_t size = launch->cluster[axis], clusters = launch->grid[axis] / size;
    block->position[axis] = (cluster % clusters * size) + (rank % size);
    cluster /= clusters;
    rank /= size;
  }
  block->index =
      block->position[0] + (launch->grid[0] * (block->position[1] + (launch->grid[1] * block->position[2])));
}

static void build_block(ex_machine *machine, ex_block *block, uint32_t first_agent) {
  block->threads = machine->threads + first_agent;
  block->live = machine->block_size;
  block->warps = EX_TAKE(&machine->pool, ex_warp, (machine->block_size / EX_LANES) + 1);
  block->shared = EX_TAKE(&machine->pool, ex_region *, machine->program->shared.size + 2);
  for (uint32_t index = 0; index < machine->block_size; ++index) {
    ex_thread *thread = &block->threads[index];
    *thread = (ex_thread){.machine = machine,
                          .block = block,
                          .warp = &block->warps[index / EX_LANES],
                          .agent = first_agent + index,
                          .index = index,
                          .lane = index % EX_LANES,
                          .time = 1};
    thread->warp->threads = thread - thread->lane;
    thread->warp->live |= 1U << thread->lane;
    block->live_warps |= 1U << index / EX_LANES;
    ex_enter(thread, machine->launch->kernel);
    thread->now = thread->next;
  }
}

static void build_grid(ex_machine *machine) {
  const uint32_t blocks = (uint32_t)volume(machine->launch->grid),
                 size = (uint32_t)volume(machine->launch->cluster);
  machine->block_size = (uint32_t)volume(machine->launch->block);
  machine->thread_count = machine->next_agent = blocks * machine->block_size;
  machine->clocks = (ex_clocks){.pool = &machine->pool,
                                .agents = machine->thread_count + (blocks * EX_MBARRIERS_PER_BLOCK)};
  machine->threads = EX_TAKE(&machine->pool, ex_thread, machine->thread_count);
  machine->shared_addresses = EX_TAKE(&machine->pool, uint32_t, machine->program->shared.size + 2);
  for (uint32_t index = 0; index * size < blocks; ++index) {
    ex_cluster *cluster = EX_TAKE(&machine->pool, ex_cluster, 1);
    *cluster = (ex_cluster){
        .blocks = EX_TAKE(&machine->pool, ex_block, size), .size = size, .live = size * machine->block_size};
    for (uint32_t rank = 0; rank < size; ++rank) {
      ex_block *block = &cluster->blocks[rank];
      block->cluster = cluster;
      block->rank = rank;
      locate_block(machine->launch, block, index);
      build_block(machine, block, ((index * size) + rank) * machine->block_size);
    }
  }
}

static uint64_t add_global(ex_machine *machine, const char *name, void *bytes, uint32_t size) {
  ex_region *region =
      ex_new_region(machine, (ex_region){.name = name, .space = EX_GLOBAL, .size = size, .bytes = bytes});
  EX_APPEND(&machine->pool, machine->globals, region);
  return ex_global_address(machine->globals.size - 1);
}

static void add_variable(ex_machine *machine, const ex_variable *variable) {
  uint8_t *bytes = ex_take(&machine->pool, variable->size + 1);
  for (size_t i = 0; i < variable->initial.size && (i + 1) * variable->element_size <= variable->size; ++i) {
    const uint64_t value = ex_value(machine->threads, &variable->initial.items[i]);
    memcpy(bytes + (i * variable->element_size), &value, variable->element_size);
  }
  add_global(machine, variable->name, bytes, variable->size);
}

static void pass_argument(ex_machine *machine, uint32_t position) {
  const ex_argument *argument = &machine->launch->arguments.items[position];
  const ex_operand *parameter = &machine->launch->kernel->parameters.items[position];
  uint64_t value = argument->scalar;
  if (argument->words) {
    enum { NAME_BYTES = 24 };
    char *name = ex_take(&machine->pool, NAME_BYTES);
    snprintf(name, NAME_BYTES, "argument %u", position);
    value = add_global(machine, name, argument->words, 4 * argument->count);
  }
  for (uint32_t i = 0; i < machine->thread_count; ++i)
    memcpy(machine->threads[i].stack.items + parameter->index, &value,
           parameter->size < 8 ? parameter->size : 8);
}

static void run_until_stopped(ex_machine *machine) {
  if (setjmp(machine->stop)) return;
  build_grid(machine);
  for (uint32_t i = 0; i < machine->program->globals.size; ++i)
    add_variable(machine, &machine->program->globals.items[i]);
  for (uint32_t i = 0; i < machine->launch->arguments.size; ++i) pass_argument(machine, i);
  ex_schedule_threads(machine);
}

ex_result ex_run(const ex_program *program, const ex_launch *launch) {
  check_shape(launch);
  ex_machine machine = {.program = program, .launch = launch};
  run_until_stopped(&machine);
  for (uint32_t i = 0; i < machine.thread_count; ++i)
    for (int tally = 0; tally < EX_TALLY_COUNT; ++tally)
      if (machine.threads[i].tallies[tally] > machine.result.tallies[tally])
        machine.result.tallies[tally] = machine.threads[i].tallies[tally];
  ex_drain(&machine.pool);
  return machine.result;
}
