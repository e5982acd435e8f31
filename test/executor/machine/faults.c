#include "machine/faults.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void print_party(const ex_thread *thread, const ex_instruction *instruction) {
  const ex_program *program = thread->machine->program;
  const bool has_source = instruction->source_line && instruction->source_file < program->files.size;
  const char *path = has_source ? program->files.items[instruction->source_file] : program->path;
  const char *slash = strrchr(path, '/');
  printf("thread %u of block %u at %s:%u (%s)", thread->index, thread->block->index, slash ? slash + 1 : path,
         has_source ? instruction->source_line : instruction->ptx_line, instruction->form->text);
}

static bool is_worth_printing(ex_machine *machine, ex_report report) {
  if (machine->reports.size >= machine->launch->most_reports && machine->result.found[report.status])
    return false;
  for (uint32_t i = 0; i < machine->reports.size; ++i) {
    const ex_report *old = &machine->reports.items[i];
    if (old->status == report.status && old->first == report.first && old->second == report.second)
      return false;
  }
  EX_APPEND(&machine->pool, machine->reports, report);
  return true;
}

static void report(ex_thread *thread, ex_status status, const ex_access *earlier, const char *format,
                   va_list details) {
  ex_machine *machine = thread->machine;
  if (!is_worth_printing(machine, (ex_report){status, earlier ? earlier->instruction : NULL, thread->now}))
    return;
  machine->result.found[status] = true;
  if (machine->result.status == EX_CLEAN) machine->result.status = status;
  printf("%s: ", ex_status_name(status));
  print_party(thread, thread->now);
  fputs(": ", stdout);
  vprintf(format, details);
  if (earlier) {
    putchar(' ');
    print_party(earlier->thread, earlier->instruction);
  }
  putchar('\n');
}

void ex_fault(ex_thread *thread, ex_status status, const ex_access *earlier, const char *format, ...) {
  va_list details;
  va_start(details, format);
  report(thread, status, earlier, format, details);
  va_end(details);
}

void ex_stop(ex_thread *thread, ex_status status, const char *format, ...) {
  va_list details;
  va_start(details, format);
  report(thread, status, NULL, format, details);
  va_end(details);
  thread->machine->result.status = status;
  longjmp(thread->machine->stop, 1);
}
