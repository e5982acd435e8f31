#include "support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MIN_CHUNK = 16 << 10, MAX_CHUNK = 1 << 20, ALIGNMENT = alignof(max_align_t) };

struct wf_chunk {
  struct wf_chunk *next;
  max_align_t data[];
};

static char *add_chunk(wf_arena *arena, size_t bytes) {
  struct wf_chunk *chunk = calloc(1, sizeof *chunk + bytes);
  if (!chunk) {
    (void)fputs("warpfence: out of memory\n", stderr);
    abort();
  }
  chunk->next = arena->chunks;
  arena->chunks = chunk;
  return (char *)chunk->data;
}

void *wf_alloc(wf_arena *arena, size_t bytes) {
#ifdef __SANITIZE_ADDRESS__
  return add_chunk(arena, bytes); // so that the sanitizer sees each allocation's end
#endif
  bytes = (bytes + ALIGNMENT - (bytes != 0)) / ALIGNMENT * ALIGNMENT;
  arena->total += bytes;
  if (bytes > arena->left) {
    size_t size = arena->total < MIN_CHUNK ? MIN_CHUNK : arena->total > MAX_CHUNK ? MAX_CHUNK : arena->total;
    if (bytes > size / 4) return add_chunk(arena, bytes);
    arena->next = add_chunk(arena, size);
    arena->left = size;
  }
  char *memory = arena->next;
  arena->next += bytes;
  arena->left -= bytes;
  return memory;
}

void *wf_copy(wf_arena *arena, const void *data, size_t bytes) {
  void *copy = wf_alloc(arena, bytes);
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
    struct wf_chunk *next = arena->chunks->next;
    free(arena->chunks);
    arena->chunks = next;
  }
  *arena = (wf_arena){0};
}
