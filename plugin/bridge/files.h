// LLVM's file-system support, for C. Results live in the arena.
#ifndef WF_BRIDGE_FILES_H
#define WF_BRIDGE_FILES_H

#include <llvm-c/ExternC.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

#include "support/arena.h"

// `file` within `folder`, or within the working directory if that is null, with links and dots resolved.
const char *wf_absolute_path(wf_arena *arena, const char *folder, const char *file);
// The bytes of a regular file, with a zero after them; null if it is unreadable or longer than `limit`.
const char *wf_read_file(wf_arena *arena, const char *path, uint64_t limit, size_t *size);
// Replaces a file atomically, creating its folder. Returns null, or the system's reason for failing.
const char *wf_write_file(wf_arena *arena, const char *path, const char *text);
// The text with whatever is not UTF-8 replaced.
const char *wf_valid_utf8(wf_arena *arena, const char *text);
uint64_t wf_hash_bytes(const char *bytes, size_t size);

LLVM_C_EXTERN_C_END

#endif
