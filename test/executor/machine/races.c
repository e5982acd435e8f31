// Each word keeps the reads and writes that no later access has superseded. A new access must know of the end
// of every one that it conflicts with.
#include "machine/races.h"

#include "machine/faults.h"
#include "machine/order.h"

#include <string.h>

static bool is_tensor_core_task(const ex_task *task) { return task && task->kind >= EX_TASK_TMEM_MMA; }
static bool uses_async_proxy(const ex_access *access) {
  return access->task && access->task->kind != EX_TASK_PLAIN;
}

// The pairs that the tensor core runs in the order of their issue.
static bool are_pipelined(const ex_task *first, const ex_task *second, bool strict) {
  if (!is_tensor_core_task(first) || !is_tensor_core_task(second)) return false;
  if (first->kind != EX_TASK_TMEM_MMA) return second->kind == EX_TASK_TMEM_MMA;
  if (second->kind == EX_TASK_TMEM_MMA) return first->accumulator == second->accumulator;
  return second->kind == EX_TASK_TMEM_SHIFT || !strict;
}

static bool has_ended(const ex_thread *thread, const ex_access *earlier) {
  if (!earlier->task) return ex_knows(thread, (ex_moment){earlier->thread->agent, earlier->time});
  for (uint32_t i = 0; i < earlier->task->done.size; ++i)
    if (ex_knows(thread, earlier->task->done.items[i])) return true;
  return false;
}

static bool is_ordered_in_tensor_memory(const ex_access *earlier, const ex_access *later) {
  const ex_thread *thread = later->thread;
  const bool strict = thread->machine->launch->strict;
  if (!earlier->task) return has_ended(thread, earlier);
  if (are_pipelined(earlier->task, later->task, strict))
    return ex_knows_executed(thread, (ex_moment){earlier->thread->agent, earlier->time});
  // With both tcgen05 fences, even a relaxed signal will do.
  if (ex_clock_knows_any(thread->after_tmem_fence, earlier->task->fenced)) return true;
  const bool crosses = is_tensor_core_task(earlier->task) || earlier->thread->warp != thread->warp;
  return has_ended(thread, earlier) && !(strict && crosses && later->task);
}

static bool is_ordered(const ex_region *region, const ex_access *earlier, const ex_access *later) {
  if (later->task && later->task == earlier->task) return true;
  if (region->space == EX_TENSOR) return is_ordered_in_tensor_memory(earlier, later);
  return has_ended(later->thread, earlier);
}

static bool is_benign(const ex_access *earlier, const ex_access *later) {
  const ex_scope distance = ex_distance(earlier->thread->block, later->thread->block);
  if (earlier->strong && later->strong && earlier->scope >= distance && later->scope >= distance) return true;
  if (!earlier->writes || !later->writes || earlier->task || later->task) return false;
  for (unsigned byte = 0; byte < 4; ++byte)
    if ((earlier->bytes & later->bytes) >> byte & 1 && (earlier->value ^ later->value) >> 8 * byte & 0xFF)
      return false;
  return true;
}

static bool lacks_proxy_fence(const ex_region *region, const ex_access *earlier, const ex_access *later) {
  if (!uses_async_proxy(later) || uses_async_proxy(earlier) || region->space == EX_TENSOR) return false;
  const ex_machine *machine = later->thread->machine;
  // Experts leave the fence out after a read, and after a cp.async that an mbarrier tracks.
  const bool tracked = earlier->task && earlier->task->done.items[0].agent >= machine->thread_count;
  if (!machine->launch->strict && (!earlier->writes || tracked)) return false;
  const ex_view view = region->space == EX_SHARED ? EX_PROXIED_SHARED : EX_PROXIED_GLOBAL;
  return !ex_has_ended(later->thread->knows.views[view], earlier);
}

static ex_status kind_of_conflict(const ex_region *region, const ex_cell *cell, const ex_access *earlier) {
  if (region->space == EX_TENSOR) return EX_TMEM;
  if (cell->mbarrier) return EX_MBARRIER;
  return earlier->task && !earlier->task->done.size ? EX_ASYNC : EX_RACE;
}

// The bytes of `earlier` need no more watching once an access that is no more tolerant has followed it.
static void supersede(ex_access *earlier, const ex_access *later) {
  if (earlier->strong || !later->strong) earlier->bytes &= (uint8_t)~later->bytes;
}

static void drop_superseded(ex_accesses *list) {
  uint32_t kept = 0;
  for (uint32_t i = 0; i < list->size; ++i)
    if (list->items[i].bytes) list->items[kept++] = list->items[i];
  list->size = kept;
}

static void check_against(ex_thread *thread, ex_span word, ex_accesses *list, const ex_access *later) {
  for (uint32_t i = 0; i < list->size; ++i) {
    ex_access *earlier = &list->items[i];
    if (!(earlier->bytes & later->bytes)) continue;
    ex_status status = EX_CLEAN;
    const char *problem = "with no order after";
    if (later->noncoherent) {
      status = EX_RACE;
      problem = "through the read-only cache, after";
    } else if (!is_ordered(word.region, earlier, later)) {
      if (is_benign(earlier, later)) continue;
      status = kind_of_conflict(word.region, ex_cell_at(thread->machine, word.region, word.offset), earlier);
    } else if (lacks_proxy_fence(word.region, earlier, later)) {
      status = EX_PROXY;
      problem = "with no proxy fence after";
    }
    if (status != EX_CLEAN)
      ex_fault(thread, status, earlier, "%s '%s'+%u %s the %s by", later->writes ? "writes" : "reads",
               word.region->name, word.offset, problem, earlier->writes ? "write" : "read");
    if (later->writes) supersede(earlier, later);
  }
  if (later->writes) drop_superseded(list);
}

