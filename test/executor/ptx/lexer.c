#include "ptx/lexer.h"

#include "status.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_word_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

static const char *skip_blanks(ex_lexer *lexer, const char *at) {
  for (bool in_comment = false; *at; ++at) {
    lexer->line += *at == '\n';
    if (at[0] == (in_comment ? '*' : '/') && at[1] == (in_comment ? '/' : '*')) {
      in_comment = !in_comment;
      ++at;
    } else if (!in_comment && at[0] == '/' && at[1] == '/') {
      at += strcspn(at, "\n") - 1;
    } else if (!in_comment && !isspace((unsigned char)*at)) {
      break;
    }
  }
  return at;
}

static size_t token_length(const char *text) {
  if (!*text) return 0;
  if (*text == '"') {
    const size_t inside = strcspn(text + 1, "\"\n");
    return inside + 1 + (text[inside + 1] == '"');
  }
  if (*text != '.' && !is_word_character(*text)) return 1;
  // A mnemonic keeps its dots, while `.reg.b32` is two directives.
  size_t length = 1;
  for (;; ++length) {
    if (text[length] == ':' && text[length + 1] == ':')
      ++length;
    else if (!is_word_character(text[length]) && (text[length] != '.' || *text == '.'))
      return length;
  }
}

static void scan(ex_lexer *lexer) {
  const char *start = skip_blanks(lexer, lexer->token.text + lexer->token.length);
  lexer->token = (ex_token){start, token_length(start)};
}

ex_lexer ex_start_lexer(const char *path, const char *text) {
  ex_lexer lexer = {path, {text, 0}, 1};
  scan(&lexer);
  return lexer;
}

ex_token ex_next(ex_lexer *lexer) {
  const ex_token token = lexer->token;
  if (!token.length) ex_syntax_error(lexer, "more text");
  scan(lexer);
  return token;
}

bool ex_sees(const ex_lexer *lexer, const char *text) {
  const ex_token token = lexer->token;
  return *token.text == *text && strncmp(token.text, text, token.length) == 0 && !text[token.length];
}

bool ex_accept(ex_lexer *lexer, const char *text) {
  if (!ex_sees(lexer, text)) return false;
  scan(lexer);
  return true;
}

void ex_expect(ex_lexer *lexer, const char *text) {
  if (!ex_accept(lexer, text)) ex_syntax_error(lexer, text);
}

bool ex_accept_number(ex_lexer *lexer, uint64_t *value) {
  const char *text = lexer->token.text;
  if (!isdigit((unsigned char)*text)) return false;
  const int prefix = *text == '0' ? tolower((unsigned char)text[1]) : 0;
  char *end;
  if (prefix == 'f' || prefix == 'd' || prefix == 'b')
    *value = strtoull(text + 2, &end, prefix == 'b' ? 2 : 16);
  else
    *value = strtoull(text, &end, 0);
  if (end + (*end == 'U') != text + lexer->token.length) return false;
  scan(lexer);
  return true;
}

uint32_t ex_expect_count(ex_lexer *lexer) {
  uint64_t value;
  if (!ex_accept_number(lexer, &value) || value >= 1U << 28) ex_syntax_error(lexer, "a count");
  return (uint32_t)value;
}

void ex_skip_line(ex_lexer *lexer, uint32_t line) {
  while (lexer->token.length && lexer->line == line) scan(lexer);
}

void ex_skip_past(ex_lexer *lexer, const char *text) {
  while (!ex_accept(lexer, text)) ex_next(lexer);
}

void ex_syntax_error(const ex_lexer *lexer, const char *expected) {
  ex_give_up("%s:%u: expected %s, found '%.*s'", lexer->path, lexer->line, expected, (int)lexer->token.length,
             lexer->token.text);
}
