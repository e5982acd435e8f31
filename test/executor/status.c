#include "status.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *ex_status_name(ex_status status) {
  static const char *const NAMES[EX_STATUS_COUNT] = {
      "clean", "wrong", "unsupported", "race",  "deadlock", "barrier", "bounds",
      "async", "proxy", "mbarrier",    "dsmem", "tmem",     "trap",    "undefined"};
  return NAMES[status];
}

void ex_give_up(const char *format, ...) {
  fflush(stdout);
  fputs("ptxrun: ", stderr);
  va_list details;
  va_start(details, format);
  vfprintf(stderr, format, details);
  va_end(details);
  fputc('\n', stderr);
  _Exit(EX_UNSUPPORTED);
}
