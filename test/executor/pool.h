// Memory that is released all at once, and lists that live in it.
#ifndef EX_POOL_H
#define EX_POOL_H

#include <stddef.h>
#include <stdint.h>

typedef struct ex_pool {
  struct ex_slab *newest;
} ex_pool;

// Zeroed and 8-aligned. Ends the program when memory runs out.
void *ex_take(ex_pool *pool, size_t bytes);
// A larger copy of `old`, zeroed past its end.
void *ex_enlarge(ex_pool *pool, const void *old, size_t old_bytes, size_t bytes);
void ex_drain(ex_pool *pool);

#define EX_TAKE(pool, type, count) ((type *)ex_take(pool, sizeof(type) * (size_t)(count)))

#define EX_LIST(type)                                                                                        \
  struct {                                                                                                   \
    __typeof__(type) *items;                                                                                 \
    uint32_t size, room;                                                                                     \
  }

#define EX_ITEM_SIZE(list) sizeof(__typeof__(*(list).items))

// Makes room for `count` items in all. Pointers into the list do not survive it.
#define EX_RESERVE(pool, list, count)                                                                        \
  ((count) > (list).room ? (void)((list).room = 2 * (count) - 1,                                             \
                                  (list).items = (__typeof__((list).items))ex_enlarge(                       \
                                      pool, (const void *)(list).items, (list).size * EX_ITEM_SIZE(list),    \
                                      (list).room * EX_ITEM_SIZE(list)))                                     \
                         : (void)0)

#define EX_APPEND(pool, list, ...)                                                                           \
  (EX_RESERVE(pool, list, (list).size + 1), (void)((list).items[(list).size++] = (__VA_ARGS__)))

#define EX_LENGTH(array) (sizeof(array) / sizeof *(array))

static inline uint64_t ex_round_up(uint64_t value, uint64_t step) {
  return value + ((step - (value % step)) % step);
}

#endif
