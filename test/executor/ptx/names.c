#include "ptx/names.h"

#include <stdio.h>
#include <string.h>

typedef struct binding {
  struct binding *older;
  uint32_t scope;
  ex_operand meaning;
} binding;

typedef struct ex_spelling {
  struct ex_spelling *next;
  binding *local; // newest first
  const ex_operand *in_module;
  ex_form *form;
  char text[];
} ex_spelling;

static ex_spelling *spelling_of(const char *name) {
  return (ex_spelling *)((uintptr_t)name - offsetof(ex_spelling, text));
}

static ex_spelling *intern(ex_names *names, ex_token token) {
  uint32_t hash = 0;
  for (size_t i = 0; i < token.length; ++i) hash = (hash * 31) + (unsigned char)token.text[i];
  ex_spelling **link = &names->buckets[hash % EX_NAME_BUCKETS];
  for (; *link; link = &(*link)->next)
    if (strncmp((*link)->text, token.text, token.length) == 0 && !(*link)->text[token.length]) return *link;
  *link = ex_take(names->pool, sizeof(ex_spelling) + token.length + 1);
  memcpy((*link)->text, token.text, token.length);
  return *link;
}

const char *ex_intern(ex_names *names, ex_token token) { return intern(names, token)->text; }

const ex_form *ex_form_of(ex_names *names, ex_token mnemonic) {
  ex_spelling *spelling = intern(names, mnemonic);
  if (!spelling->form) {
    spelling->form = EX_TAKE(names->pool, ex_form, 1);
    *spelling->form = ex_decode(spelling->text);
  }
  return spelling->form;
}

uint32_t ex_open_scope(ex_names *names, uint32_t parent) {
  EX_APPEND(names->pool, names->parents, parent);
  return names->parents.size - 1;
}

void ex_declare(ex_names *names, uint32_t scope, const char *name, ex_operand meaning) {
  ex_spelling *spelling = spelling_of(name);
  binding *added = EX_TAKE(names->pool, binding, 1);
  *added = (binding){spelling->local, scope, meaning};
  if (scope == EX_MODULE_SCOPE)
    spelling->in_module = &added->meaning;
  else
    spelling->local = added;
}

static uint32_t outermost_scope(const ex_names *names, uint32_t scope) {
  while (names->parents.items[scope] != EX_MODULE_SCOPE) scope = names->parents.items[scope];
  return scope;
}

const ex_operand *ex_look_up(const ex_names *names, uint32_t scope, const char *name) {
  const ex_spelling *spelling = spelling_of(name);
  // Scopes are numbered as they open, so lower numbers belong to earlier functions.
  const uint32_t first = outermost_scope(names, scope);
  for (; scope != EX_MODULE_SCOPE; scope = names->parents.items[scope])
    for (const binding *b = spelling->local; b && b->scope >= first; b = b->older)
      if (b->scope == scope) return &b->meaning;
  return spelling->in_module;
}

void ex_resolve(const ex_names *names, uint32_t scope, ex_operand *operand) {
  if (operand->kind == EX_UNRESOLVED) {
    const ex_operand *meaning = ex_look_up(names, scope, operand->name);
    if (!meaning) return;
    const ex_operand use = *operand;
    *operand = *meaning;
    operand->offset = use.offset;
    operand->negated = use.negated;
  }
  if (operand->kind == EX_GROUP)
    for (uint32_t i = 0; i < operand->size; ++i) ex_resolve(names, scope, &operand->members[i]);
}

static void declare_specials(ex_names *names) {
  static const char *const SPECIALS[EX_SPECIAL_COUNT] = {"%tid",
                                                         "%ntid",
                                                         "%ctaid",
                                                         "%nctaid",
                                                         "%clusterid",
                                                         "%cluster_ctaid",
                                                         "%cluster_nctaid",
                                                         "%cluster_ctarank",
                                                         "%cluster_nctarank",
                                                         "%laneid",
                                                         "%warpid",
                                                         "WARP_SZ",
                                                         "%lanemask_eq",
                                                         "%lanemask_lt",
                                                         "%lanemask_le",
                                                         "%lanemask_gt",
                                                         "%lanemask_ge",
                                                         "%dynamic_smem_size",
                                                         "%clock",
                                                         "%clock64",
                                                         "%globaltimer",
                                                         "%reserved_smem_offset_0",
                                                         "%reserved_smem_offset_1"};
  static const char *const AXES[] = {".x", ".y", ".z"};
  for (uint32_t index = 0; index < 3 * EX_SPECIAL_COUNT; ++index) {
    char text[48];
    const char *axis = index / 3 <= EX_CLUSTER_NCTAID ? AXES[index % 3] : "";
    const int length = snprintf(text, sizeof text, "%s%s", SPECIALS[index / 3], axis);
    ex_declare(names, EX_MODULE_SCOPE, ex_intern(names, (ex_token){text, (size_t)length}),
               (ex_operand){.kind = EX_SPECIAL, .index = index});
  }
}

ex_names ex_start_names(ex_pool *pool) {
  ex_names names = {.pool = pool, .buckets = EX_TAKE(pool, ex_spelling *, EX_NAME_BUCKETS)};
  ex_open_scope(&names, EX_MODULE_SCOPE);
  ex_declare(&names, EX_MODULE_SCOPE, ex_intern(&names, (ex_token){"_", 1}), (ex_operand){0});
  declare_specials(&names);
  return names;
}
