// Bump allocation. Everything a run allocates is freed at once with its arena.
#ifndef WF_SUPPORT_ARENA_H
#define WF_SUPPORT_ARENA_H

#include <stdarg.h>
#include <stddef.h>

// A zeroed struct is an empty arena.
typedef struct wf_arena {
  struct wf_chunk *chunks;
  char *next;
  size_t left;
  size_t total; // bytes handed out so far
} wf_arena;

// Zeroed memory, aligned for any type. Never null: running out of memory ends the compiler, as in LLVM.
void *wf_alloc(wf_arena *arena, size_t bytes);
void *wf_copy(wf_arena *arena, const void *data, size_t bytes);
char *wf_copy_string(wf_arena *arena, const char *text, size_t length);
char *wf_format(wf_arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));
char *wf_vformat(wf_arena *arena, const char *format, va_list arguments);
// What `other` holds now lasts as long as `arena`. It is left empty.
void wf_arena_adopt(wf_arena *arena, wf_arena *other);
void wf_arena_free(wf_arena *arena);
// Some of what this thread's arenas have freed is kept for the next ones, until this is called.
void wf_free_spare_chunks(void);

#define WF_NEW(arena, type) ((type *)wf_alloc(arena, sizeof(type)))
#define WF_NEW_ARRAY(arena, type, count) ((type *)wf_alloc(arena, sizeof(type) * (size_t)(count)))

#endif
