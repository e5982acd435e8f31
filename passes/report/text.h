// A growing string, and HTML markup whose arguments cannot be anything but text.
#ifndef WF_REPORT_TEXT_H
#define WF_REPORT_TEXT_H

#include "support/arena.h"

// Starts as {.arena = arena}. After any addition, `bytes` ends in a zero.
typedef struct wf_text {
  wf_arena *arena;
  char *bytes;
  size_t length, capacity;
} wf_text;

void wf_text_add_bytes(wf_text *text, const char *bytes, size_t length);
void wf_text_add(wf_text *text, const char *string);
// Like printf with only %s, which is escaped for HTML, %u, and %g, which is rounded to a tenth.
void wf_text_markup(wf_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
