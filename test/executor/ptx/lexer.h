// Splits PTX into words, strings and single marks.
#ifndef EX_PTX_LEXER_H
#define EX_PTX_LEXER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct ex_token {
  const char *text;
  size_t length; // 0 at the end of the input
} ex_token;

typedef struct ex_lexer {
  const char *path;
  ex_token token; // the next one, not yet taken
  uint32_t line;
} ex_lexer;

ex_lexer ex_start_lexer(const char *path, const char *text);
ex_token ex_next(ex_lexer *lexer);
bool ex_sees(const ex_lexer *lexer, const char *text);
bool ex_accept(ex_lexer *lexer, const char *text);
void ex_expect(ex_lexer *lexer, const char *text);
// An integer, or the bits of a 0f or 0d literal.
bool ex_accept_number(ex_lexer *lexer, uint64_t *value);
uint32_t ex_expect_count(ex_lexer *lexer);
// Skips the tokens that are left on the given line.
void ex_skip_line(ex_lexer *lexer, uint32_t line);
void ex_skip_past(ex_lexer *lexer, const char *text);
_Noreturn void ex_syntax_error(const ex_lexer *lexer, const char *expected);

#endif
