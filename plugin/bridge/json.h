// LLVM's JSON writer, for C. It escapes strings and replaces what is not UTF-8.
#ifndef WF_BRIDGE_JSON_H
#define WF_BRIDGE_JSON_H

#include <llvm-c/ExternC.h>
#include <stdbool.h>
#include <stdint.h>

LLVM_C_EXTERN_C_BEGIN

#include "support/arena.h"

typedef struct wf_json wf_json;

wf_json *wf_json_create(void);
// Frees the writer and returns what it wrote.
const char *wf_json_finish(wf_json *json, wf_arena *arena);

// `key` is null for the root and for the elements of an array.
void wf_json_object(wf_json *json, const char *key);
void wf_json_array(wf_json *json, const char *key);
// Closes the `levels` innermost objects and arrays.
void wf_json_end(wf_json *json, unsigned levels);
// A null `value` is JSON's null.
void wf_json_string(wf_json *json, const char *key, const char *value);
void wf_json_number(wf_json *json, const char *key, uint64_t value);
void wf_json_bool(wf_json *json, const char *key, bool value);

LLVM_C_EXTERN_C_END

#endif
