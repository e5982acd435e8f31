#include "machine/trace.h"

#include "support/math.h"

static uint32_t depth_of(const wf_iteration *iteration) { return iteration ? iteration->loop->depth : 0; }

const wf_loop *wf_carrying_loop(const wf_iteration *a, const wf_iteration *b, int *order) {
  const wf_loop *carrier = NULL;
  *order = 0;
  while (a != b) {
    uint32_t depth_a = depth_of(a), depth_b = depth_of(b);
    if (a && b && a->loop == b->loop && a->count != b->count) {
      carrier = a->loop;
      *order = (int)(a->count - b->count);
    }
    if (a && depth_a >= depth_b) a = a->outer;
    if (b && depth_b >= depth_a) b = b->outer;
  }
  return carrier;
}

int wf_compare_moments(wf_moment a, wf_moment b) {
  int order = 0;
  if (wf_carrying_loop(a.iteration, b.iteration, &order)) return order;
  if (a.op->order != b.op->order || a.op == b.op) return WF_COMPARE(a.op->order, b.op->order);
  return WF_COMPARE(wf_index_in_block(a.op), wf_index_in_block(b.op));
}

const char *wf_thread_name(wf_arena *arena, const wf_launch *launch, uint32_t thread) {
  uint32_t stride = wf_block_stride(launch), local = thread % stride;
  const unsigned *shape = launch->block;
  unsigned x = wf_coordinate(shape, local, 0), y = wf_coordinate(shape, local, 1),
           z = wf_coordinate(shape, local, 2);
  const char *name = shape[2] > 1   ? wf_format(arena, "thread (%u,%u,%u)", x, y, z)
                     : shape[1] > 1 ? wf_format(arena, "thread (%u,%u)", x, y)
                                    : wf_format(arena, "thread %u", x);
  return wf_volume(launch->blocks) > 1 ? wf_format(arena, "%s of block %u", name, thread / stride) : name;
}

const wf_notes *wf_notes_of(const wf_trace *trace, unsigned log, uint32_t thread) {
  static const wf_notes NONE;
  return trace->logs[log] ? &trace->logs[log][thread] : &NONE;
}

static uint32_t count_until(const wf_notes *notes, uint32_t time) {
  uint32_t low = 0, high = notes->count;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (notes->at[middle].time <= time)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

const wf_note *wf_note_after(const wf_notes *notes, uint32_t time) {
  uint32_t index = count_until(notes, time);
  return index < notes->count ? &notes->at[index] : NULL;
}

const wf_note *wf_note_before(const wf_notes *notes, uint32_t time) {
  uint32_t index = time ? count_until(notes, time - 1) : 0;
  return index ? &notes->at[index - 1] : NULL;
}
