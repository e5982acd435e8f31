// Names a module's reports and puts them in the user's folder.
#include "report/folder.h"

#include "bridge/diagnostics.h"
#include "bridge/files.h"
#include "report/formats.h"
#include "support/math.h"

#include <inttypes.h>
#include <llvm-c/Core.h>

// Leaves room for the rest of a name within the 255 bytes that file systems allow.
enum { MAX_NAME_PART = 80 };

static const char *architecture_of(wf_arena *arena, LLVMModuleRef module) {
  static const char KEY[] = "target-cpu";
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    LLVMAttributeRef cpu =
        LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, KEY, strlen(KEY));
    unsigned length = 0;
    const char *name = cpu ? LLVMGetStringAttributeValue(cpu, &length) : NULL;
    if (length) return wf_copy_string(arena, name, length);
  }
  return "nvptx";
}

// Tells two compilations of one file apart, yet stays the same when the file is edited, so that a rebuild
// replaces its report and leaves no stale one. That is what the command line does; but the one that clang's
// driver hands on names temporary files, so there its -cuid, a hash of the user's command, stands for it.
static uint64_t compilation_id(const wf_report *report) {
  size_t size = 0;
  const char *command = wf_read_file(report->arena, "/proc/self/cmdline", UINT64_MAX, &size);
  if (!command) {
    const char *content = wf_report_json(report);
    return wf_hash_bytes(content, strlen(content));
  }
  for (const char *word = command; word < command + size; word += strlen(word) + 1)
    if (strncmp(word, "-cuid=", strlen("-cuid=")) == 0) return wf_hash_bytes(word, strlen(word));
  return wf_hash_bytes(command, size);
}

static const char *name_part(wf_arena *arena, const char *text) {
  static const char PORTABLE[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._-";
  char *part = wf_copy_string(arena, text, WF_MIN(strlen(text), (size_t)MAX_NAME_PART));
  for (char *at = part; *at; ++at)
    if (!strchr(PORTABLE, *at) || (at == part && strchr(".-", *at))) *at = '_';
  return part;
}

static const char *file_stem(const wf_report *report) {
  uint64_t id = wf_mix2(wf_hash_bytes(report->source, strlen(report->source)), compilation_id(report));
  return wf_format(report->arena, "%s.%s.%016" PRIx64, name_part(report->arena, wf_base_name(report->source)),
                   name_part(report->arena, report->architecture), id);
}

// Returns null, or why a file could not be written.
static const char *write_formats(const wf_report *report, const char *folder) {
  static const struct {
    const char *extension;
    const char *(*render)(const wf_report *);
  } FORMATS[] = {{"json", wf_report_json}, {"sarif", wf_report_sarif}, {"html", wf_report_html}};

  const char *failure = NULL;
  for (size_t i = 0; i < WF_COUNT_OF(FORMATS) && !failure; ++i) {
    const char *path = wf_format(report->arena, "%s/%s.%s", folder, report->name, FORMATS[i].extension);
    failure = wf_write_file(report->arena, path, FORMATS[i].render(report));
  }
  return failure;
}

void wf_write_reports(wf_arena *arena, LLVMModuleRef module, const wf_options *options,
                      const wf_outcomes *outcomes) {
  const char *folder = options->report_folder;
  if (!folder) return;
  if (!*folder) {
    wf_diagnose_module_error(module, "warpfence: -warpfence-report needs the name of a folder");
    return;
  }
  size_t length = 0;
  const char *source = LLVMGetSourceFileName(module, &length);
  wf_report report = {.arena = arena,
                      .source = wf_absolute_path(arena, NULL, wf_copy_string(arena, source, length)),
                      .architecture = architecture_of(arena, module),
                      .options = options,
                      .outcomes = outcomes};
  report.name = file_stem(&report);
  const char *failure = write_formats(&report, folder);
  if (failure)
    wf_diagnose_module_error(
        module, wf_format(arena, "warpfence: cannot write a report in '%s': %s", folder, failure));
}