// Reads are thinned out only when their list is full, which keeps a broadcast linear in its readers.
static void add_read(ex_machine *machine, ex_region *region, ex_accesses *reads, const ex_access *read) {
  if (reads->size == reads->room) {
    for (uint32_t i = 0; i < reads->size; ++i)
      if ((!read->task || reads->items[i].task) && is_ordered(region, &reads->items[i], read))
        supersede(&reads->items[i], read);
    drop_superseded(reads);
    EX_RESERVE(&machine->pool, *reads, reads->size + (reads->size / 2));
  }
  EX_APPEND(&machine->pool, *reads, *read);
}

static bool knows_has_started(const ex_thread *thread, const ex_block *peer) {
  for (uint32_t i = 0; i < thread->machine->block_size; ++i)
    if (ex_knows_executed(thread, (ex_moment){peer->threads[i].agent, 1})) return true;
  return false;
}

static void check_owner_is_alive(ex_thread *thread, const ex_region *region, const ex_access *access) {
  ex_block *owner = region->owner;
  const bool remote = owner && owner != thread->block && !access->frees;
  if (remote && !knows_has_started(thread, owner))
    ex_fault(thread, EX_DSMEM, NULL, "accesses '%s' of block %u, which may not have started", region->name,
             owner->index);
  if (remote && !owner->live)
    ex_fault(thread, EX_DSMEM, NULL, "accesses '%s' of block %u, which has exited", region->name,
             owner->index);
  if (remote || (owner && region->space == EX_SHARED && uses_async_proxy(access)))
    EX_APPEND(&thread->machine->pool, owner->must_end_first, *access);
}

static ex_access made_now(const ex_thread *thread, ex_access how) {
  how.thread = thread;
  how.instruction = thread->now;
  how.time = thread->time;
  return how;
}

static void touch_word(ex_thread *thread, ex_span word, const ex_access *access) {
  ex_cell *cell = ex_cell_at(thread->machine, word.region, word.offset);
  if (cell->mbarrier && cell->mbarrier->valid)
    ex_fault(thread, EX_MBARRIER, NULL, "uses '%s'+%u, which holds a valid mbarrier", word.region->name,
             word.offset);
  check_against(thread, word, &cell->writes, access);
  if (!access->writes) {
    add_read(thread->machine, word.region, &cell->reads, access);
    return;
  }
  check_against(thread, word, &cell->reads, access);
  EX_APPEND(&thread->machine->pool, cell->writes, *access);
  if (!access->strong) cell->flag = NULL;
}

static void touch(ex_thread *thread, ex_span span, ex_access how, const uint8_t *data) {
  ex_access access = made_now(thread, how);
  check_owner_is_alive(thread, span.region, &access);
  for (uint32_t done = 0; done < span.size;) {
    const uint32_t offset = span.offset + done, skip = offset % 4;
    const uint32_t size = span.size - done < 4 - skip ? span.size - done : 4 - skip;
    access.bytes = (uint8_t)(((1U << size) - 1) << skip);
    memcpy((uint8_t *)&access.value + skip, data + done, size);
    touch_word(thread, (ex_span){span.region, offset, size, NULL}, &access);
    done += size;
  }
}

void ex_load(ex_thread *thread, ex_span span, ex_access how, void *data) {
  if (span.region) touch(thread, span, how, span.bytes);
  memcpy(data, span.bytes, span.size);
}

void ex_store(ex_thread *thread, ex_span span, ex_access how, const void *data) {
  how.writes = true;
  if (span.region) {
    touch(thread, span, how, data);
    thread->machine->progressed |= memcmp(span.bytes, data, span.size) != 0;
  }
  memmove(span.bytes, data, span.size);
}

void ex_note_signal(ex_thread *thread, ex_span span, ex_task *task) {
  const ex_access access = made_now(thread, (ex_access){.task = task, .bytes = 0xF});
  check_owner_is_alive(thread, span.region, &access);
  add_read(thread->machine, span.region, &ex_cell_at(thread->machine, span.region, span.offset)->reads,
           &access);
}

void ex_check_block_exit(ex_thread *thread) {
  const ex_block *block = thread->block;
  for (uint32_t i = 0; i < block->must_end_first.size; ++i) {
    const ex_access *access = &block->must_end_first.items[i];
    if (ex_has_ended(block->at_exit.views[EX_ORDERED], access)) continue;
    // A relaxed signal shows that a read or an arrival is over, but a store may still be on its way.
    if (!access->writes && ex_has_ended(block->at_exit.views[EX_EXECUTED], access)) continue;
    ex_fault(thread, access->thread->block == block ? EX_ASYNC : EX_DSMEM, access,
             "its block exits with no order after the access by");
  }
}
