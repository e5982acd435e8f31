// Growable arrays in an arena. A zeroed struct is an empty vector.
#ifndef WF_SUPPORT_VEC_H
#define WF_SUPPORT_VEC_H

#include "support/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define WF_VEC(type)                                                                                         \
  struct {                                                                                                   \
    type *at; /* NOLINT(bugprone-macro-parentheses) */                                                       \
    uint32_t count, capacity;                                                                                \
  }

static inline void *wf_vec_grow(wf_arena *arena, void *items, uint32_t count, uint32_t *capacity,
                                size_t size) {
  if (count < *capacity) return items;
  *capacity = count ? 2 * count : 4;
  void *grown = wf_alloc(arena, *capacity * size);
  return count ? memcpy(grown, items, count * size) : grown;
}

// Appends a value. Pointers into the vector do not survive it.
#define WF_PUSH(arena, vec, ...)                                                                             \
  do {                                                                                                       \
    __typeof__(*(vec).at) pushed_ = (__VA_ARGS__);                                                           \
    (vec).at = (__typeof__((vec).at))wf_vec_grow(arena, (void *)(vec).at, (vec).count, &(vec).capacity,      \
                                                 sizeof pushed_);                                            \
    (vec).at[(vec).count++] = pushed_;                                                                       \
  } while (0)

// Visits each element through a pointer. The body must not push to the same vector.
#define WF_EACH(item, vec)                                                                                   \
  for (__typeof__(&*(vec).at) item = (vec).at; (item) && (item) < (vec).at + (vec).count; ++(item))

#define WF_LAST(vec) ((vec).at[(vec).count - 1])

#define WF_SORT(vec, compare)                                                                                \
  do {                                                                                                       \
    if ((vec).count > 1) qsort((void *)(vec).at, (vec).count, sizeof(__typeof__(*(vec).at)), compare);       \
  } while (0)

#define WF_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#endif
