#include "detect/overlay.h"

#include "detect/detector.h"

typedef struct earlier {
  const wf_event *event;
  const wf_event *judged; // the last event that it was compared with
} earlier;

typedef WF_VEC(earlier) history;

// The shadow memory also takes two strong accesses to be in order, which holds only within one object.
static bool is_blurred(const wf_facts *facts, const wf_event *event) {
  unsigned depends = wf_depends(facts, event->address) | wf_control_of(facts, event->op);
  return depends & (WF_ON_INPUT | WF_ON_SHAPE) || event->flags & (WF_EVENT_STRONG | WF_EVENT_UNSIZED);
}

static bool overlap(const uint64_t *offsets, const wf_object *a, const wf_object *b) {
  return a != b && offsets[a->id] != WF_NOT_POOLED && offsets[a->id] < offsets[b->id] + b->size &&
         offsets[b->id] < offsets[a->id] + a->size;
}

// What orders one of two such events against a third also orders the one that is further from it.
static bool are_alike(const wf_event *a, const wf_event *b) {
  return wf_is_plain_access(a->op->code) && wf_is_plain_access(b->op->code) && a->owner == b->owner &&
         a->flags == b->flags && a->threads.count == b->threads.count &&
         !memcmp(a->threads.at, b->threads.at, a->threads.count * sizeof *a->threads.at);
}

static void remember(wf_judge *judge, wf_arena *arena, history *past, const wf_event *event) {
  judge->trace->steps += past->count;
  WF_EACH (old, *past) {
    if (old->event->op != event->op || !are_alike(old->event, event)) continue;
    *old = (earlier){event, NULL};
    return;
  }
  WF_PUSH(arena, *past, (earlier){event, NULL});
}

static void compare(wf_judge *judge, const history *past, const wf_event *event) {
  const wf_facts *facts = judge->rules->slice->facts;
  const bool blurred = is_blurred(facts, event);
  judge->trace->steps += past->count;
  WF_EACH (old, *past) {
    if (old->event->owner != event->owner || !(blurred || is_blurred(facts, old->event))) continue;
    if (old->judged && are_alike(old->judged, event)) continue;
    old->judged = event;
    wf_judge_pair(judge, (wf_touch){old->event, 0, old->event->threads.count},
                  (wf_touch){event, 0, event->threads.count}, true);
  }
}

void wf_judge_overlays(wf_judge *judge, const uint64_t *pool_offsets, uint64_t max_steps) {
  const wf_objects *objects = &judge->rules->slice->facts->program->objects;
  wf_arena arena = {0};
  history *pasts = WF_NEW_ARRAY(&arena, history, objects->count);
  WF_EACH (event, judge->trace->events) {
    if (pool_offsets[event->object->id] == WF_NOT_POOLED || judge->trace->steps > max_steps) continue;
    WF_EACH (other, *objects)
      if (overlap(pool_offsets, *other, event->object)) compare(judge, &pasts[(*other)->id], event);
    remember(judge, &arena, &pasts[event->object->id], event);
  }
  wf_arena_free(&arena);
}
