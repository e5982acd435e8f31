#include "pool.h"

#include "status.h"

#include <stdlib.h>
#include <string.h>

enum { SLAB_BYTES = 1 << 16 };

struct ex_slab {
  struct ex_slab *older;
  size_t used, size;
  unsigned char bytes[];
};

void *ex_take(ex_pool *pool, size_t bytes) {
  bytes = ex_round_up(bytes, 8);
  struct ex_slab *slab = pool->newest;
  if (!slab || slab->size - slab->used < bytes) {
    const size_t size = bytes > SLAB_BYTES ? bytes : SLAB_BYTES;
    slab = calloc(1, sizeof *slab + size);
    if (!slab) ex_give_up("out of memory");
    slab->older = pool->newest;
    slab->size = size;
    pool->newest = slab;
  }
  slab->used += bytes;
  return slab->bytes + slab->used - bytes;
}

void *ex_enlarge(ex_pool *pool, const void *old, size_t old_bytes, size_t bytes) {
  void *copy = ex_take(pool, bytes);
  if (old_bytes) memcpy(copy, old, old_bytes);
  return copy;
}

void ex_drain(ex_pool *pool) {
  for (struct ex_slab *older; pool->newest; pool->newest = older) {
    older = pool->newest->older;
    free(pool->newest);
  }
}
