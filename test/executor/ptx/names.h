// The names of a module: spellings kept once, and what each stands for in nested { } scopes.
#ifndef EX_PTX_NAMES_H
#define EX_PTX_NAMES_H

#include "ptx/lexer.h"
#include "ptx/program.h"

enum { EX_NAME_BUCKETS = 1 << 14, EX_MODULE_SCOPE = 0 };

typedef struct ex_names {
  ex_pool *pool;
  struct ex_spelling **buckets;
  EX_LIST(uint32_t) parents; // of each scope
} ex_names;

// The special registers are declared already.
ex_names ex_start_names(ex_pool *pool);
const char *ex_intern(ex_names *names, ex_token token);
const ex_form *ex_form_of(ex_names *names, ex_token mnemonic);
uint32_t ex_open_scope(ex_names *names, uint32_t parent);

// From here on, a name is a result of ex_intern.
void ex_declare(ex_names *names, uint32_t scope, const char *name, ex_operand meaning);
// Null if undeclared. It sees only the module and the function that is being read.
const ex_operand *ex_look_up(const ex_names *names, uint32_t scope, const char *name);
// Replaces the names in an operand by what they stand for, keeping its offset and negation.
void ex_resolve(const ex_names *names, uint32_t scope, ex_operand *operand);

#endif
