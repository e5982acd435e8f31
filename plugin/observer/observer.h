// What clang knows and the IR has lost, as plain data. Under opt, or when clang compiles bitcode, there is no
// observer, and each question gets null or false. The answers last until the compilation ends.
#ifndef WF_OBSERVER_OBSERVER_H
#define WF_OBSERVER_OBSERVER_H

#include "bridge/diagnostics.h"

#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

bool wf_is_observing(void);
// Whether clang tracked source lines for the plugin's sake alone.
bool wf_observer_asked_for_lines(void);

// A position as debug information gives it.
typedef struct wf_source_position {
  const char *file;
  unsigned line, column;
} wf_source_position;

bool wf_is_in_system_header(wf_source_position position);

// One end of a statement.
typedef struct wf_boundary {
  unsigned offset, line, column;
  bool is_hidden; // within a macro's expansion or a conditional directive
} wf_boundary;

// The statements that one use of a macro expands to count as one, with none inside it.
typedef struct wf_statement {
  const struct wf_statement *parent; // null for a function's body
  const char *file;
  const char *indentation; // of its first line
  wf_boundary begin, end;  // `end` is just past the semicolon or the brace
  bool is_bare_body;       // of a branch or a loop, with no braces
  bool is_block;           // { … }
  bool lacks_else;         // an `if` with a block and no more
  bool jumps_out;          // by break, continue, return or goto
  bool is_in_system_header;
  bool is_also_host_code; // its function is __host__ __device__
} wf_statement;

// The innermost statement around a position, as written: the instances of a template share it.
const wf_statement *wf_statement_at(wf_source_position position);

typedef struct wf_insertion_hint {
  const char *file;
  unsigned offset;
  const char *text;
} wf_insertion_hint;

// A warning of the group -Wpass-failed, at the level that the command line gives it. No pragma changes that.
// It stands at the kernel if clang does not know the position. Returns whether it is shown.
bool wf_observer_warn(const char *kernel_symbol, wf_source_position position, const char *text);
// A note on the last diagnostic, with its fix-its.
void wf_observer_note(wf_source_position position, const char *text, const wf_insertion_hint *hints,
                      unsigned hint_count);

LLVM_C_EXTERN_C_END

#endif
