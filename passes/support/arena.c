#include "support/arena.h"

#include <stdalign.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// Chunks double in size, from 16 KiB to 1 MiB.
enum { MIN_CHUNK = 16 << 10, SIZES = 7, MAX_SPARE_BYTES = 32 << 20, ALIGNMENT = alignof(max_align_t) };

struct wf_chunk {
  struct wf_chunk *next;
  unsigned size; // an index into the spares, or SIZES for one large allocation
  max_align_t data[];
};

// Each run of a launch fills an arena and frees it. Given back to malloc, the pages would fault in each time.
static _Thread_local struct {
  struct wf_chunk *by_size[SIZES];
  size_t bytes;
} spares;

static size_t bytes_of(unsigned size) { return (size_t)MIN_CHUNK << size; }

static char *link_chunk(wf_arena *arena, struct wf_chunk *chunk, unsigned size) {
  if (!chunk) {
    (void)fputs("warpfence: out of memory\n", stderr);
    abort();
  }
  chunk->next = arena->chunks;
  chunk->size = size;
  arena->chunks = chunk;
  return (char *)chunk->data;
}

static void add_chunk(wf_arena *arena, unsigned size) {
  struct wf_chunk *chunk = spares.by_size[size];
  if (chunk) {
    spares.by_size[size] = chunk->next;
    spares.bytes -= bytes_of(size);
  } else {
    chunk = malloc(sizeof *chunk + bytes_of(size));
  }
  arena->next = link_chunk(arena, chunk, size);
  arena->left = bytes_of(size);
}

static bool needs_own_chunk(size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  (void)bytes;
  return true; // so that the sanitizer sees each allocation's end
#else
  return bytes > bytes_of(SIZES - 1) / 4;
#endif
}

// Not zeroed.
static void *take(wf_arena *arena, size_t bytes) {
  bytes = (bytes + ALIGNMENT - (bytes != 0)) / ALIGNMENT * ALIGNMENT;
  arena->total += bytes;
  if (bytes > arena->left) {
    unsigned size = 0;
    while (size + 1 < SIZES && bytes_of(size) < arena->total) ++size;
    add_chunk(arena, size);
  }
  char *memory = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return memory;
}

void *wf_alloc(wf_arena *arena, size_t bytes) {
  if (needs_own_chunk(bytes)) return link_chunk(arena, calloc(1, sizeof(struct wf_chunk) + bytes), SIZES);
  return memset(take(arena, bytes), 0, bytes);
}

void *wf_copy(wf_arena *arena, const void *data, size_t bytes) {
  void *copy = needs_own_chunk(bytes) ? wf_alloc(arena, bytes) : take(arena, bytes);
  return bytes ? memcpy(copy, data, bytes) : copy;
}

char *wf_copy_string(wf_arena *arena, const char *text, size_t length) {
  char *copy = wf_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *wf_vformat(wf_arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  size_t size = length < 0 ? 1 : (size_t)length + 1;
  char *text = wf_alloc(arena, size);
  (void)vsnprintf(text, size, format, arguments);
  return text;
}

char *wf_format(wf_arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = wf_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

void wf_arena_adopt(wf_arena *arena, wf_arena *other) {
  while (other->chunks) {
    struct wf_chunk *chunk = other->chunks;
    other->chunks = chunk->next;
    chunk->next = arena->chunks;
    arena->chunks = chunk;
  }
  *other = (wf_arena){0};
}

void wf_arena_free(wf_arena *arena) {
  while (arena->chunks) {
    struct wf_chunk *chunk = arena->chunks;
    arena->chunks = chunk->next;
    if (chunk->size == SIZES || spares.bytes >= MAX_SPARE_BYTES) {
      free(chunk);
      continue;
    }
    chunk->next = spares.by_size[chunk->size];
    spares.by_size[chunk->size] = chunk;
    spares.bytes += bytes_of(chunk->size);
  }
  *arena = (wf_arena){0};
}

void wf_free_spare_chunks(void) {
  for (unsigned size = 0; size < SIZES; ++size)
    while (spares.by_size[size]) {
      struct wf_chunk *chunk = spares.by_size[size];
      spares.by_size[size] = chunk->next;
      free(chunk);
    }
  spares.bytes = 0;
}
