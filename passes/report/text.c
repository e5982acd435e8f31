#include "report/text.h"

#include <stdio.h>
#include <string.h>

void wf_text_add_bytes(wf_text *text, const char *bytes, size_t length) {
  if (text->length + length >= text->capacity) {
    text->capacity = 2 * (text->length + length + 1);
    char *grown = wf_alloc(text->arena, text->capacity);
    text->bytes = text->length ? memcpy(grown, text->bytes, text->length) : grown;
  }
  memcpy(text->bytes + text->length, bytes, length);
  text->length += length;
}

void wf_text_add(wf_text *text, const char *string) { wf_text_add_bytes(text, string, strlen(string)); }

static const char *entity_of(char c) {
  switch (c) {
  case '<': return "&lt;";
  case '>': return "&gt;";
  case '&': return "&amp;";
  case '"': return "&quot;";
  case '\'': return "&#39;";
  case '\t':
  case '\n': return NULL;
  default: return (unsigned char)c < ' ' ? "&#xFFFD;" : NULL;
  }
}

static void add_escaped(wf_text *text, const char *string) {
  for (; string && *string; ++string) {
    const char *entity = entity_of(*string);
    if (entity)
      wf_text_add(text, entity);
    else
      wf_text_add_bytes(text, string, 1);
  }
}

void wf_text_markup(wf_text *text, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  for (const char *percent; (percent = strchr(format, '%')); format = percent + 2) {
    wf_text_add_bytes(text, format, (size_t)(percent - format));
    char number[32] = "";
    if (percent[1] == 's')
      add_escaped(text, va_arg(arguments, const char *));
    else if (percent[1] == 'u')
      (void)snprintf(number, sizeof number, "%u", va_arg(arguments, unsigned));
    else
      (void)snprintf(number, sizeof number, "%.1f", va_arg(arguments, double));
    wf_text_add(text, number);
  }
  wf_text_add(text, format);
  va_end(arguments);
}
